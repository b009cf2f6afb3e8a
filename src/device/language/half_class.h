// `half` as a C++ class, for text that includes cuda_fp16.h. Each operation is rounded once.
// provides: IK_HALF_CLASS
#pragma once

#include "base.h"

#define IK_HALF_CLASS
#define IK_HAS_HALF_CLASS
struct ik_half_class {
  ushort bits;
  ik_half_class() = default;
  ik_half_class(double x) : bits(ik_round_to_half(ik_to_odd_float(x))) {}
  ik_half_class(float x) : bits(ik_round_to_half(x)) {}
  template <class T, class = ik_if_t<!ik_is_class<T>, T>> ik_half_class(T x) : bits(ik_round_to_half((float)x)) {}
  operator float() const { return ik_widen_half(bits); }
};

// Only for two halves. With anything else, a half is a float.
template <class A, class B> struct ik_halves {};
template <> struct ik_halves<ik_half_class, ik_half_class> { typedef ik_half_class type; };
#define IK_HALF_OPERATOR(op) \
  template <class A, class B> IK_FN typename ik_halves<A, B>::type operator op(A a, B b) { return float(a) op float(b); } \
  template <class B> IK_FN ik_half_class& operator op##=(ik_half_class& a, B b) { return a = a op b; }
IK_HALF_OPERATOR(+)
IK_HALF_OPERATOR(-)
IK_HALF_OPERATOR(*)
IK_HALF_OPERATOR(/)
template <class A> IK_FN typename ik_halves<A, A>::type operator-(A a) { return a.bits ^= 0x8000, a; }
