// CUDA's arithmetic with a directed rounding, in the kernel language: see language/supplied.hpp. Each finds the
// nearest result, and the sign of what that lost. Fractions near 1 keep the loss from underflowing.
#pragma once

// `way` is 1 for up, -1 for down and 0 for towards zero. `lost` is NaN where an operand is not finite.
#define DIRECTED(T) \
  T ik_directed(T near, T lost, int way) { \
    const T towards = way != 0 ? (T)way : near > 0 ? (T)-1 : near < 0 ? (T)1 : (T)0; \
    return (towards > 0 && lost > 0) || (towards < 0 && lost < 0) ? nextafter(near, towards * (T)INFINITY) : near; \
  } \
  T ik_directed_sum(T x, T y, int way) { \
    const T sum = x + y, large = fabs(x) < fabs(y) ? y : x, small = fabs(x) < fabs(y) ? x : y; \
    return sum == 0 && way < 0 ? -(-x - y) : ik_directed(sum, small - (sum - large), way); \
  } \
  T ik_directed_product(T x, T y, int way) { \
    int j, k; \
    const T p = frexp(x, &j), q = frexp(y, &k), near = x * y; \
    return ik_directed(near, fma(p, q, -ldexp(near, -j - k)), way); \
  } \
  T ik_directed_quotient(T x, T y, int way) { \
    int j, k; \
    const T p = frexp(x, &j), q = frexp(y, &k), near = x / y; \
    return ik_directed(near, fma(-ldexp(near, k - j), q, p) * q, way); \
  } \
  T ik_directed_root(T x, int way) { \
    int k; \
    const T near = sqrt(x), p = frexp(near, &k); \
    return ik_directed(near, fma(-p, p, ldexp(x, -2 * k)), way); \
  }
#define ROUNDED(T, f, mode, way) \
  T f##add_##mode(T x, T y) { return ik_directed_sum(x, y, way); } \
  T f##sub_##mode(T x, T y) { return ik_directed_sum(x, -y, way); } \
  T f##mul_##mode(T x, T y) { return ik_directed_product(x, y, way); } \
  T f##div_##mode(T x, T y) { return ik_directed_quotient(x, y, way); } \
  T f##rcp_##mode(T x) { return ik_directed_quotient((T)1, x, way); } \
  T f##sqrt_##mode(T x) { return ik_directed_root(x, way); }
#define ROUNDINGS(T, f) DIRECTED(T) ROUNDED(T, f, ru, 1) ROUNDED(T, f, rd, -1) ROUNDED(T, f, rz, 0)

ROUNDINGS(float, __f)
#ifdef cl_khr_fp64
ROUNDINGS(double, __d)
#endif
