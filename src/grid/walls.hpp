// The halo at edges that are not periodic.
#pragma once

#include "isokern/grid/field.hpp"

namespace isokern::grid {

/// Only the ranks at a face fill it, so an edge that the items cannot follow must be refused before.
void check_edges(const Grid& grid, const Field::Options& options, int axis);

/// Whether this rank's halo on a side, -1 or 1, lies beyond a wall.
bool is_at_wall(const Field& field, int axis, int side);

/// Axis after axis, each one's mirror images including what the earlier ones filled.
void fill_walls(const Field& field);

bool has_edge_in_time(const Field& field);

}  // namespace isokern::grid
