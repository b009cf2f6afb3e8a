// Choosing items by a condition. Results are new, one-dimensional, and keep the items' C order. These
// functions wait for the device, since the result's length depends on the values.
#pragma once

#include <vector>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// The items where `condition`, which broadcasts to the shape of `a`, is not zero.
Array copy_if(const Array& a, const Array& condition);

struct Partition {
  Array selected, rejected;
};
Partition partition(const Array& a, const Array& condition);

/// For each axis, the int64 indices of the items that are not zero.
std::vector<Array> nonzero(const Array& a);

/// The positions in C order of those items, and a row of indices for each.
Array flatnonzero(const Array& a);
Array argwhere(const Array& a);

/// The distinct values, sorted. All NaNs count as one, as in NumPy.
Array unique(const Array& a);

struct UniqueOptions {
  bool indices = true, inverse_indices = true, counts = true;  ///< Which to work out.
  std::optional<std::int64_t> axis{};                          ///< Compares whole slices along it.
  bool equal_nan = true;
};
struct UniqueItems {
  Array values;
  Array indices;          ///< Where each first occurs.
  Array inverse_indices;  ///< Which of them each item is.
  Array counts;
};
UniqueItems unique_all(const Array& a, const UniqueOptions& options = {});

/// The first of each run of equal neighbours. All NaNs count as equal.
Array unique_consecutive(const Array& a);

}  // namespace isokern
ISOKERN_API_END
