// The one-lane routines, for any processor.
#include "backends/cpu/vector_math.hpp"

namespace isokern::cpu {

#ifdef __x86_64__
#define IK_CALL(name, precision, ...)                                                         \
  (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? fused::name(__VA_ARGS__) \
                                                                   : precision::name##_fN(__VA_ARGS__))
#else
#define IK_CALL(name, precision, ...) precision::name##_fN(__VA_ARGS__)
#endif

#define IK_EXPORT_UNARY(name)                                 \
  float name##_f32(float x) { return IK_CALL(name, f32, x); } \
  double name##_f64(double x) { return IK_CALL(name, f64, x); }
#define IK_EXPORT_BINARY(name)                                            \
  float name##_f32(float x, float y) { return IK_CALL(name, f32, x, y); } \
  double name##_f64(double x, double y) { return IK_CALL(name, f64, x, y); }

#pragma GCC visibility push(default)
extern "C" {
IK_UNARY_ROUTINES(IK_EXPORT_UNARY)
IK_BINARY_ROUTINES(IK_EXPORT_BINARY)
}
#pragma GCC visibility pop

}  // namespace isokern::cpu
