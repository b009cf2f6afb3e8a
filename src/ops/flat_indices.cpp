// Indices that wrap or are clipped, and positions in C order.
#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/expression.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/rearranging.hpp"
#include "isokern/reductions.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

Array whole_indices(const char* name, const Array& indices) {
  if (!indices.dtype().is_integer() && indices.dtype() != bool_)
    throw TypeError(cat(name, ": indices must be integers, not ", indices.dtype().name()));
  return in_dtype_of(indices, int64);
}

Array kept_within(const Array& indices, std::int64_t extent, IndexMode mode) {
  return mode == IndexMode::wrap   ? indices % extent
         : mode == IndexMode::clip ? clip(indices, 0, extent - 1)
                                   : indices;
}

}  // namespace

Array take_with_mode(const Array& a, const Array& indices, std::optional<std::int64_t> axis, IndexMode mode) {
  if (!axis) return take_with_mode(a.ravel(), indices, 0, mode);
  const std::size_t d = checked_axis(*axis, a.ndim());
  if (mode == IndexMode::raise || a.shape()[d] == 0 ||
      !(indices.dtype().is_integer() || indices.dtype() == bool_))
    return take(a, indices, axis);
  const Array inside = kept_within(in_dtype_of(indices, int64), a.shape()[d], mode);
  if (a.ndim() == 1) return look_up(a, inside);
  Shape shape = a.shape();
  shape.erase(d);
  for (std::size_t k = 0; k < indices.ndim(); ++k) shape.insert(d + k, indices.shape()[k]);
  return look_up_along(a, lying_along(inside, d, a.ndim()), d).reshape(shape);
}

void put_along_axis(const Array& a, const Array& indices, const Argument& values, std::int64_t axis) {
  if (!indices.dtype().is_integer())
    throw IndexError(cat("put_along_axis: indices must be integers, not ", indices.dtype().name()));
  if (indices.ndim() != a.ndim()) {
    throw ValueError(cat("put_along_axis: shapes ", to_string(a.shape()), " and ", to_string(indices.shape()),
                         " differ in dimension"));
  }
  const std::size_t d = checked_axis(axis, a.ndim());
  const std::int64_t extent = a.shape()[d];
  read_back({all((indices >= -extent) & (indices < extent))}, [d, extent](std::span<const Scalar> fits) {
    if (!fits[0].as<bool>())
      throw IndexError(cat("put_along_axis: an index is out of bounds for axis ", d, " with size ", extent));
  });
  Layout others = Layout::contiguous(a.shape());
  others.shape[d] = 1;
  const Array wide = in_dtype_of(indices, int64);
  put(a,
      where(wide < 0, wide + extent, wide) * others.strides[d] + lazy_positions(a.device().context(), others),
      values);
}

std::vector<Array> unravel_index(const Array& indices, const Shape& shape) {
  Array rest = whole_indices("unravel_index", indices);
  require_all((rest >= 0) & (rest < checked_size(shape, 1)),
              cat("unravel_index: an index is out of bounds for shape ", to_string(shape)));
  std::vector<Array> each(shape.size());
  for (std::size_t d = shape.size(); d-- > 0; rest = floor_divide(rest, shape[d])) each[d] = rest % shape[d];
  return each;
}

Array ravel_multi_index(ListOf<Array> indices, const Shape& shape, ListOf<IndexMode> modes) {
  if (shape.empty() || indices.size() != shape.size() ||
      (modes.size() != 1 && modes.size() != shape.size())) {
    throw ValueError(cat("ravel_multi_index: there are ", indices.size(), " indices and ", modes.size(),
                         " modes for shape ", to_string(shape)));
  }
  checked_size(shape, 1);
  std::optional<Array> position, fits;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    const IndexMode mode = modes[modes.size() == 1 ? 0 : d];
    const Array index = kept_within(whole_indices("ravel_multi_index", indices[d]), shape[d], mode);
    position = position ? *position * shape[d] + index : index.astype(int64);
    if (mode != IndexMode::raise && shape[d] > 0) continue;
    const Array inside = (index >= 0) & (index < shape[d]);
    fits = fits ? *fits & inside : inside;
  }
  if (fits)
    require_all(*fits, cat("ravel_multi_index: an index is out of bounds for shape ", to_string(shape)));
  return *position;
}

}  // namespace isokern
