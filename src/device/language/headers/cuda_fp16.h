// What `#include <cuda_fp16.h>` gives. isokern's preprocessor reads this file. Operations compute in float and
// round once. The operators are C++, so OpenCL devices have only the functions.
#pragma once

typedef ik_half __half;
typedef ik_half half;
struct __align__(4) __half2 {
  __half x, y;
#ifdef ik_has_cpp
  __half2() = default;
  __half2(__half low, __half high) { x = low, y = high; }
#endif
};
typedef struct __half2 half2;

__device__ unsigned short __half_as_ushort(__half h) { return ik_bits_of_half(h); }
short __half_as_short(__half h) { return ik_bits_of_half(h); }
__half __ushort_as_half(unsigned short bits) { return ik_half_of_bits(bits); }
__half __short_as_half(short bits) { return ik_half_of_bits(bits); }
float __half2float(__half h) { return ik_widen_half(ik_bits_of_half(h)); }
__half __float2half(float x) { return ik_half_of_bits(ik_round_to_half(x)); }
#ifdef cl_khr_fp64
__half __double2half(double x) { return __float2half(ik_to_odd_float(x)); }
#endif

#define ik_with_integer(name, T, mode, suffix, letter) \
  T __half2##name##_##mode(__half h) { return convert_##T##_sat_##suffix(__half2float(h)); } \
  __half __##name##2half_##mode(T x) { return ik_half_of_bits(ik_directed_half(convert_float_##suffix(x), letter)); }
#define ik_conversions(mode, suffix, letter) \
  __half __float2half_##mode(float x) { return ik_half_of_bits(ik_directed_half(x, letter)); } \
  ik_with_integer(short, short, mode, suffix, letter) ik_with_integer(ushort, ushort, mode, suffix, letter) \
  ik_with_integer(int, int, mode, suffix, letter) ik_with_integer(uint, uint, mode, suffix, letter) \
  ik_with_integer(ll, long, mode, suffix, letter) ik_with_integer(ull, ulong, mode, suffix, letter)
ik_conversions(rn, rte, 'e') ik_conversions(rz, rtz, 'z') ik_conversions(ru, rtp, 'p') ik_conversions(rd, rtn, 'n')

half2 __halves2half2(__half low, __half high) {
  half2 both;
  both.x = low, both.y = high;
  return both;
}
half2 make_half2(__half low, __half high) { return __halves2half2(low, high); }
half2 __half2half2(__half h) { return __halves2half2(h, h); }
half2 __floats2half2_rn(float low, float high) { return __halves2half2(__float2half(low), __float2half(high)); }
half2 __float2half2_rn(float x) { return __floats2half2_rn(x, x); }
half2 __float22half2_rn(float2 v) { return __floats2half2_rn(v.x, v.y); }
float2 __half22float2(half2 h) { return make_float2(__half2float(h.x), __half2float(h.y)); }
__half __low2half(half2 h) { return h.x; }
__half __high2half(half2 h) { return h.y; }
float __low2float(half2 h) { return __half2float(h.x); }
float __high2float(half2 h) { return __half2float(h.y); }
half2 __low2half2(half2 h) { return __halves2half2(h.x, h.x); }
half2 __high2half2(half2 h) { return __halves2half2(h.y, h.y); }
half2 __lowhigh2highlow(half2 h) { return __halves2half2(h.y, h.x); }
half2 __lows2half2(half2 p, half2 q) { return __halves2half2(p.x, q.x); }
half2 __highs2half2(half2 p, half2 q) { return __halves2half2(p.y, q.y); }

#define ik_unary(one, two, value) \
  __half one(__half h) { const float x = __half2float(h); return __float2half(value); } \
  half2 two(half2 h) { return __halves2half2(one(h.x), one(h.y)); }
#define ik_binary(name, value) \
  __half name(__half p, __half q) { const float x = __half2float(p), y = __half2float(q); return __float2half(value); } \
  half2 name##2(half2 p, half2 q) { return __halves2half2(name(p.x, q.x), name(p.y, q.y)); }
#define ik_test(name, value) \
  bool __h##name(__half p, __half q) { const float x = __half2float(p), y = __half2float(q); return value; } \
  half2 __h##name##2(half2 p, half2 q) { return __floats2half2_rn(__h##name(p.x, q.x), __h##name(p.y, q.y)); } \
  bool __hb##name##2(half2 p, half2 q) { return __h##name(p.x, q.x) && __h##name(p.y, q.y); }
#define ik_function(name) ik_unary(h##name, h2##name, name(x))
ik_unary(__hneg, __hneg2, -x) ik_unary(__habs, __habs2, fabs(x)) ik_unary(hrcp, h2rcp, 1 / x)
ik_function(sqrt) ik_function(rsqrt) ik_function(exp) ik_function(exp2) ik_function(exp10) ik_function(log)
ik_function(log2) ik_function(log10) ik_function(sin) ik_function(cos) ik_function(tanh) ik_function(ceil)
ik_function(floor) ik_function(rint) ik_function(trunc)
ik_binary(__hadd, x + y) ik_binary(__hsub, x - y) ik_binary(__hmul, x * y) ik_binary(__hdiv, x / y)
ik_binary(__hmin, min(x, y)) ik_binary(__hmax, max(x, y))
ik_test(eq, x == y) ik_test(ne, x < y || x > y) ik_test(lt, x < y) ik_test(le, x <= y) ik_test(gt, x > y) ik_test(ge, x >= y)
half2 __h2div(half2 p, half2 q) { return __hdiv2(p, q); }
bool __hisnan(__half h) { return isnan(__half2float(h)); }
int __hisinf(__half h) { return !isinf(__half2float(h)) ? 0 : __half2float(h) > 0 ? 1 : -1; }

// The product is exact. An inexact sum is made odd, so that the second rounding sees what the first lost.
__half __hfma(__half p, __half q, __half r) {
  const float x = __half2float(p) * __half2float(q), y = __half2float(r), sum = x + y;
  const float part = sum - x, lost = (x - (sum - part)) + (y - part);
  const int step = lost * sum > 0 ? 1 : lost * sum < 0 ? -1 : 0;
  return __float2half(as_float(as_int(sum) + (as_int(sum) & 1 ? 0 : step)));
}
half2 __hfma2(half2 p, half2 q, half2 r) { return __halves2half2(__hfma(p.x, q.x, r.x), __hfma(p.y, q.y, r.y)); }

#ifdef ik_has_cpp
#define ik_operator(op, assign, name) \
  half2 operator op(half2 p, half2 q) { return name(p, q); } \
  half2& operator assign(half2& p, half2 q) { return p = name(p, q); }
ik_operator(+, +=, __hadd2) ik_operator(-, -=, __hsub2) ik_operator(*, *=, __hmul2) ik_operator(/, /=, __hdiv2)
half2 operator-(half2 p) { return __hneg2(p); }
#endif
