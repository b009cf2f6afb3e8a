#include "grid/partition.hpp"

#include "core/text.hpp"
#include "graph/storage.hpp"

namespace isokern::detail {

GridPartition::GridPartition(int ndim, const Triple& shape, const Triple& ranks)
    : ndim(ndim), shape(shape), ranks(ranks) {
  for (int axis = 0; axis < 3; ++axis) {
    for (std::int64_t place = 0; place <= ranks[axis]; ++place)
      cuts[axis].push_back(place * (shape[axis] / ranks[axis]) + std::min(place, shape[axis] % ranks[axis]));
  }
}

std::int64_t GridPartition::least_share(int axis) const {
  std::int64_t least = shape[axis];
  for (std::int64_t place = 0; place < ranks[axis]; ++place)
    least = std::min(least, start(axis, place + 1) - start(axis, place));
  return least;
}

Box GridPartition::box_of(int rank) const {
  const Triple place = place_of(rank);
  Box box;
  for (int axis = 0; axis < ndim; ++axis) {
    box.low.push_back(start(axis, place[axis]));
    box.high.push_back(start(axis, place[axis] + 1));
  }
  return box;
}

grid::Grid GridPartition::grid_like(const grid::Grid& like, const grid::Communicator& communicator) const {
  grid::Grid grid = like;
  grid.communicator_ = communicator;
  grid.loopback_ = false;
  grid.share_out(*this);
  return grid;
}

}  // namespace isokern::detail

namespace isokern::grid {

Triple as_triple(const Shape& shape, std::int64_t beyond) {
  Triple triple = {beyond, beyond, beyond};
  std::ranges::copy(shape, triple.begin());
  return triple;
}

Shape joined(Shape components, const Shape& points) {
  components.append(points.data(), points.size());
  return components;
}

Shape components_of(const Shape& shape, std::size_t ndim) {
  return {shape.begin(), shape.end() - std::min(ndim, shape.size())};
}

std::string last_axes(std::size_t ndim) {
  return ndim == 1 ? "the last axis" : ndim == 2 ? "the last two axes" : "the last three axes";
}

Array along_axis(const Grid& grid, int axis, const Array& vector) {
  Shape shape(grid.ndim(), 1);
  shape[axis] = vector.size();
  return vector.reshape(shape);
}

bool broadcasts_to(const Shape& given, const Shape& points) {
  for (std::size_t back = 1; back <= std::min(points.size(), given.size()); ++back) {
    const std::int64_t extent = given[given.size() - back];
    if (extent != 1 && extent != points[points.size() - back]) return false;
  }
  return true;
}

Shape checked_shape(std::string_view operation, const Array& values, const Shape& points) {
  if (!broadcasts_to(values.shape(), points)) {
    throw ValueError(cat(operation, ": ", last_axes(points.size()), " must be this rank's ",
                         to_string(points), ", but the array has shape ", to_string(values.shape())));
  }
  return joined(components_of(values.shape(), points.size()), points);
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
