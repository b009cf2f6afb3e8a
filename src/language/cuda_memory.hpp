// CUDA C says less about memory than OpenCL C must. This writes in what is missing.
#pragma once

#include "language/unit.hpp"

namespace isokern::language {

/// Makes `extern __shared__` arrays point into the launch's local memory. For OpenCL it also moves
/// `__shared__` variables to their kernel's outermost block, or from elsewhere to a block of
/// `Unit::moved_local_bytes`, and infers address spaces.
void adapt_cuda_memory(Unit& unit);

/// Gives each pointer the address space of what it is made to point at. A function is copied for each
/// mix of spaces that it is called with.
void infer_address_spaces(Unit& unit);

}  // namespace isokern::language
