// The routines under the names of the x86-64 vector function ABI, which g++ calls from vectorised loops.
//
// This file is compiled for AVX2 and FMA, and kernels ask for vector forms only where both are present. So
// the 128-bit form can be made from the 256-bit one.
#ifdef __x86_64__
#include <immintrin.h>

#include "backends/cpu/vector_math.hpp"

#define IK_REGISTER_BYTES 32
#define IK_INTRINSIC(name) IK_PICK_fN(_mm256_##name##_ps, _mm256_##name##_pd)

namespace isokern::cpu {

using Floats = float __attribute__((vector_size(IK_REGISTER_BYTES)));
using Doubles = double __attribute__((vector_size(IK_REGISTER_BYTES)));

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

// Lists of one or two parameters or arguments, by the ABI's letters for them.
#define IK_PARAMETERS_v(type) type x
#define IK_PARAMETERS_vv(type) type x, type y
#define IK_ARGUMENTS_v(wrap) wrap(x)
#define IK_ARGUMENTS_vv(wrap) wrap(x), wrap(y)

// b, c and d stand for SSE, AVX and AVX2; the number counts the lanes.
#define IK_VARIANTS(name, v, f, Scalar, Half, Full, half, full)                                       \
  Scalar fused::name(IK_PARAMETERS_##v(Scalar)) { return f::name##_fN(IK_ARGUMENTS_##v()); }          \
  extern "C" __attribute__((noinline)) Full _ZGVdN##full##v##_##name##_##f(IK_PARAMETERS_##v(Full)) { \
    return f##x##full::name##_fN(IK_ARGUMENTS_##v());                                                 \
  }                                                                                                   \
  extern "C" Full _ZGVcN##full##v##_##name##_##f(IK_PARAMETERS_##v(Full)) {                           \
    return _ZGVdN##full##v##_##name##_##f(IK_ARGUMENTS_##v());                                        \
  }                                                                                                   \
  extern "C" Half _ZGVbN##half##v##_##name##_##f(IK_PARAMETERS_##v(Half)) {                           \
    return low(_ZGVdN##full##v##_##name##_##f(IK_ARGUMENTS_##v(twice)));                              \
  }
#define IK_BOTH_PRECISIONS(name, v)                      \
  IK_VARIANTS(name, v, f32, float, __m128, Floats, 4, 8) \
  IK_VARIANTS(name, v, f64, double, __m128d, Doubles, 2, 4)
#define IK_EXPORT_UNARY(name) IK_BOTH_PRECISIONS(name, v)
#define IK_EXPORT_BINARY(name) IK_BOTH_PRECISIONS(name, vv)

#pragma GCC visibility push(default)
IK_UNARY_ROUTINES(IK_EXPORT_UNARY)
IK_BINARY_ROUTINES(IK_EXPORT_BINARY)
#pragma GCC visibility pop

}  // namespace isokern::cpu
#endif
