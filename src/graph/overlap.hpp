// Running a map while items that it reads are on their way.
#pragma once

#include <functional>

#include "primitives/operand.hpp"

namespace isokern::detail {

/// Calls `launch` for the `middle` of `shape`, then for the slabs at the ends of its rows, then for the other
/// slabs. `wait(last_axis_only)` comes before each kind.
void map_around(const Shape& shape, const Box& middle, primitives::Operands operands,
                const std::function<void(primitives::Operands, const Shape&)>& launch,
                const std::function<void(bool)>& wait);

}  // namespace isokern::detail
