// The macros that the math library is written with. Its other files are generic over the precision (see
// language/library.hpp), and those listed in lanes.h also over the number of lanes: they choose between
// values with ?: and never branch, except on IK_SOME.
#pragma once

#define IK_f32 32
#define IK_f64 64
#define IK_PICK_f32(narrow, wide) narrow
#define IK_PICK_f64(narrow, wide) wide

#if IK_OPENCL
#define IK_CONSTANT static __constant
#else
#define IK_CONSTANT static constexpr
#endif

// Whether the mask holds in some lane. IK_ANY is for those that seldom do.
#ifndef IK_SOME
#define IK_SOME(mask) ((mask) != 0)
#endif
#define IK_ANY(mask) __builtin_expect(IK_SOME(mask), 0)

// Replaces `result` by `value` in the lanes where `mask` holds; costs one test when there are none.
#define IK_RARELY(mask, result, value) \
  if (IK_ANY(mask)) result = (mask) ? (value) : result

// The functions that libisokern holds ready compiled, in scalar and vector forms. CPU kernels call these,
// which is what keeps their compile time short however many they use.
// clang-format off
#define IK_UNARY_ROUTINES(X)                                                                         \
  X(ik_exp) X(ik_exp2) X(ik_exp10) X(ik_expm1) X(ik_log) X(ik_log2) X(ik_log10) X(ik_log1p)          \
  X(ik_cbrt) X(ik_sin) X(ik_cos) X(ik_tan) X(ik_sinpi) X(ik_cospi) X(ik_tanpi) X(ik_asin) X(ik_acos) \
  X(ik_atan) X(ik_sinh) X(ik_cosh) X(ik_tanh) X(ik_asinh) X(ik_acosh) X(ik_atanh) X(ik_erf) X(ik_erfc) \
  X(ik_tgamma) X(ik_lgamma)
#define IK_BINARY_ROUTINES(X) X(ik_general_pow) X(ik_atan2) X(ik_hypot) X(ik_fmod)
// clang-format on

// A zero that the compiler cannot see. Unlike an empty `asm`, it lets a loop vectorise.
#if IK_CPU
asm(".pushsection .rodata; .balign 8; ik_unknown_zero: .quad 0; .popsection");
extern "C" __attribute__((visibility("hidden"))) const unsigned long ik_unknown_zero;
#define IK_UNKNOWN_ZERO ik_unknown_zero
#else
#define IK_UNKNOWN_ZERO 0
#endif

// AVX2 has no vectors that convert between reals and 64-bit integers.
#if IK_CPU && defined(__AVX2__) && !defined(__AVX512DQ__)
#define IK_LACKS_LONG_CONVERSIONS 1
#endif

// clang calls no vector forms, but makes its own of routines that are written out.
#if IK_CPU && !(defined(__clang__) && IK_HAS_FEW_CALLS && (defined(__FMA__) || defined(__aarch64__)))
#define IK_MATH_LINKED 1
#if defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__) && !defined(__clang__) && \
    defined(__AVX512F__) == defined(__AVX512DQ__)
#define IK_LINKED extern "C" __attribute__((const, nothrow, leaf, noplt, simd("notinbranch")))
#define IK_HAS_VECTOR_ROUTINES 1
#else
#define IK_LINKED extern "C" __attribute__((const, nothrow))
#endif
#define IK_DECLARE_UNARY(name)       \
  IK_LINKED float name##_f32(float); \
  IK_LINKED double name##_f64(double);
#define IK_DECLARE_BINARY(name)             \
  IK_LINKED float name##_f32(float, float); \
  IK_LINKED double name##_f64(double, double);
IK_UNARY_ROUTINES(IK_DECLARE_UNARY)
IK_BINARY_ROUTINES(IK_DECLARE_BINARY)
#endif
