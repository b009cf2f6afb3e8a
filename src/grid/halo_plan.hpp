// Which points an exchange moves. A rank first fills its walls, then the axes that wrap within it. Then it
// sends to all its neighbours at once, those filled parts included, which makes the corners right.
#pragma once

#include "grid/shipment.hpp"
#include "isokern/grid/field.hpp"

namespace isokern::grid {

struct HaloPlan {
  /// It is kept with the grid.
  static const std::shared_ptr<const HaloPlan>& of(const Field& field);

  struct Wrap {
    Box halo, rim;
  };
  std::vector<Wrap> wraps;
  /// In points of one component.
  std::vector<Consignment> sends, receives;
  /// The faces across the last axis come first: so many receives, of so many points.
  std::size_t early_receives = 0, early_points = 0;
  /// Positions within a component: of the wraps, and of the points in the messages.
  Array wrap_to, wrap_from, rims, halos;
  /// How deep the points lie that need messages.
  Triple margin{};
};

}  // namespace isokern::grid
