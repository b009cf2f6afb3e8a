#pragma once

#include "runtime/context.hpp"
#include "support/devices.hpp"

namespace support {

/// OpenCL on a CPU compiles slowly, so it runs a sample of the dtypes that other devices run.
inline bool compiles_slowly(ik::Device device) {
  return device.kind() == ik::DeviceKind::opencl && !device.info().is_gpu;
}

/// Runs `check`. PoCL starts groups in order on threads of their own, so there it runs once more with the
/// one-pass kernels, which otherwise only CUDA would test.
template <class Check>
void in_each_form(ik::Device device, const Check& check) {
  check();
  if (!compiles_slowly(device) || !is_pocl(device)) return;
  SCOPED_TRACE("in one pass");
  const struct Guard {
    bool& may_wait;
    ~Guard() { may_wait = false; }
  } guard{device.context().backend().limits.groups_may_wait = true};
  check();
}

}  // namespace support
