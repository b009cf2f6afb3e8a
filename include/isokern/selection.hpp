// Choosing items by a condition. Results are new, one-dimensional, and keep the items' C order. These
// functions wait for the device, since the result's length depends on the values.
#pragma once

#include <vector>

#include "isokern/array.hpp"

namespace isokern {

/// The items where `condition`, which broadcasts to the shape of `a`, is not zero.
Array copy_if(const Array& a, const Array& condition);

struct Partition {
  Array selected, rejected;
};
Partition partition(const Array& a, const Array& condition);

/// For each axis, the int64 indices of the items that are not zero.
std::vector<Array> nonzero(const Array& a);

/// The distinct values, sorted. All NaNs count as one, as in NumPy.
Array unique(const Array& a);
/// The first of each run of equal neighbours. All NaNs count as equal.
Array unique_consecutive(const Array& a);

}  // namespace isokern
