// Which rank holds which indices.
#pragma once

#include <functional>

#include "core/layout.hpp"
#include "isokern/grid/grid.hpp"

namespace isokern::grid {

/// Ranks are numbered in C order. Along an axis, the first ones take one index more if they must.
struct Partition {
  Triple shape, ranks;

  static Partition of(const Grid& grid) { return {grid.shape(), grid.ranks()}; }
  Triple place_of(int rank) const {
    return {rank / (ranks[1] * ranks[2]), rank / ranks[2] % ranks[1], rank % ranks[2]};
  }
  int rank_at(const Triple& place) const {
    return int((place[0] * ranks[1] + place[1]) * ranks[2] + place[2]);
  }
  /// The first index at a place along an axis.
  std::int64_t start(int axis, std::int64_t place) const {
    return place * (shape[axis] / ranks[axis]) + std::min(place, shape[axis] % ranks[axis]);
  }
  Box box_of(int rank) const;
  friend bool operator==(const Partition&, const Partition&) = default;
};

inline Shape as_shape(const Triple& triple) { return {triple[0], triple[1], triple[2]}; }
inline Triple as_triple(const Shape& shape) { return {shape[0], shape[1], shape[2]}; }
inline std::string text_of(const Triple& triple) { return to_string(as_shape(triple)); }
/// `components`, then `points`.
Shape joined(Shape components, const Shape& points);
/// All but the last three axes.
Shape components_of(const Shape& shape);

/// 0, 1 or 2, or AxisError.
inline int grid_axis(int axis) { return int(checked_axis(axis, 3)); }
/// The shape that `values` broadcast to: any components, then `points`. Else ValueError.
Shape checked_shape(std::string_view operation, const Array& values, const Shape& points);
/// A view of a box of the last three axes.
Array part_of(const Array& array, const Box& box);

/// Calls `visit(offset, count)` for each run of consecutive items that a box has in a C-order array.
void for_each_run(const Shape& shape, const Box& box,
                  const std::function<void(std::int64_t, std::int64_t)>& visit);

}  // namespace isokern::grid
