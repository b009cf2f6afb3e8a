// Rearranging arrays, with NumPy's names and results.
#pragma once

#include <utility>

#include "isokern/array.hpp"

namespace isokern {

/// Views. A broadcast one cannot be written to.
Array broadcast_to(const Array& a, const Shape& shape);
Array expand_dims(const Array& a, std::int64_t axis);
/// With no axes, drops all of extent 1.
Array squeeze(const Array& a, const std::optional<Shape>& axes = {});
Array swapaxes(const Array& a, std::int64_t first, std::int64_t second);
Array moveaxis(const Array& a, std::int64_t from, std::int64_t to);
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
Array roll(const Array& a, std::int64_t shift, std::optional<std::int64_t> axis = {});
Array diff(const Array& a, std::int64_t axis = -1);

/// With no axis, the indices count in C order. One out of range throws IndexError.
Array take(const Array& a, const Array& indices, std::optional<std::int64_t> axis = {});
Array take_along_axis(const Array& a, const Array& indices, std::int64_t axis);
/// `a.flat[indices] = values`
void put(const Array& a, const Array& indices, const Argument& values);

}  // namespace isokern
