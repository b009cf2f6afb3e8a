// Gives an expression over fields a halo, by building it anew over their halos.
#pragma once

#include "isokern/grid/field.hpp"

namespace isokern::grid {

/// The grid that an array is known to lie on. Else TypeError.
Grid grid_under(const Array& values);

/// With its components along a new first axis.
Array stacked(const std::array<Array, 3>& gradient);

/// A lazy array with `halo` more points on each side. A field whose own halo is too narrow is copied to a
/// wider one. Any other array wraps where the fields do, and is mirrored at their walls. Collective.
Array extended(const Grid& grid, const Array& values, const Triple& halo);

}  // namespace isokern::grid
