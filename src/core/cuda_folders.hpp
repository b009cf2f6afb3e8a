// Where NVIDIA's libraries may lie.
#pragma once

#include <string>
#include <vector>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern {

/// Each of `names` on the loader's path, under CUDA_HOME, in NVIDIA's Python packages, and in the toolkits'
/// usual places. `package` is the library's folder among CUDA 12's packages, such as "cufft".
std::vector<std::string> in_cuda_folders(const std::vector<std::string>& names, const std::string& package);

}  // namespace isokern
ISOKERN_INTERNAL_END
