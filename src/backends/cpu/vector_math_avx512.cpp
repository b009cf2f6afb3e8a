// The 512-bit routines of the x86-64 vector function ABI. This file is compiled for AVX-512 F and DQ.
#ifdef __x86_64__
#include <immintrin.h>

#include "backends/cpu/vector_math.hpp"

#define IK_REGISTER_BYTES 64
#define IK_INTRINSIC(name) IK_PICK_fN(_mm512_##name##_ps, _mm512_##name##_pd)

namespace isokern::cpu {

using Floats = float __attribute__((vector_size(IK_REGISTER_BYTES)));
using Doubles = double __attribute__((vector_size(IK_REGISTER_BYTES)));

namespace f32x16 {
namespace scalar = f32;
#define IK_fN 32
#include "backends/cpu/vector_math_lanes.inc"
#undef IK_fN
}  // namespace f32x16

namespace f64x8 {
namespace scalar = f64;
#define IK_fN 64
#include "backends/cpu/vector_math_lanes.inc"
#undef IK_fN
}  // namespace f64x8

#define IK_EXPORT_UNARY(name)                                                         \
  extern "C" Floats _ZGVeN16v_##name##_f32(Floats x) { return f32x16::name##_fN(x); } \
  extern "C" Doubles _ZGVeN8v_##name##_f64(Doubles x) { return f64x8::name##_fN(x); }
#define IK_EXPORT_BINARY(name)                                                                      \
  extern "C" Floats _ZGVeN16vv_##name##_f32(Floats x, Floats y) { return f32x16::name##_fN(x, y); } \
  extern "C" Doubles _ZGVeN8vv_##name##_f64(Doubles x, Doubles y) { return f64x8::name##_fN(x, y); }

#pragma GCC visibility push(default)
IK_UNARY_ROUTINES(IK_EXPORT_UNARY)
IK_BINARY_ROUTINES(IK_EXPORT_BINARY)
#pragma GCC visibility pop

}  // namespace isokern::cpu
#endif
