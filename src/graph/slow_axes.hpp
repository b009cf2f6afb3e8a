// The views that slow a reduction, a scan or a scatter, which must take their items in order.
#pragma once

#include "graph/storage.hpp"

namespace isokern::detail {

inline constexpr std::int64_t fewest_slow_items = 1 << 16;

/// The axes of a large result along which an operand is slow to take in C order, or none. It is so if it is
/// transposed, and on a CPU if it comes a few items at a time, as one repeated row does. Maps have ways
/// around both.
primitives::AxisMask slow_axes(const runtime::Context& context, const Shape& result, const Layout& operand);
/// Whether a pass `along` some axes is a long one that covers those.
bool meets_slow_axes(const Shape& shape, primitives::AxisMask along, primitives::AxisMask slow);

}  // namespace isokern::detail
