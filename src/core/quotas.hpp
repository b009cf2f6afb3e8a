// What control groups allow this process, as containers, Slurm and systemd set them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern {

struct Quotas {
  int cores = std::numeric_limits<int>::max();
  std::size_t memory_bytes = SIZE_MAX;
};

/// The tightest limits of the process's own groups and those above them, in versions 1 and 2. `process` is
/// its folder in /proc.
Quotas quotas(const std::string& process = "/proc/self");

}  // namespace isokern
ISOKERN_INTERNAL_END
