// OpenCL's integer functions, for the back ends that compile C++.
// provides: ikf_abs_diff ikf_add_sat ikf_sub_sat ikf_hadd ikf_rhadd ikf_clz ikf_popcount ikf_mul_hi ikf_mad_hi
// provides: ikf_mad_sat ikf_rotate ikf_upsample ikf_mul24 ikf_mad24
#pragma once

#include "lift.h"

template <class T> constexpr int ik_bit_count = 8 * sizeof(T);
template <class T> constexpr T ik_highest = T(~0UL >> (64 - ik_bit_count<T> + ik_is_signed<T>));
template <class T> constexpr T ik_lowest = T(~ik_highest<T>);
// Operands of one type keep it. Mixed ones are converted as C converts them.
template <class A, class B> struct ik_integer_result : ik_if<true, decltype(A() + B())> {};
template <class A> struct ik_integer_result<A, A> : ik_if<true, A> {};
#define IK_TWO_INTEGERS template <class A, class B, class T = typename ik_integer_result<ik_integer<A>, ik_integer<B>>::type>

IK_TWO_INTEGERS IK_FN ik_unsigned<T> ikf_abs_diff(A a, B b) {
  return T(a) > T(b) ? ik_unsigned<T>(a) - ik_unsigned<T>(b) : ik_unsigned<T>(b) - ik_unsigned<T>(a);
}
IK_TWO_INTEGERS IK_FN T ikf_add_sat(A a, B b) {
  const T sum = T(ik_unsigned<T>(a) + ik_unsigned<T>(b));
  return T(b) > 0 ? (sum < T(a) ? ik_highest<T> : sum) : (sum > T(a) ? ik_lowest<T> : sum);
}
IK_TWO_INTEGERS IK_FN T ikf_sub_sat(A a, B b) {
  const T difference = T(ik_unsigned<T>(a) - ik_unsigned<T>(b));
  return T(b) > 0 ? (difference > T(a) ? ik_lowest<T> : difference) : (difference < T(a) ? ik_highest<T> : difference);
}
IK_TWO_INTEGERS IK_FN T ikf_hadd(A a, B b) { return (T(a) >> 1) + (T(b) >> 1) + (a & b & 1); }
IK_TWO_INTEGERS IK_FN T ikf_rhadd(A a, B b) { return (T(a) >> 1) + (T(b) >> 1) + ((a | b) & 1); }
IK_TWO_INTEGERS IK_FN T ikf_mul24(A a, B b) { return T(ulong(T(a)) * ulong(T(b))); }
IK_TWO_INTEGERS IK_FN T ikf_mul_hi(A a, B b) {
  if constexpr (sizeof(T) < 8) {
    return T(ulong(T(a)) * ulong(T(b)) >> ik_bit_count<T>);
  } else {
#if IK_CUDA
    return ik_is_signed<T> ? T(__mul64hi(a, b)) : T(__umul64hi(a, b));
#else
    return T((unsigned __int128)T(a) * (unsigned __int128)T(b) >> 64);
#endif
  }
}
template <class A, class B> IK_FN auto ikf_rotate(A a, B by) -> ik_if_t<sizeof(ik_integer<B>) != 0, ik_integer<A>> {
  const ik_unsigned<A> bits = a;
  return A(bits << (by & (ik_bit_count<A> - 1)) | bits >> ((0 - uint(by)) & (ik_bit_count<A> - 1)));
}
#define IK_THREE_INTEGERS \
  template <class A, class B, class C, \
            class T = typename ik_integer_result<typename ik_integer_result<ik_integer<A>, ik_integer<B>>::type, ik_integer<C>>::type>
IK_THREE_INTEGERS IK_FN T ikf_mad24(A a, B b, C c) { return T(ulong(T(a)) * ulong(T(b)) + ulong(T(c))); }
IK_THREE_INTEGERS IK_FN T ikf_mad_hi(A a, B b, C c) { return T(ulong(ikf_mul_hi(T(a), T(b))) + ulong(c)); }
// The sum is worked out in two words, and fits if the high one only repeats the sign.
IK_THREE_INTEGERS IK_FN T ikf_mad_sat(A a, B b, C c) {
  const ik_unsigned<T> product = ulong(T(a)) * ulong(T(b)), low = product + ik_unsigned<T>(c);
  const T high = T(ulong(ikf_mul_hi(T(a), T(b))) + (low < product) - (T(c) < 0));
  return high == T(T(low) < 0 ? -1 : 0) ? T(low) : high < 0 ? ik_lowest<T> : ik_highest<T>;
}

template <class T> IK_FN ik_integer<T> ikf_popcount(T a) {
  const ik_unsigned<T> bits = a;
#if IK_CUDA
  return sizeof(T) == 8 ? __popcll(bits) : __popc(bits);
#else
  return sizeof(T) == 8 ? __builtin_popcountl(bits) : __builtin_popcount(bits);
#endif
}
template <class T> IK_FN ik_integer<T> ikf_clz(T a) {
  const ik_unsigned<T> bits = a;
#if IK_CUDA
  return sizeof(T) == 8 ? __clzll(bits) : __clz(bits) - 32 + ik_bit_count<T>;
#else
  return bits == 0 ? ik_bit_count<T> : sizeof(T) == 8 ? __builtin_clzl(bits) : __builtin_clz(bits) - 32 + ik_bit_count<T>;
#endif
}

#define IK_UPSAMPLE(High, Low, R) \
  IK_FN R ikf_upsample(High high, Low low) { return R(ulong(high) << ik_bit_count<Low> | low); }
IK_UPSAMPLE(ik_char, uchar, short)
IK_UPSAMPLE(uchar, uchar, ushort)
IK_UPSAMPLE(short, ushort, int)
IK_UPSAMPLE(ushort, ushort, uint)
IK_UPSAMPLE(int, uint, long)
IK_UPSAMPLE(uint, uint, ulong)

IK_LIFT_TYPED(ikf_abs_diff)
IK_LIFT_TYPED(ikf_upsample)
IK_LIFT_1(ikf_add_sat, ik_integer)
IK_LIFT_1(ikf_sub_sat, ik_integer)
IK_LIFT_1(ikf_hadd, ik_integer)
IK_LIFT_1(ikf_rhadd, ik_integer)
IK_LIFT_1(ikf_mul24, ik_integer)
IK_LIFT_1(ikf_mad24, ik_integer)
IK_LIFT_1(ikf_mul_hi, ik_integer)
IK_LIFT_1(ikf_mad_hi, ik_integer)
IK_LIFT_1(ikf_mad_sat, ik_integer)
IK_LIFT_1(ikf_rotate, ik_integer)
IK_LIFT_1(ikf_popcount, ik_integer)
IK_LIFT_1(ikf_clz, ik_integer)
