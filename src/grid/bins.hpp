#pragma once

#include "grid/partition.hpp"

namespace isokern::grid {

/// Each bin's exact total over all ranks, on every rank. `bins` are int64, and those that are negative are
/// left out. The first `leading` axes stay. Collective.
Array bin_totals(const Communicator& communicator, const Array& bins, const Argument& weights,
                 std::int64_t count, DType dtype, std::size_t leading);

}  // namespace isokern::grid
