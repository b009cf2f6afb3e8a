#include "grid/partition.hpp"

#include "core/text.hpp"
#include "graph/storage.hpp"

namespace isokern::grid {

Box Partition::box_of(int rank) const {
  const Triple place = place_of(rank);
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.low.push_back(start(axis, place[axis]));
    box.high.push_back(start(axis, place[axis] + 1));
  }
  return box;
}

Shape joined(Shape components, const Shape& points) {
  components.append(points.data(), points.size());
  return components;
}

Shape components_of(const Shape& shape) {
  return {shape.begin(), shape.end() - std::min<std::size_t>(3, shape.size())};
}

Shape checked_shape(std::string_view operation, const Array& values, const Shape& points) {
  const Shape& given = values.shape();
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, given.size()); ++back) {
    const std::int64_t extent = given[given.size() - back];
    if (extent == 1 || extent == points[3 - back]) continue;
    throw ValueError(cat(operation, ": the last three axes must be this rank's ", to_string(points),
                         ", but the array has shape ", to_string(given)));
  }
  return joined(components_of(given), points);
}

Array part_of(const Array& array, const Box& box) {
  return detail::view_of(array, array.dtype(), detail::handle_of(array).layout.narrowed(box));
}

void for_each_run(const Shape& shape, const Box& box,
                  const std::function<void(std::int64_t, std::int64_t)>& visit) {
  const Layout part = Layout::contiguous(shape).narrowed(box);
  if (part.size() == 0) return;
  std::size_t outer = shape.size() - 1;
  while (outer > 0 && part.shape[outer] == shape[outer]) --outer;
  const std::int64_t count = part.shape[outer] * part.strides[outer];
  for (std::int64_t run = 0; run < part.size() / count; ++run) {
    std::int64_t offset = part.offset, rest = run;
    for (std::size_t axis = outer; axis-- > 0; rest /= part.shape[axis])
      offset += rest % part.shape[axis] * part.strides[axis];
    visit(offset, count);
  }
}

}  // namespace isokern::grid
