// Steps over rows as passes: one for each fold, then one for the stores.
#pragma once

#include "graph/steps.hpp"
#include "primitives/rows/rows.hpp"

namespace isokern::detail {

std::shared_ptr<primitives::RowKernel> make_row_kernel(const Steps& steps);

}  // namespace isokern::detail
