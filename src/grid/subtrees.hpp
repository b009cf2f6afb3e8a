// The reduction tree along an axis that ranks share. Each rank reduces the whole subtrees that lie within
// its range, and the few nodes above them are combined on the host.
#pragma once

#include <map>
#include <vector>

#include "isokern/grid/grid.hpp"

namespace isokern::grid {

/// The indices from `first` up to, but without, `second`.
using Span = std::pair<std::int64_t, std::int64_t>;

/// The largest subtrees of the tree over `count` items that lie within `range`, from left to right.
std::vector<Span> subtrees_within(Span range, std::int64_t count);

/// The root, item by item, from subtrees that cover all `count` indices. It uses them up.
HostArray combine(Reduce kind, std::map<Span, HostArray>& subtrees, std::int64_t count);

}  // namespace isokern::grid
