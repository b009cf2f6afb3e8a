// Ever coarser grids, down to one point, and a V-cycle over them.
//
// Pairs of cells merge, and an odd one stays alone, so any size coarsens. All work is point by point, so it
// does not matter which rank does it: a level that is small, or would leave a rank without points, is held
// whole by every rank.
#pragma once

#include <deque>

#include "isokern/grid/field.hpp"

namespace isokern::grid {

class Hierarchy {
 public:
  /// `k` has its halo of 1 filled. `rho` is what each cycle reads.
  Hierarchy(const Grid& grid, const std::array<Edges, 3>& edges, const std::optional<Field>& k,
            const Array& rho);

  /// About the `x` with `-div(k grad x) = rho`, where the edges' values are 0.
  void cycle() const { cycle(0); }
  const Field& result() const { return levels_[0].x; }

 private:
  /// Along one axis, each new point takes one or two weighted points of a field.
  struct Taps {
    std::vector<Array> positions, weights;
  };
  using Resampling = std::vector<Taps>;

  struct Level {
    Field x, spare;
    Array rho, inverse_diagonal;
    std::optional<Field> k;
    std::array<std::vector<double>, 3> widths;  ///< Of all cells, in the finest spacing.
    std::array<std::array<Array, 2>, 3> links;  ///< To the neighbours below and above, before `k`.
    std::array<double, 3> relaxations{};
    /// To and from the next level. `coarse` shares that out as this one is.
    Resampling down, up;
    std::shared_ptr<const detail::GridPartition> coarse;
  };

  void add_links();
  void coarsen();
  Taps averaging(int axis, bool halves) const;
  Taps interpolating(int axis, bool halves) const;
  Array restricted(std::size_t level, const Field& values) const;
  void cycle(std::size_t level) const;

  Grid finest_;
  Field::Options options_;
  std::array<bool, 3> is_periodic_{};
  std::array<std::array<double, 2>, 3> beyond_{};  // How far past a wall the error is 0, in spacings.
  std::array<double, 3> spacings_{};               // Of the last level, but for odd cells.
  std::deque<Level> levels_;
};

}  // namespace isokern::grid
