// Makes the skeleton for both precisions from one instruction set's functions. Each is private to its file,
// so that the linker cannot take one with other instructions.

#include "device/fft/table.h"

#define IK_FN static inline __attribute__((always_inline))
#define IK_UNROLL _Pragma("GCC unroll 16")
#define IK_NO_UNROLL
#define IK_LOCAL
#define IK_PRIME_BLOCK prime_block

IK_FN long fewer(long a, long b) { return a < b ? a : b; }

// clang-format off
namespace floats {
using Real = float;
using LaneNumber = int;
using ik_real = Floats;
#include "primitives/fft/cpu_lanes.inc"
#include "primitives/fft/cpu_stages.inc"
#include "primitives/fft/cpu_ends.inc"
#include "primitives/fft/cpu_tiles.inc"
}  // namespace floats

namespace doubles {
using Real = double;
using LaneNumber = long;
using ik_real = Doubles;
#include "primitives/fft/cpu_lanes.inc"
#include "primitives/fft/cpu_stages.inc"
#include "primitives/fft/cpu_ends.inc"
#include "primitives/fft/cpu_tiles.inc"
}  // namespace doubles
// clang-format on

constexpr Engine engine = {vector_bytes, floats::run_tiles, doubles::run_tiles};
