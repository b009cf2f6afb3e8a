// CUDA's functions that OpenCL lacks, in the kernel language: see language/supplied.hpp.
#pragma once

// erfc(x) = y for y up to 1/2, by Newton's method on the logarithm, from the first terms of the asymptotic series.
#define SPECIAL(T, F, steps) \
  T ik_far_erfcinv(T y) { \
    const T depth = -log(y); \
    T x = sqrt(depth - (T)0.5 * log((T)M_PI * depth) * depth / (depth + (T)0.1)); \
    for (int step = 0; step < steps; ++step) { \
      const T tail = erfc(x), slope = (T)M_2_SQRTPI * exp(-x * x); \
      x = tail > 0 && slope > 0 ? x + log(tail / y) * (tail / slope) : x; \
    } \
    return y == 0 ? (T)INFINITY : x; \
  } \
  T ik_near_erfinv(T y) { \
    T x = y * ((T)0.886226925452758 + (T)0.2705 * y * y); \
    for (int step = 1; step < steps; ++step) x -= (erf(x) - y) * exp(x * x) * (T)0.886226925452758; \
    return y == 0 ? y : x; \
  } \
  T ik_erfcinv(T y) { \
    if (y > (T)0.5 && y < (T)1.5) return ik_near_erfinv(1 - y); \
    return copysign(ik_far_erfcinv(y < 1 ? y : 2 - y), 1 - y); \
  } \
  T ik_erfinv(T y) { return fabs(y) < (T)0.5 ? ik_near_erfinv(y) : copysign(ik_far_erfcinv(1 - fabs(y)), y); } \
  T ik_normcdf(T x) { \
    /* The tail magnifies the error of x / sqrt(2), so what its rounding lost is put back. */ \
    const T head = (T)M_SQRT1_2, z = -x * head, lost = fma(-x, head, -z) - x * ROOT_TAIL_##F; \
    const T tail = erfc(z) / 2; \
    return z > 1 && tail > 0 ? fma(-2 * z * lost, tail, tail) : tail; \
  } \
  T ik_erfcx(T x) { \
    if (!(x > FAR_##F)) { \
      const T square = x * x, scaled = exp(square) * erfc(x); \
      return isinf(scaled) ? scaled : fma(fma(x, x, -square), scaled, scaled); \
    } \
    T series = 1; \
    for (int odd = 15; odd > 0; odd -= 2) series = 1 - odd * series / (2 * x * x); \
    return series * (T)0.5641895835477563 / x; \
  } \
  NAMED(T, )
#define NAMED(T, f) \
  T erfinv##f(T y) { return ik_erfinv(y); } \
  T erfcinv##f(T y) { return ik_erfcinv(y); } \
  T erfcx##f(T x) { return ik_erfcx(x); } \
  T normcdf##f(T x) { return ik_normcdf(x); } \
  T normcdfinv##f(T p) { return 0 - (T)M_SQRT2 * ik_erfcinv(2 * p); } \
  T rcbrt##f(T x) { return 1 / cbrt(x); } \
  T rhypot##f(T x, T y) { return 1 / hypot(x, y); } \
  T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); } \
  T rnorm3d##f(T x, T y, T z) { return 1 / hypot(hypot(x, y), z); } \
  T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); } \
  T rnorm4d##f(T x, T y, T z, T w) { return 1 / hypot(hypot(x, y), hypot(z, w)); } \
  void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
#define ROOT_TAIL_narrow 1.21016175e-8f
#define ROOT_TAIL_wide -4.833646656726457e-17
#define FAR_narrow 9
#define FAR_wide 26

SPECIAL(float, narrow, 4)
NAMED(float, f)
#ifdef cl_khr_fp64
SPECIAL(double, wide, 5)
#endif

uint __byte_perm(uint x, uint y, uint picks) {
  const ulong bytes = upsample(y, x);
  uint word = 0;
  for (int k = 0; k < 4; ++k) word |= (uint)(bytes >> 8 * (picks >> 4 * k & 7) & 255) << 8 * k;
  return word;
}
uint __funnelshift_l(uint low, uint high, uint bits) { return upsample(high, low) << (bits & 31) >> 32; }
uint __funnelshift_r(uint low, uint high, uint bits) { return upsample(high, low) >> (bits & 31); }
uint __sad(int x, int y, uint z) { return abs_diff(x, y) + z; }
uint __usad(uint x, uint y, uint z) { return abs_diff(x, y) + z; }
ulong __brevll(ulong x) { return upsample(bit_reverse((uint)x), bit_reverse((uint)(x >> 32))); }
int __dp4a(int x, int y, int sum) {
  uint total = sum;
  for (int k = 0; k < 32; k += 8) total += (char)(x >> k) * (char)(y >> k);
  return total;
}
uint __dp4a(uint x, uint y, uint sum) {
  for (int k = 0; k < 32; k += 8) sum += (x >> k & 255) * (y >> k & 255);
  return sum;
}
