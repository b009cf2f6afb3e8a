// Each test checks every layout of the job's ranks against one answer computed for the whole grid.
#pragma once

#include "isokern/grid.hpp"
#include "support/devices.hpp"
#include "support/reference.hpp"

namespace grid = isokern::grid;

namespace support {

inline std::vector<grid::Grid> layouts(const grid::Triple& shape,
                                       std::optional<std::array<double, 3>> box = {}) {
  const std::int64_t size = grid::Communicator::world().size();
  std::vector<grid::Grid> grids;
  for (std::int64_t x = 1; x <= size; ++x) {
    for (std::int64_t y = 1; x * y <= size; ++y) {
      const grid::Triple ranks = {x, y, size / (x * y)};
      if (size % (x * y) == 0 && x <= shape[0] && y <= shape[1] && ranks[2] <= shape[2])
        grids.emplace_back(shape, grid::Grid::Options{ranks, box});
    }
  }
  return grids;
}

inline std::string label_of(const grid::Grid& grid) {
  return ik::to_string(ik::Shape{grid.ranks()[0], grid.ranks()[1], grid.ranks()[2]});
}

/// This rank's part of items that cover the whole grid.
template <class T>
ik::Array spread(const grid::Grid& grid, const std::vector<T>& whole, ik::Shape components = {}) {
  components.append(grid.shape().data(), 3);
  return grid.local_part(ik::asarray(whole, "cpu").reshape(components));
}

template <class T>
std::vector<T> own_items(const grid::Grid& grid, const std::vector<T>& whole,
                         const ik::Shape& components = {}) {
  return spread(grid, whole, components).template to_vector<T>();
}

inline double largest(const grid::Grid& grid, const ik::Array& values) {
  return ik::max(grid.reduce(grid::Reduce::max, ik::abs(values))).item<double>();
}

}  // namespace support
