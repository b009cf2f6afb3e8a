#pragma once

#include <string>

#include "graph/fused.hpp"

namespace isokern::detail {

/// Runs each in turn, which gives its lazy outputs their buffers and writes the others, and then frees it.
/// Those that must be compiled are compiled side by side.
void run(std::span<FusedKernelPtr> kernels);

/// For `explain`.
std::string describe(const FusedKernel& kernel);

}  // namespace isokern::detail
