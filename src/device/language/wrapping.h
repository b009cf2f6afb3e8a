// Makes signed overflow wrap in CUDA templates, where the translator cannot tell the types.
// provides: ik_wrapping ik_stepping
#pragma once

#include "base.h"

template <class T> constexpr bool ik_overflows = false;
template <> constexpr bool ik_overflows<int> = true;
template <> constexpr bool ik_overflows<long> = true;
// The type in which arithmetic that gives T is done.
template <class T, bool = ik_overflows<T>> struct ik_wrapped_as { typedef T type; };
template <class T> struct ik_wrapped_as<T, true> { typedef ik_unsigned<T> type; };

// A right operand. Only the operator knows the type that the operation has.
template <class B> struct ik_wraps { B value; };
template <class B, class = ik_integer<ik_plain_t<B>>> IK_FN constexpr ik_wraps<ik_plain_t<B>> ik_wrap_if_whole(B&& b, int) { return {b}; }
template <class B> IK_FN constexpr B&& ik_wrap_if_whole(B&& b, long) { return (B&&)b; }
#define ik_wrapping(...) ik_wrap_if_whole((__VA_ARGS__), 0)

#define IK_WRAPPING(op) \
  template <class A, class B> IK_FN constexpr decltype(auto) operator op(A&& a, ik_wraps<B> b) { \
    typedef decltype(a op b.value) R; \
    if constexpr (ik_overflows<R> && !ik_is_class<ik_plain_t<A>>) return R(a op ik_unsigned<R>(b.value)); \
    else return a op b.value; \
  } \
  template <class A, class B> IK_FN constexpr decltype(auto) operator op##=(A&& a, ik_wraps<B> b) { \
    if constexpr (ik_is_class<ik_plain_t<A>>) return a op##= b.value; \
    else if constexpr (ik_overflows<decltype(a op b.value)>) return a op##= ik_unsigned<decltype(a op b.value)>(b.value); \
    else return a op##= b.value; \
  }
IK_WRAPPING(+)
IK_WRAPPING(-)
IK_WRAPPING(*)
template <class B> IK_FN constexpr auto operator-(ik_wraps<B> b) { return decltype(-b.value)() - b; }

// The operand of ++ or --.
template <class T> struct ik_steps {
  T& place;
  constexpr T& operator++() const { return place += ik_wraps<int>{1}; }
  constexpr T& operator--() const { return place -= ik_wraps<int>{1}; }
  constexpr ik_plain_t<T> operator++(int) const { return ++*this - ik_wraps<int>{1}; }
  constexpr ik_plain_t<T> operator--(int) const { return --*this + ik_wraps<int>{1}; }
};
template <class T> IK_FN constexpr decltype(auto) ik_stepping(T&& place) {
  if constexpr (ik_overflows<ik_plain_t<T>>) return ik_steps<ik_plain_t<T>>{const_cast<ik_plain_t<T>&>(place)};
  else return (T&&)place;
}
