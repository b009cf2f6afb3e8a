#include "graph/sorted_rows.hpp"

#include "core/text.hpp"
#include "graph/bounds.hpp"
#include "graph/evaluate.hpp"
#include "isokern/views.hpp"
#include "primitives/map/map.hpp"

namespace isokern::detail {

void check_key_dtype(std::string_view name, DType dtype) {
  if (!dtype.is_number() || dtype.is_complex())
    throw TypeError(cat(name, ": keys must be bools, integers or reals, not ", dtype.name()));
}

SortedRows::SortedRows(std::string_view name, const Array& keys, std::optional<std::int64_t> axis)
    : flat_(!axis) {
  check_key_dtype(name, keys.dtype());
  if (axis) axis_ = std::int64_t(checked_axis(*axis, keys.ndim()));
}

Array SortedRows::arranged(const Array& a) const { return flat_ ? a.ravel() : moveaxis(a, axis_, -1); }

runtime::View SortedRows::take(const Array& a) {
  const Array moved = flat_ ? a : arranged(a);
  runtime::View view = readable(moved);
  exports_.add(*handle_of(moved).storage);
  view = primitives::contiguous(view);
  if (flat_) view.layout = Layout::contiguous({a.size()}, view.layout.offset);
  return view;
}

Array SortedRows::restore(const Array& a) const {
  return flat_ ? a : eval(ascontiguousarray(moveaxis(a, -1, axis_)));
}

Array SortedRows::restore_indices(runtime::View view) const {
  const Array indices = array_of(std::move(view));
  Array restored = restore(indices.dtype() == int64 ? indices : eval(indices.astype(int64)));
  if (indices.size() > 0) note_bounds(restored, {0, double(indices.shape().back() - 1)});
  return restored;
}

// One array of plain words travels with the keys. Others are gathered afterwards, by indices that did.
SortedByKey sort_along(SortedRows& rows, primitives::SortJob job, ListOf<Array> values) {
  const bool travels =
      values.size() == 1 && values[0].dtype().size() <= 8 && std::has_single_bit(values[0].dtype().size());
  const bool wants_keys = job.wants_keys;
  if (travels) job.values = rows.take(values[0]);
  job.numbers = !travels && !values.empty();
  primitives::SortResult result = primitives::sort(std::move(job));
  SortedByKey sorted;
  if (wants_keys) sorted.keys = rows.restore(std::move(result.keys));
  result.keys = {};
  if (travels) {
    sorted.values.push_back(rows.restore(std::move(result.values)));
  } else if (!values.empty()) {
    const Array indices = array_of(std::move(result.values));
    for (const Array& array : values)
      sorted.values.push_back(rows.restore(eval(take_along_axis(rows.arranged(array), indices, -1))));
  }
  return sorted;
}

}  // namespace isokern::detail
