// The routines under the names of the x86-64 vector function ABI, which g++ calls from vectorised loops.
//
// This file is compiled for AVX2 and FMA, and kernels ask for vector forms only where both are present. So
// the 128-bit and 512-bit forms can be made from the 256-bit one.
#ifdef __x86_64__
#include <immintrin.h>

#include "backends/cpu/vector_math.hpp"

namespace isokern::cpu {

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

namespace f32x8 {
namespace scalar = f32;
#define IK_fN 32
#include "backends/cpu/vector_math_lanes.inc"
#undef IK_fN
}  // namespace f32x8

namespace f64x4 {
namespace scalar = f64;
#define IK_fN 64
#include "backends/cpu/vector_math_lanes.inc"
#undef IK_fN
}  // namespace f64x4

namespace {

IK_FN Floats twice(__m128 x) { return _mm256_set_m128(x, x); }
IK_FN Doubles twice(__m128d x) { return _mm256_set_m128d(x, x); }
IK_FN __m128 low(Floats x) { return _mm256_castps256_ps128(x); }
IK_FN __m128d low(Doubles x) { return _mm256_castpd256_pd128(x); }

}  // namespace

#define IK_AVX512 __attribute__((target("avx512f")))
#define IK_LOW_f32(x) __builtin_shufflevector(x, x, 0, 1, 2, 3, 4, 5, 6, 7)
#define IK_HIGH_f32(x) __builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15)
#define IK_JOIN_f32(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define IK_LOW_f64(x) __builtin_shufflevector(x, x, 0, 1, 2, 3)
#define IK_HIGH_f64(x) __builtin_shufflevector(x, x, 4, 5, 6, 7)
#define IK_JOIN_f64(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7)

// Lists of one or two parameters or arguments, by the ABI's letters for them.
#define IK_PARAMETERS_v(type) type x
#define IK_PARAMETERS_vv(type) type x, type y
#define IK_ARGUMENTS_v(wrap) wrap(x)
#define IK_ARGUMENTS_vv(wrap) wrap(x), wrap(y)

// b, c, d and e stand for SSE, AVX, AVX2 and AVX-512; the number counts the lanes.
#define IK_VARIANTS(name, v, f, Scalar, Half, Full, Double, half, full, twofold)                      \
  Scalar fused::name(IK_PARAMETERS_##v(Scalar)) { return f::name##_fN(IK_ARGUMENTS_##v()); }          \
  extern "C" __attribute__((noinline)) Full _ZGVdN##full##v##_##name##_##f(IK_PARAMETERS_##v(Full)) { \
    return f##x##full::name##_fN(IK_ARGUMENTS_##v());                                                 \
  }                                                                                                   \
  extern "C" Full _ZGVcN##full##v##_##name##_##f(IK_PARAMETERS_##v(Full)) {                           \
    return _ZGVdN##full##v##_##name##_##f(IK_ARGUMENTS_##v());                                        \
  }                                                                                                   \
  extern "C" Half _ZGVbN##half##v##_##name##_##f(IK_PARAMETERS_##v(Half)) {                           \
    return low(_ZGVdN##full##v##_##name##_##f(IK_ARGUMENTS_##v(twice)));                              \
  }                                                                                                   \
  extern "C" IK_AVX512 Double _ZGVeN##twofold##v##_##name##_##f(IK_PARAMETERS_##v(Double)) {          \
    const Full first = _ZGVdN##full##v##_##name##_##f(IK_ARGUMENTS_##v(IK_LOW_##f));                  \
    return IK_JOIN_##f(first, _ZGVdN##full##v##_##name##_##f(IK_ARGUMENTS_##v(IK_HIGH_##f)));         \
  }
#define IK_BOTH_PRECISIONS(name, v)                                  \
  IK_VARIANTS(name, v, f32, float, __m128, Floats, __m512, 4, 8, 16) \
  IK_VARIANTS(name, v, f64, double, __m128d, Doubles, __m512d, 2, 4, 8)
#define IK_EXPORT_UNARY(name) IK_BOTH_PRECISIONS(name, v)
#define IK_EXPORT_BINARY(name) IK_BOTH_PRECISIONS(name, vv)

#pragma GCC visibility push(default)
IK_UNARY_ROUTINES(IK_EXPORT_UNARY)
IK_BINARY_ROUTINES(IK_EXPORT_BINARY)
#pragma GCC visibility pop

}  // namespace isokern::cpu
#endif
