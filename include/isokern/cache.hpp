#pragma once

#include <cstddef>
#include <string>

#include "isokern/detail/export.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// The folder of compiled kernels.
struct CacheInfo {
  std::string folder;   ///< Empty if there is no usable one; kernels then compile once a process.
  std::string problem;  ///< Why the preferred folder is not in use, if it is not.
  std::size_t entries = 0;
  std::size_t bytes = 0;
  std::size_t limit_bytes = 0;
};

CacheInfo cache_info();
void clear_cache();

}  // namespace isokern
ISOKERN_API_END
