#pragma once

#include "isokern/options.hpp"

namespace isokern::codegen {

/// What source text may depend on, besides the kernel itself.
struct Target {
  DeviceKind kind = DeviceKind::cpu;
  bool has_double = true;
  bool nvidia = false;   ///< Inline PTX works: CUDA, or NVIDIA's OpenCL.
  bool checked = false;  ///< ISOKERN_CHECK=1, on the CPU: report what C leaves undefined.
  /// OpenCL on a CPU, where one thread's stack holds the private variables of a whole group.
  bool shares_stack = false;
};

}  // namespace isokern::codegen
