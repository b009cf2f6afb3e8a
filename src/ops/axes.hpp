// Lists of axes, for the functions that are composed of others.
#pragma once

#include "isokern/array.hpp"

namespace isokern::detail {

/// The axes from `first` up to, but without, `last`.
Shape axis_range(std::int64_t first, std::int64_t last);
/// Counted from the start. Throws for one that is out of range or repeated.
Shape checked_axes(const Shape& axes, std::size_t rank);
/// A view with these axes last, or first, in the order given.
Array with_axes_last(const Array& a, const Shape& axes);
Array with_axes_first(const Array& a, const Shape& axes);
/// A view with leading axes of extent 1, until it has `rank`.
Array with_rank(Array a, std::size_t rank);

}  // namespace isokern::detail
