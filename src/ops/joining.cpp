#include "core/layout.hpp"
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"
#include "ops/axes.hpp"

namespace isokern {

Array concatenate(ListOf<Array> arrays, std::int64_t axis) {
  if (arrays.empty()) throw ValueError("concatenate: there are no arrays");
  if (arrays[0].ndim() == 0) throw ValueError("concatenate: 0-d arrays cannot be joined; use stack");
  const std::size_t d = checked_axis(axis, arrays[0].ndim());
  Shape shape = arrays[0].shape();
  shape[d] = 0;
  DType dtype = arrays[0].dtype();
  std::vector<Array> parts;
  for (const Array& array : arrays) {
    Shape others = array.shape();
    if (others.size() == shape.size()) others[d] = shape[d];
    if (others != shape) {
      throw ValueError(cat("concatenate: shapes ", to_string(arrays[0].shape()), " and ",
                           to_string(array.shape()), " differ off axis ", axis));
    }
    shape[d] += array.shape()[d];
    dtype = promote_types(dtype, array.dtype());
    detail::check_device("concatenate", arrays[0].device().context(), array);
    if (array.size() > 0) parts.push_back(array);
  }
  if (dtype.is_number() && !parts.empty() && parts.size() <= detail::most_joined)
    return parts.size() == 1 ? parts[0].astype(dtype) : detail::lazy_join(parts, d, dtype, shape);
  // A loop's history runs round by round, which frees each round's state.
  std::erase_if(parts,
                [](const Array& part) { return detail::handle_of(part).storage->size != part.size(); });
  if (checked_size(shape, dtype.size()) < 1 << 20) eval(parts);
  Array result = empty(shape, dtype, arrays[0].device());
  std::int64_t start = 0;
  for (const Array& array : arrays) {
    slice_axis(result, axis, {start, start + array.shape()[d]}).assign(array);
    start += array.shape()[d];
  }
  return result;
}

Array stack(ListOf<Array> arrays, std::int64_t axis) {
  if (arrays.empty()) throw ValueError("stack: there are no arrays");
  std::vector<Array> layers;
  for (const Array& array : arrays) {
    if (array.shape() != arrays[0].shape()) {
      throw ValueError(
          cat("stack: shapes ", to_string(arrays[0].shape()), " and ", to_string(array.shape()), " differ"));
    }
    layers.push_back(expand_dims(array, axis));
  }
  return concatenate(layers, axis);
}

Array hstack(ListOf<Array> arrays) {
  std::vector<Array> parts;
  for (const Array& array : arrays) parts.push_back(detail::with_rank(array, 1));
  return concatenate(parts, !parts.empty() && parts[0].ndim() > 1);
}

Array vstack(ListOf<Array> arrays) {
  std::vector<Array> parts;
  for (const Array& array : arrays) parts.push_back(detail::with_rank(array, 2));
  return concatenate(parts);
}

Array roll(const Array& a, std::int64_t shift, std::optional<std::int64_t> axis) {
  if (!axis) return roll(a.ravel(), shift, 0).reshape(a.shape());
  const std::size_t d = checked_axis(*axis, a.ndim());
  const std::int64_t extent = std::max<std::int64_t>(1, a.shape()[d]);
  const std::int64_t cut = (extent - shift % extent) % extent;
  const bool stays_lazy = a.size() > 0 && a.dtype().is_number();
  if (stays_lazy && cut == 0) return a.astype(a.dtype());
  const Array parts[] = {slice_axis(a, *axis, {cut}), slice_axis(a, *axis, {0, cut})};
  return stays_lazy ? detail::lazy_join(parts, d, a.dtype(), a.shape()) : concatenate(parts, *axis);
}

Array diff(const Array& a, std::int64_t axis) {
  const Array later = slice_axis(a, axis, {1}), earlier = slice_axis(a, axis, {0, -1});
  return a.dtype() == bool_ ? later != earlier : later - earlier;
}

}  // namespace isokern
