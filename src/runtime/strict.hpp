// The checks of strict mode.
#pragma once

#include "runtime/context.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// In strict mode, throws StrictError with this cause.
void refuse_if_strict(std::string_view cause);

/// `breach` says how the kernel's text leaves the promise, and is empty if it does not.
void check_strict(std::string_view kernel, std::string_view breach);

void refuse_device_if_strict(const DeviceInfo& info);
inline void check_strict(const Context& context) {
  if (!context.info().same_bits) [[unlikely]]
    refuse_device_if_strict(context.info());
}

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
