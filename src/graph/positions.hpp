#pragma once

#include <optional>

#include "core/layout.hpp"

namespace isokern::detail {

/// `outer` picks items of an array by their number in C order, and `inner`, which has that array's shape,
/// says where each of them comes from. This is the layout that does both, if there is one.
std::optional<Layout> composed(const Layout& outer, const Layout& inner);

/// The items with that index along the last axis, without the axis.
Layout column_of(Layout layout, std::int64_t index);

/// Gives each item its number in C order among the axes whose bits are set.
Layout numbers_among(const Shape& shape, std::uint64_t axes);

}  // namespace isokern::detail
