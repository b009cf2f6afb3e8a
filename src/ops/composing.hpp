// Lazy pieces for the functions that are composed of others.
#pragma once

#include "isokern/array.hpp"

namespace isokern::detail {

/// The array itself if it has that dtype.
Array in_dtype_of(const Array& a, DType dtype);
/// Bools and integers become float64, as they do in a mean.
Array as_inexact(const Array& a);
/// A value that broadcasts to the shape, converted. It takes no memory.
Array constant_array(const Argument& value, const Shape& shape, DType dtype, Device device);

Shape with_extent(Shape shape, std::size_t axis, std::int64_t extent);
/// A view of a vector that lies along one of `rank` axes.
Array lying_along(const Array& vector, std::size_t axis, std::size_t rank);

/// `offsets` and the layout's positions, added. Both are int64.
Array moved_positions(const Array& offsets, const Layout& layout);

/// `vector[indices]` and `take_along_axis`, for int64 indices that are known to lie in [0, extent). Nothing
/// is checked, so they do not wait.
Array look_up(const Array& vector, const Array& indices);
Array look_up_along(const Array& a, const Array& indices, std::size_t axis);

/// Throws ValueError unless every item holds. It waits for the device, and so does each replay.
void require_all(const Array& condition, std::string message);

}  // namespace isokern::detail
