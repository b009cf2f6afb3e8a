#pragma once

#include "isokern/options.hpp"

namespace isokern::language {

/// What source text may depend on, besides the kernel itself. `kind` chooses a dialect's spellings. For
/// anything else, ask for the capability.
struct Target {
  DeviceKind kind = DeviceKind::cpu;
  bool has_double = true;
  bool nvidia = false;   ///< CUDA, or NVIDIA's OpenCL.
  bool checked = false;  ///< ISOKERN_CHECK=1, on the CPU: report what C leaves undefined.
  /// OpenCL on a CPU, where one thread's stack holds the private variables of a whole group.
  bool shares_stack = false;

  /// The device runs a group's items as threads. Otherwise a group is a loop on one thread.
  bool has_threads() const { return kind != DeviceKind::cpu; }
  /// The threads that run in step.
  int lanes() const { return nvidia ? 32 : 1; }
  bool has_shuffles() const { return lanes() > 1; }
  bool has_ptx() const { return nvidia; }
  /// Its compiler can be told that signed overflow wraps.
  bool can_wrap() const { return kind == DeviceKind::cpu; }
  /// It has OpenCL's vector types and built-in functions itself.
  bool is_opencl_c() const { return kind == DeviceKind::opencl; }
};

}  // namespace isokern::language
