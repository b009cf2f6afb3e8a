#include "ops/composing.hpp"
#include "graph/capture.hpp"
#include "graph/expression.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"

namespace isokern::detail {

Array in_dtype_of(const Array& a, DType dtype) { return a.dtype() == dtype ? a : a.astype(dtype); }

Array as_inexact(const Array& a) { return a.dtype().element().is_real() ? a : a.astype(float64); }

Array constant_array(const Argument& value, const Shape& shape, DType dtype, Device device) {
  return broadcast_to(value.array() ? in_dtype_of(*value.array(), dtype)
                                    : lazy_number(device.context(), value.scalar()->to(dtype)),
                      shape);
}

Shape with_extent(Shape shape, std::size_t axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

Array lying_along(const Array& vector, std::size_t axis, std::size_t rank) {
  return vector.reshape(with_extent(Shape(rank, 1), axis, vector.size()));
}

Array moved_positions(const Array& offsets, const Layout& layout) {
  const Argument first = offsets, second = lazy_positions(offsets.device().context(), layout);
  return lazy_operation(operation("position_sum"), {{&first, &second}}, {{int64, int64}}, int64);
}

Array look_up(const Array& vector, const Array& indices) {
  const Layout& layout = handle_of(vector).layout;
  return lazy_gather(vector, layout.strides[0] == 1 && layout.offset == 0
                                 ? indices
                                 : indices * layout.strides[0] + layout.offset);
}

Array look_up_along(const Array& a, const Array& indices, std::size_t axis) {
  if (a.ndim() == 1) return look_up(a, indices);
  Layout others = handle_of(a).layout;
  others.shape[axis] = 1;
  return lazy_gather(a, moved_positions(indices * a.strides()[axis], others));
}

void require_all(const Array& condition, std::string message) {
  if (condition.size() == 0) return;
  read_back({all(condition)}, [message = std::move(message)](std::span<const Scalar> holds) {
    if (!holds[0].as<bool>()) throw ValueError(message);
  });
}

}  // namespace isokern::detail
