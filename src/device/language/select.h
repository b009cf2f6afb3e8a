// OpenCL's functions that choose, load and store lanes, for the back ends that compile C++.
// provides: ikf_any ikf_all ikf_select ikf_bitselect ikf_shuffle ikf_shuffle2 ikf_vload ikf_vstore
#pragma once

#include "lift.h"

// These two look at sign bits alone, even of a scalar.
template <class V, class T = ik_integer<decltype(ik_lane(V(), 0))>> IK_FN int ikf_any(V a) {
  T bits = 0;
  IK_EACH_LANE(k, ik_width<V>) bits |= ik_lane(a, k);
  return ik_signed<T>(bits) < 0;
}
template <class V, class T = ik_integer<decltype(ik_lane(V(), 0))>> IK_FN int ikf_all(V a) {
  T bits = T(-1);
  IK_EACH_LANE(k, ik_width<V>) bits &= ik_lane(a, k);
  return ik_signed<T>(bits) < 0;
}

template <class A, class B, class C, class = ik_integer<C>, class = ik_scalar<A>>
IK_FN auto ikf_select(A a, B b, C c) -> ik_plain_t<decltype(c ? b : a)> { return c ? b : a; }
template <class A, class B, class C, int N, class V = ik_operands_t<A, B>>
IK_FN ik_if_t<ik_width<V> == N && sizeof(ik_element<V>) == sizeof(C), V> ikf_select(A a, B b, ik_vec<C, N> c)
    IK_LANEWISE(V, N, ik_signed<C>(c.v[k]) < 0 ? V(b).v[k] : V(a).v[k])

template <class T> IK_FN ik_scalar<T> ikf_bitselect(T a, ik_plain_t<T> b, ik_plain_t<T> c) {
  typedef ik_unsigned<T> U;
  return ik_same_bits<T>(U((ik_same_bits<U>(a) & ~ik_same_bits<U>(c)) | (ik_same_bits<U>(b) & ik_same_bits<U>(c))));
}
IK_LIFT_1(ikf_bitselect, ik_scalar)

template <class T, int N, int M, class V = ik_vec<T, M>>
IK_FN V ikf_shuffle(ik_vec<T, N> a, ik_vec<ik_unsigned<T>, M> lanes) IK_LANEWISE(V, M, a.v[lanes.v[k] % N])
template <class T, int N, int M, class V = ik_vec<T, M>>
IK_FN V ikf_shuffle2(ik_vec<T, N> a, ik_vec<T, N> b, ik_vec<ik_unsigned<T>, M> lanes)
    IK_LANEWISE(V, M, lanes.v[k] & N ? b.v[lanes.v[k] % N] : a.v[lanes.v[k] % N])

template <int N, class T, class V = ik_vec<ik_scalar<T>, N>>
IK_FN V ikf_vload(ulong offset, const T* from) IK_LANEWISE(V, N, from[offset * N + k])
template <int N, class T> IK_FN void ikf_vstore(ik_plain_t<ik_vec<T, N>> a, ulong offset, T* to) {
  IK_EACH_LANE(k, N) to[offset * N + k] = a.v[k];
}
