// What is known of an array's values without a look at them. An index that is known to fit needs no check.
#pragma once

#include "graph/storage.hpp"

namespace isokern::detail {

/// All items but NaNs lie within it.
struct Bounds {
  double low, high;

  bool are_within(std::int64_t first, std::int64_t last) const {
    return low >= double(first) && high <= double(last);
  }
};

/// From the dtype and from the operations that make it, such as `%` and `clip`. If it `remembers`, also from
/// what `note_bounds` was told of arrays that have not changed since.
Bounds bounds_of(const Array& array, bool remembers);

/// Does nothing for a lazy array, or for one that could change unnoticed.
void note_bounds(const Array& array, Bounds bounds);

/// Notes what its recipe says, before the buffer takes that one's place. Needs the graph's lock.
void keep_bounds(Storage& storage, runtime::Buffer& buffer);

}  // namespace isokern::detail
