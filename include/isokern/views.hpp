// Rearranging arrays, with NumPy's names and results.
#pragma once

#include <utility>

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Views. A broadcast one cannot be written to.
Array broadcast_to(const Array& a, const Shape& shape);
Array expand_dims(const Array& a, std::int64_t axis);
/// With no axes, drops all of extent 1.
Array squeeze(const Array& a, const std::optional<Shape>& axes = {});
Array swapaxes(const Array& a, std::int64_t first, std::int64_t second);
Array moveaxis(const Array& a, std::int64_t from, std::int64_t to);
/// The last two axes swapped.
Array matrix_transpose(const Array& a);
/// One for each index along the axis.
std::vector<Array> unstack(const Array& a, std::int64_t axis = 0);
std::vector<Array> broadcast_arrays(ListOf<Array> arrays);
/// With no axes, reverses all.
Array flip(const Array& a, const std::optional<Shape>& axes = {});
/// The diagonal `offset` above the main one, as the last axis.
Array diagonal(const Array& a, std::int64_t offset = 0, std::int64_t axis1 = 0, std::int64_t axis2 = 1);
/// `slice` along one axis.
Array slice_axis(const Array& a, std::int64_t axis, const Slice& slice);
/// Any view of the memory under `a`. Strides and the offset from `a`'s first item count items.
Array as_strided(const Array& a, const Shape& shape, const Shape& strides, std::int64_t offset = 0);

/// All the memory under `a`, as uint8, and the byte at which its first item lies.
std::pair<Array, std::int64_t> underlying_memory(const Array& a);

/// The array itself if it is contiguous, else a copy.
Array ascontiguousarray(const Array& a);

/// New arrays.
Array concatenate(ListOf<Array> arrays, std::int64_t axis = 0);
Array stack(ListOf<Array> arrays, std::int64_t axis = 0);
/// Along the second axis, or vectors along their only one.
Array hstack(ListOf<Array> arrays);
/// Along the first axis, with vectors as rows.
Array vstack(ListOf<Array> arrays);
/// The whole array, repeated along each axis.
Array tile(const Array& a, const Shape& counts);
/// Each item, repeated: all as often, or each by its own count. With no axis, the items in C order.
Array repeat(const Array& a, const Argument& counts, std::optional<std::int64_t> axis = {});
Array roll(const Array& a, std::int64_t shift, std::optional<std::int64_t> axis = {});
Array diff(const Array& a, std::int64_t axis = -1);

/// With no axis, the indices count in C order. One out of range throws IndexError.
Array take(const Array& a, const Array& indices, std::optional<std::int64_t> axis = {});
Array take_along_axis(const Array& a, const Array& indices, std::int64_t axis);
/// `a.flat[indices] = values`
void put(const Array& a, const Array& indices, const Argument& values);

}  // namespace isokern
ISOKERN_API_END
