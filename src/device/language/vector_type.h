// OpenCL's vector types under one set of names. For C++ they are a template with the same layout.
// provides: ikv_* IK_VEC_STEP
#pragma once

#include "base.h"

#if IK_OPENCL
#define IK_VECTOR_NAME(T, N) typedef T##N ikv_##T##N;
#else
#define IK_METHOD inline __attribute__((always_inline))
#define IK_EACH_LANE(k, N) IK_UNROLL for (int k = 0; k < N; ++k)

template <class T, int N> struct ik_vec;
template <class V> constexpr int ik_width = 1;
template <class T, int N> constexpr int ik_width<ik_vec<T, N>> = N;
template <class V> constexpr bool ik_is_vector = ik_width<ik_plain_t<V>> > 1;
#define IK_VEC_STEP(x) (ik_width<ik_plain_t<decltype(x)>> == 3 ? 4 : ik_width<ik_plain_t<decltype(x)>>)

template <class T, int N> struct ik_storage { union { T v[N]; struct { T x, y, z, w; }; }; };
template <class T> struct ik_storage<T, 2> { union { T v[2]; struct { T x, y; }; }; };
template <class T> struct ik_storage<T, 3> { union { T v[4]; struct { T x, y, z; }; }; };

template <class T, int N>
struct alignas(sizeof(T) * (N == 3 ? 4 : N)) ik_vec : ik_storage<T, N> {
  ik_vec() = default;
  template <class S, class = ik_scalar<S>> IK_METHOD constexpr ik_vec(S all) : ik_storage<T, N>{} {
    IK_EACH_LANE(k, N) this->v[k] = T(all);
  }
  template <class A, class B, class... More, class = ik_if_t<(ik_width<A> + ik_width<B> + (0 + ... + ik_width<More>)) == N, int>>
  IK_METHOD constexpr ik_vec(A a, B b, More... more) : ik_storage<T, N>{} {
    int next = put(put(0, a), b);
    ((next = put(next, more)), ...);
    (void)next;
  }
  template <class I, class = ik_integer<I>> IK_METHOD T& operator[](I k) { return this->v[k]; }
  template <class I, class = ik_integer<I>> IK_METHOD const T& operator[](I k) const { return this->v[k]; }
  // The selectors are in swizzle.h.
  template <class Selector> IK_METHOD auto operator[](Selector) -> decltype(Selector::of(*this)) { return Selector::of(*this); }
  template <class Selector> IK_METHOD auto operator[](Selector) const -> decltype(Selector::of(*this)) { return Selector::of(*this); }

 private:
  template <class S> IK_METHOD constexpr int put(int at, S lane) {
    this->v[at] = T(lane);
    return at + 1;
  }
  template <int M> IK_METHOD constexpr int put(int at, ik_vec<T, M> lanes) {
    IK_EACH_LANE(k, M) this->v[at + k] = lanes.v[k];
    return at + M;
  }
};

template <class T> struct ik_lane_type { typedef T type; };
template <> struct ik_lane_type<char> { typedef ik_char type; };
#define IK_VECTOR_NAME(T, N) typedef ik_vec<ik_lane_type<T>::type, N> ikv_##T##N;
#endif

#define IK_VECTOR_NAMES(T) \
  IK_VECTOR_NAME(T, 2) IK_VECTOR_NAME(T, 3) IK_VECTOR_NAME(T, 4) IK_VECTOR_NAME(T, 8) IK_VECTOR_NAME(T, 16)
IK_VECTOR_NAMES(char)
IK_VECTOR_NAMES(uchar)
IK_VECTOR_NAMES(short)
IK_VECTOR_NAMES(ushort)
IK_VECTOR_NAMES(int)
IK_VECTOR_NAMES(uint)
IK_VECTOR_NAMES(long)
IK_VECTOR_NAMES(ulong)
IK_VECTOR_NAMES(float)
IK_IF_DOUBLE(IK_VECTOR_NAMES(double))

#if !IK_OPENCL
// The vector type among some operands. A scalar beside it is widened, unless that would cut a real short.
template <class T, class S> constexpr bool ik_widens = !ik_is_real<S> || (ik_is_real<T> && sizeof(S) <= sizeof(T));
template <class A, class B> struct ik_operands {};
template <class T, int N> struct ik_operands<ik_vec<T, N>, ik_vec<T, N>> { typedef ik_vec<T, N> type; };
template <class T, int N, class U, int M> struct ik_operands<ik_vec<T, N>, ik_vec<U, M>> {};
template <class T, int N, class S> struct ik_operands<ik_vec<T, N>, S> : ik_if<ik_widens<T, S> && !ik_is_class<S>, ik_vec<T, N>> {};
template <class S, class T, int N> struct ik_operands<S, ik_vec<T, N>> : ik_if<ik_widens<T, S> && !ik_is_class<S>, ik_vec<T, N>> {};
template <class A, class B> using ik_operands_t = typename ik_operands<A, B>::type;
template <class B> using ik_operand = ik_if_t<!ik_is_class<B> || ik_is_vector<B>, B>;
template <class V> using ik_element = decltype(V::x);
template <class V> using ik_mask = ik_vec<ik_signed<ik_element<V>>, ik_width<V>>;

#define IK_LANEWISE(R, N, lane) { R r = R(); IK_EACH_LANE(k, N) r.v[k] = lane; return r; }
// A lane as an operand of + - or *: signed ones wrap, on CUDA too.
template <class T> IK_FN T ik_wrapping_lane(T lane) { return lane; }
IK_FN uint ik_wrapping_lane(ushort lane) { return lane; }
IK_FN uint ik_wrapping_lane(int lane) { return lane; }
IK_FN ulong ik_wrapping_lane(long lane) { return lane; }
#define IK_OPERATOR(op, kind, right) \
  template <class A, class B, class V = ik_operands_t<A, B>, class = kind<ik_element<V>>> \
  IK_FN V operator op(A a, B b) { const V x = a, y = b; IK_LANEWISE(V, ik_width<V>, x.v[k] op right) } \
  template <class T, int N, class B, class = ik_operand<B>> \
  IK_FN auto operator op##=(ik_vec<T, N>& a, B b) -> decltype(a = a op b) { return a = a op b; }
#define IK_COMPARISON(op) \
  template <class A, class B, class V = ik_operands_t<A, B>> IK_FN ik_mask<V> operator op(A a, B b) { \
    const V x = a, y = b; \
    IK_LANEWISE(ik_mask<V>, ik_width<V>, -int(x.v[k] op y.v[k])) \
  }
#define IK_STEP(op, by) \
  template <class T, int N> IK_FN ik_vec<T, N>& operator op(ik_vec<T, N>& a) { return a += by; } \
  template <class T, int N> IK_FN ik_vec<T, N> operator op(ik_vec<T, N>& a, int) { \
    const ik_vec<T, N> before = a; \
    a += by; \
    return before; \
  }
#define IK_PREFIX_OPERATOR(op, kind) \
  template <class T, int N, class = kind<T>, class V = ik_vec<T, N>> \
  IK_FN V operator op(ik_vec<T, N> a) IK_LANEWISE(V, N, op ik_wrapping_lane(a.v[k]))

IK_OPERATOR(+, ik_scalar, ik_wrapping_lane(y.v[k]))
IK_OPERATOR(-, ik_scalar, ik_wrapping_lane(y.v[k]))
IK_OPERATOR(*, ik_scalar, ik_wrapping_lane(y.v[k]))
IK_OPERATOR(/, ik_scalar, y.v[k])
IK_OPERATOR(%, ik_integer, y.v[k])
IK_OPERATOR(&, ik_integer, y.v[k])
IK_OPERATOR(|, ik_integer, y.v[k])
IK_OPERATOR(^, ik_integer, y.v[k])
IK_COMPARISON(==)
IK_COMPARISON(!=)
IK_COMPARISON(<)
IK_COMPARISON(<=)
IK_COMPARISON(>)
IK_COMPARISON(>=)
IK_COMPARISON(&&)
IK_COMPARISON(||)
IK_STEP(++, 1)
IK_STEP(--, -1)
IK_PREFIX_OPERATOR(+, ik_scalar)
IK_PREFIX_OPERATOR(-, ik_scalar)
IK_PREFIX_OPERATOR(~, ik_integer)
template <class T, int N> IK_FN ik_vec<ik_signed<T>, N> operator!(ik_vec<T, N> a) { return a == 0; }

// A count may be of any integer type, and only its low bits matter.
template <class S> IK_FN ik_scalar<S> ik_lane(S all, int) { return all; }
template <class T, int N> IK_FN T ik_lane(ik_vec<T, N> a, int k) { return a.v[k]; }
#define IK_SHIFT(op) \
  template <class T, int N, class B, class V = ik_vec<ik_integer<T>, N>> \
  IK_FN ik_if_t<!ik_is_class<B> || ik_width<B> == N, V> operator op(ik_vec<T, N> a, B b) \
      IK_LANEWISE(V, N, a.v[k] op(ik_lane(b, k) & (8 * sizeof(T) - 1))) \
  template <class T, int N, class B, class = ik_operand<B>> \
  IK_FN auto operator op##=(ik_vec<T, N>& a, B b) -> decltype(a = a op b) { return a = a op b; }
IK_SHIFT(<<)
IK_SHIFT(>>)
#endif
