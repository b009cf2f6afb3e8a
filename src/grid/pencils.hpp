// The distributed transform: an axis is transformed while each rank holds all of it.
#pragma once

#include "grid/partition.hpp"

namespace isokern::grid {

/// Where the modes end up.
Partition mode_partition(const Grid& grid, bool is_real);

/// With the bits of `rfftn` or `fftn`, and of their inverses.
Array to_modes(const Grid& grid, const Array& values);
Array from_modes(const Grid& grid, const Array& modes, bool is_real);

}  // namespace isokern::grid
