// Splits, turns, windows and stacks.
#include "isokern/rearranging.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "ops/axes.hpp"

namespace isokern {

using namespace detail;

std::vector<Array> split_at(const Array& a, const Shape& indices, std::int64_t axis) {
  std::vector<Array> parts;
  std::int64_t start = 0;
  for (const std::int64_t end : indices)
    parts.push_back(slice_axis(a, axis, {std::exchange(start, end), end}));
  parts.push_back(slice_axis(a, axis, {start}));
  return parts;
}

std::vector<Array> array_split(const Array& a, std::int64_t sections, std::int64_t axis) {
  if (sections < 1) throw ValueError(cat("an array cannot be split into ", sections, " parts"));
  const std::int64_t extent = a.shape()[checked_axis(axis, a.ndim())];
  Shape indices;
  for (std::int64_t k = 1; k < sections; ++k)
    indices.push_back(k * (extent / sections) + std::min(k, extent % sections));
  return split_at(a, indices, axis);
}

std::vector<Array> split(const Array& a, std::int64_t sections, std::int64_t axis) {
  const std::int64_t extent = a.shape()[checked_axis(axis, a.ndim())];
  if (sections > 0 && extent % sections != 0)
    throw ValueError(
        cat("split: ", extent, " items do not make ", sections, " equal parts; see array_split"));
  return array_split(a, sections, axis);
}

Array atleast_1d(const Array& a) { return with_rank(a, 1); }
Array atleast_2d(const Array& a) { return with_rank(a, 2); }
Array atleast_3d(const Array& a) { return a.ndim() >= 3 ? a : expand_dims(with_rank(a, 2), -1); }

Array rot90(const Array& a, std::int64_t k, std::int64_t axis1, std::int64_t axis2) {
  const Shape axes = checked_axes({axis1, axis2}, a.ndim());
  if (k % 2 == 0) return k % 4 == 0 ? a : flip(a, axes);
  return swapaxes(flip(a, Shape{(k & 3) == 1 ? axis2 : axis1}), axis1, axis2);
}

Array sliding_window_view(const Array& a, const Shape& window, const std::optional<Shape>& axes) {
  const Shape listed = axes.value_or(axis_range(0, std::int64_t(a.ndim())));
  if (listed.size() != window.size())
    throw ValueError(
        cat("sliding_window_view: the window ", to_string(window), " is for axes ", to_string(listed)));
  Shape shape = a.shape(), strides = a.strides();
  for (std::size_t k = 0; k < window.size(); ++k) {
    const std::size_t d = checked_axis(listed[k], a.ndim());
    if (window[k] < 0 || window[k] > shape[d]) {
      throw ValueError(cat("sliding_window_view: the window ", to_string(window), " does not fit in shape ",
                           to_string(a.shape())));
    }
    shape[d] -= window[k] - 1;
    shape.push_back(window[k]);
    strides.push_back(a.strides()[d]);
  }
  return as_strided(a, shape, strides);
}

Array dstack(ListOf<Array> arrays) {
  std::vector<Array> parts;
  for (const Array& array : arrays) parts.push_back(atleast_3d(array));
  return concatenate(parts, 2);
}

Array column_stack(ListOf<Array> arrays) {
  std::vector<Array> parts;
  for (const Array& array : arrays)
    parts.push_back(array.ndim() < 2 ? array.reshape({array.size(), 1}) : array);
  return concatenate(parts, 1);
}

Array append(const Array& a, const Array& values, std::optional<std::int64_t> axis) {
  return axis ? concatenate({a, values}, *axis) : concatenate({a.ravel(), values.ravel()});
}

}  // namespace isokern
