#include "core/layout.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scan.hpp"
#include "isokern/selection.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
#include "ops/axes.hpp"
#include "ops/deposit.hpp"

namespace isokern {
namespace {

// The indices that sort the rows of a matrix, with the first column deciding first. Complex numbers go by
// their parts, after NumPy's ranking of those with NaNs.
Array order_of_rows(const Array& rows) {
  std::vector<Array> keys;
  for (const Array& column : unstack(rows, 1)) {
    if (!rows.dtype().is_complex()) {
      keys.push_back(column);
      continue;
    }
    const Array real = column.real(), imag = column.imag();
    keys.insert(keys.end(), {isnan(real).astype(uint8) * 2 + isnan(imag), real, imag});
  }
  if (keys.empty()) return arange(rows.shape()[0], int64, rows.device());
  Array order = argsort(keys.back());
  for (std::size_t k = keys.size() - 1; k-- > 0;) order = sort_by_key(keys[k][order], {order}).values[0];
  return order;
}

}  // namespace

Array unique(const Array& a) { return unique_all(a, {false, false, false}).values; }

UniqueItems unique_all(const Array& a, const UniqueOptions& options) {
  const std::int64_t axis = options.axis ? std::int64_t(checked_axis(*options.axis, a.ndim())) : 0;
  Array items = options.axis ? moveaxis(a, axis, 0) : a.ravel(), order;
  const std::int64_t count = items.shape()[0];
  if (items.ndim() > 1 || a.dtype().is_complex()) {
    order = order_of_rows(items.reshape({count, count ? a.size() / count : 0}));
    items = items[order];
  } else if (options.indices || options.inverse_indices) {
    const SortedWithIndices sorted = sort_with_indices(items);
    items = sorted.values, order = sorted.indices;
  } else {
    items = sort(items);
    if (options.equal_nan && !options.counts) return {unique_consecutive(items)};
  }
  const Array earlier = items[Slice{0, -1}];
  Array differs = items[Slice{1}] != earlier;
  if (items.ndim() > 1) {
    differs = any(differs, detail::axis_range(1, std::int64_t(a.ndim())));
  } else if (options.equal_nan && a.dtype().element().is_real()) {
    differs = differs & !isnan(earlier);
  }
  const Array is_first = concatenate({ones({std::min<std::int64_t>(count, 1)}, bool_, a.device()), differs});
  const Array firsts = flatnonzero(is_first);
  UniqueItems result{moveaxis(items[firsts], 0, axis)};
  if (options.indices) result.indices = order[firsts];
  if (options.inverse_indices) {
    const Array inverse = empty({count}, int64, a.device());
    detail::store_items(inverse, order, cumsum(is_first) - 1);  // Each place comes once.
    result.inverse_indices = options.axis ? inverse : inverse.reshape(a.shape());
  }
  if (options.counts) result.counts = diff(concatenate({firsts, full({1}, count, int64, a.device())}));
  return result;
}

}  // namespace isokern
