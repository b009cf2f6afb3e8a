#pragma once

#include "isokern/detail/export.hpp"

ISOKERN_API_BEGIN
namespace isokern {

enum class DeviceKind { cpu, opencl, cuda };

/// `same_bits` uses isokern's own functions and never fuses a multiply with an add. `native` uses the
/// vendor's functions and lets the compiler fuse, so results may differ between devices.
enum class Math { same_bits, native };

/// The language that kernel text is written in. Either runs on every device. With `detect`, text is
/// CUDA C if it uses one of CUDA's own keywords, such as `__global__` or `__device__`.
enum class Language { detect, opencl, cuda };

}  // namespace isokern
ISOKERN_API_END
