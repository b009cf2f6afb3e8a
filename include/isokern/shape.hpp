#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isokern/detail/export.hpp"
#include "isokern/detail/small_vector.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Extents, strides or axes: a vector of `int64_t`, made from a braced list or a `std::vector`.
using Shape = detail::SmallVector<std::int64_t, 4>;

inline constexpr std::size_t max_dimensions = 32;

/// Python's `start:stop:step`. `{}` is everything.
struct Slice {
  std::optional<std::int64_t> start{}, stop{};
  std::int64_t step = 1;
};

/// As Python prints a tuple.
std::string to_string(const Shape& shape);

/// The shape that both broadcast to, or ValueError.
Shape broadcast_shapes(const Shape& a, const Shape& b);

}  // namespace isokern
ISOKERN_API_END
