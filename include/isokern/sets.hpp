// Orders of several keys, membership and sets, with NumPy's names and results.
#pragma once

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// The indices that sort by the last key, then by the one before it, and so on. It is stable.
Array lexsort(ListOf<Array> keys, std::int64_t axis = -1);
/// Whether each item of `a` is among `items`.
Array isin(const Array& a, const Array& items);
/// The bin of each item, between edges that rise or fall. Checking that they do waits for the device.
Array digitize(const Array& x, const Array& bins, bool right = false);

/// Sorted distinct values.
Array union1d(const Array& a, const Array& b);
Array intersect1d(const Array& a, const Array& b);
Array setdiff1d(const Array& a, const Array& b);
Array setxor1d(const Array& a, const Array& b);

}  // namespace isokern
ISOKERN_API_END
