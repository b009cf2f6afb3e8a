#pragma once

#include <string>

#include "graph/fused.hpp"

namespace isokern::detail {

/// Gives its lazy outputs their buffers, and writes the others.
void run(FusedKernel& kernel);

/// For `explain`.
std::string describe(const FusedKernel& kernel);

}  // namespace isokern::detail
