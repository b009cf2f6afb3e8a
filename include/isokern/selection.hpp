// Choosing items by a condition.
#pragma once

#include <vector>

#include "isokern/array.hpp"

namespace isokern {

/// For each axis, the int64 indices of the items that are not zero, in C order.
std::vector<Array> nonzero(const Array& a);

}  // namespace isokern
