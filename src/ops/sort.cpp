#include "isokern/sort.hpp"

#include "core/text.hpp"
#include "graph/sorted_rows.hpp"

namespace isokern {

using namespace detail;
using runtime::View;

Array sort(const Array& a, std::optional<std::int64_t> axis, bool descending) {
  SortedRows rows("sort", a, axis);
  View keys = primitives::sort({.keys = rows.take(a), .descending = descending}).keys;
  return rows.restore(std::move(keys));
}

Array argsort(const Array& a, std::optional<std::int64_t> axis, bool descending) {
  SortedRows rows("argsort", a, axis);
  View indices =
      primitives::sort({.keys = rows.take(a), .numbers = true, .descending = descending, .wants_keys = false})
          .values;
  return rows.restore_indices(std::move(indices));
}

SortedWithIndices sort_with_indices(const Array& a, std::optional<std::int64_t> axis, bool descending) {
  SortedRows rows("sort_with_indices", a, axis);
  primitives::SortResult result =
      primitives::sort({.keys = rows.take(a), .numbers = true, .descending = descending});
  return {rows.restore(std::move(result.keys)), rows.restore_indices(std::move(result.values))};
}

SortedByKey sort_by_key(const Array& keys, ListOf<Array> values, std::optional<std::int64_t> axis,
                        bool descending) {
  SortedRows rows("sort_by_key", keys, axis);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (values[k].shape() != keys.shape()) {
      throw ValueError(cat("sort_by_key: the keys have shape ", to_string(keys.shape()), ", but values[", k,
                           "] has ", to_string(values[k].shape())));
    }
    if (values[k].device() != keys.device()) {
      throw ValueError(cat("sort_by_key: the arrays are on different devices, ", keys.device().name(),
                           " and ", values[k].device().name(), "; move one with to_device"));
    }
  }
  return sort_along(rows, {.keys = rows.take(keys), .descending = descending}, values);
}

}  // namespace isokern
