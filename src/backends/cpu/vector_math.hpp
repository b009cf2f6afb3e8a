// The math routines that CPU kernels call: device/math, compiled ahead of time.
//
// Each source file includes the text once for each precision, in a namespace of its own, where the names
// keep their generic suffix.
#pragma once

#define IK_FN [[maybe_unused]] static inline __attribute__((always_inline))
#define IK_CALLED [[maybe_unused]] static __attribute__((noinline))
#define IK_TABLE static const
#define IK_PICK_fN(narrow, wide) IK_PICK_AT(IK_fN, narrow, wide)
#define IK_PICK_AT(bits, narrow, wide) IK_PICK_PASTED(bits, narrow, wide)
#define IK_PICK_PASTED(bits, narrow, wide) IK_PICK_f##bits(narrow, wide)

#define IK_SOME(mask) any_lane(mask)
#include "device/math/config.h"

namespace isokern::cpu {

IK_FN bool any_lane(bool mask) { return mask; }

#ifdef __x86_64__
/// The one-lane forms built with fused multiply-add instructions. Only for processors with AVX2 and FMA.
#pragma GCC visibility push(hidden)
namespace fused {
#define IK_DECLARE_UNARY(name) \
  float name(float x);         \
  double name(double x);
#define IK_DECLARE_BINARY(name) \
  float name(float x, float y); \
  double name(double x, double y);
IK_UNARY_ROUTINES(IK_DECLARE_UNARY)
IK_BINARY_ROUTINES(IK_DECLARE_BINARY)
}  // namespace fused
#pragma GCC visibility pop
#endif

namespace f32 {
#define IK_fN 32
#include "device/math/routines.h"
#undef IK_fN
}  // namespace f32

namespace f64 {
#define IK_fN 64
#include "device/math/routines.h"
#undef IK_fN
}  // namespace f64

}  // namespace isokern::cpu
