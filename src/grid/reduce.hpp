// Results that every rank gets whole, from arrays that a partition shares out.
#pragma once

#include "grid/partition.hpp"

namespace isokern::grid {

/// As `Grid::reduce`. With one rank the results are lazy.
std::map<std::string, Array> reduce_over(const Communicator& communicator, const Partition& partition,
                                         ListOf<Reduction> reductions, const Axes& axes, bool keepdims);

/// Joins the ranks' parts along an axis.
Array joined_along(const Communicator& communicator, const Partition& partition, int axis, const Array& part);

}  // namespace isokern::grid
