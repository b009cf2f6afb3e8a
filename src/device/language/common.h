// OpenCL's common functions, written out because drivers differ in how they round them.
// provides: ik_common_*
#pragma once

#include "base.h"

// A NaN loses to a number, and of two equal arguments the first is returned.
#define IK_COMMON_ORDER(T) \
  IK_OVERLOAD T ik_common_min(T a, T b) { return (b < a) | (a != a) ? b : a; } \
  IK_OVERLOAD T ik_common_max(T a, T b) { return (a < b) | (a != a) ? b : a; } \
  IK_OVERLOAD T ik_common_clamp(T x, T low, T high) { return ik_common_min(ik_common_max(x, low), high); }

#define IK_COMMON_REAL(T, suffix, degrees, radians) \
  IK_COMMON_ORDER(T) \
  IK_FN T ik_common_degrees_##suffix(T x) { return degrees * x; } \
  IK_FN T ik_common_radians_##suffix(T x) { return radians * x; } \
  IK_FN T ik_common_sign_##suffix(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; } \
  IK_FN T ik_common_recip_##suffix(T x) { return 1 / x; } \
  IK_FN T ik_common_divide_##suffix(T x, T y) { return x / y; } \
  IK_FN T ik_common_pow_2_##suffix(T x, T two) { return x * x; } \
  IK_FN T ik_common_step_##suffix(T edge, T x) { return x < edge ? 0 : 1; } \
  IK_FN T ik_common_mad_##suffix(T a, T b, T c) { return a * b + c; } \
  IK_FN T ik_common_mix_##suffix(T x, T y, T part) { return x + (y - x) * part; } \
  IK_FN T ik_common_smoothstep_##suffix(T low, T high, T x) { \
    const T t = ik_common_clamp((x - low) / (high - low), (T)0, (T)1); \
    return t * t * (3 - 2 * t); \
  }

IK_COMMON_ORDER(int)
IK_COMMON_ORDER(uint)
IK_COMMON_ORDER(long)
IK_COMMON_ORDER(ulong)
IK_COMMON_REAL(float, f32, 57.2957795131f, 0.0174532925199f)
#if IK_HAS_DOUBLE
IK_COMMON_REAL(double, f64, 57.295779513082320877, 0.017453292519943295769)
#endif
