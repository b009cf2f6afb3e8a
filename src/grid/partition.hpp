// Which rank holds which indices.
#pragma once

#include <functional>
#include <mutex>

#include "core/layout.hpp"
#include "isokern/grid/grid.hpp"

namespace isokern::grid {
struct HaloPlan;
}

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// Ranks are numbered in C order. Those beyond the layout hold nothing.
struct GridPartition {
  using Triple = grid::Triple;

  /// Along an axis, the first ranks take one index more if they must.
  GridPartition(int ndim, const Triple& shape, const Triple& ranks);

  Triple place_of(int rank) const {
    return {rank / (ranks[1] * ranks[2]), rank / ranks[2] % ranks[1], rank % ranks[2]};
  }
  int rank_at(const Triple& place) const {
    return int((place[0] * ranks[1] + place[1]) * ranks[2] + place[2]);
  }
  /// The first index at a place along an axis.
  std::int64_t start(int axis, std::int64_t place) const { return cuts[axis][std::min(place, ranks[axis])]; }
  std::int64_t least_share(int axis) const;
  Box box_of(int rank) const;
  Shape points() const { return {shape.data(), shape.data() + ndim}; }
  /// A grid that is shared out so, with the box and the device of `like`.
  grid::Grid grid_like(const grid::Grid& like, const grid::Communicator& communicator) const;
  bool operator==(const GridPartition& other) const { return ndim == other.ndim && cuts == other.cuts; }

  int ndim;
  Triple shape, ranks;
  std::array<std::vector<std::int64_t>, 3> cuts;

  /// For the fields of the grid that it belongs to.
  struct Plans {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<const grid::HaloPlan>> known;
  };
  std::shared_ptr<Plans> plans;
};

}  // namespace isokern::detail
ISOKERN_INTERNAL_END

namespace isokern::grid {

using Partition = detail::GridPartition;

/// The entries for the axes that the grid has.
inline Shape on_axes(const Grid& grid, const Triple& triple) {
  return {triple.data(), triple.data() + grid.ndim()};
}
inline Shape local_points(const Grid& grid) { return on_axes(grid, grid.local_shape()); }
inline std::string text_of(const Grid& grid, const Triple& triple) {
  return to_string(on_axes(grid, triple));
}
Triple as_triple(const Shape& shape, std::int64_t beyond);
/// `components`, then `points`.
Shape joined(Shape components, const Shape& points);
/// All but the last `ndim` axes.
Shape components_of(const Shape& shape, std::size_t ndim);
/// "the last three axes"
std::string last_axes(std::size_t ndim);

/// From 0 on, or AxisError.
inline int grid_axis(const Grid& grid, int axis) { return int(checked_axis(axis, grid.ndim())); }
/// A vector as an array that broadcasts along the grid's other axes.
Array along_axis(const Grid& grid, int axis, const Array& vector);
bool broadcasts_to(const Shape& given, const Shape& points);
/// The shape that `values` broadcast to: any components, then `points`. Else ValueError.
Shape checked_shape(std::string_view operation, const Array& values, const Shape& points);
/// A view of a box of the last axes.
Array part_of(const Array& array, const Box& box);

/// Calls `visit(offset, count)` for each run of consecutive items that a box has in a C-order array.
void for_each_run(const Shape& shape, const Box& box,
                  const std::function<void(std::int64_t, std::int64_t)>& visit);

}  // namespace isokern::grid
