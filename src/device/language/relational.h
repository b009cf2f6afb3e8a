// OpenCL's tests of reals, for the back ends that compile C++. True is 1 for a scalar and -1 in a lane.
// provides: ikf_isequal ikf_isnotequal ikf_isgreater ikf_isgreaterequal ikf_isless ikf_islessequal
// provides: ikf_islessgreater ikf_isfinite ikf_isinf ikf_isnan ikf_isnormal ikf_isordered ikf_isunordered ikf_signbit
#pragma once

#include "base.h"

template <class T, int N> struct ik_vec;

#define IK_TEST_LANES(lane) \
  { ik_vec<ik_signed<T>, N> r = 0; IK_UNROLL for (int k = 0; k < N; ++k) r.v[k] = -lane; return r; }
#define IK_TEST_1(name, holds) \
  template <class T, class = ik_real<T>> IK_FN int name(T a) { return holds; } \
  template <class T, int N> IK_FN ik_vec<ik_signed<T>, N> name(ik_vec<T, N> a) IK_TEST_LANES(name(a.v[k]))
#define IK_TEST_2(name, holds) \
  template <class A, class B, class = ik_real<decltype(A() + B())>> IK_FN int name(A a, B b) { return holds; } \
  template <class T, int N> IK_FN ik_vec<ik_signed<T>, N> name(ik_vec<T, N> a, ik_plain_t<ik_vec<T, N>> b) \
      IK_TEST_LANES(name(a.v[k], b.v[k]))

template <class T> IK_FN ik_unsigned<T> ik_exponent_field(T a) {
  return ik_same_bits<ik_unsigned<T>>(a) << 1 >> (sizeof(T) == 4 ? 24 : 53);
}
template <class T> constexpr uint ik_top_exponent = sizeof(T) == 4 ? 255 : 2047;

IK_TEST_1(ikf_isnan, a != a)
IK_TEST_1(ikf_isinf, (a == ik_infinity) | (a == -ik_infinity))
IK_TEST_1(ikf_isfinite, ik_exponent_field(a) != ik_top_exponent<T>)
IK_TEST_1(ikf_isnormal, ik_exponent_field(a) - 1 < ik_top_exponent<T> - 1)
IK_TEST_1(ikf_signbit, ik_same_bits<ik_signed<T>>(a) < 0)
IK_TEST_2(ikf_isequal, a == b)
IK_TEST_2(ikf_isnotequal, a != b)
IK_TEST_2(ikf_isgreater, a > b)
IK_TEST_2(ikf_isgreaterequal, a >= b)
IK_TEST_2(ikf_isless, a < b)
IK_TEST_2(ikf_islessequal, a <= b)
IK_TEST_2(ikf_islessgreater, (a < b) | (a > b))
IK_TEST_2(ikf_isordered, (a == a) & (b == b))
IK_TEST_2(ikf_isunordered, (a != a) | (b != b))
