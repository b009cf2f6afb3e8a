// Cutting, joining and extending arrays, and flat indices, with NumPy's names and results.
#pragma once

#include "isokern/views.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Views: so many equal parts; parts that differ by one item at most; the parts between these indices.
std::vector<Array> split(const Array& a, std::int64_t sections, std::int64_t axis = 0);
std::vector<Array> array_split(const Array& a, std::int64_t sections, std::int64_t axis = 0);
std::vector<Array> split_at(const Array& a, const Shape& indices, std::int64_t axis = 0);
inline std::vector<Array> hsplit(const Array& a, std::int64_t sections) {
  return split(a, sections, a.ndim() > 1);
}
inline std::vector<Array> vsplit(const Array& a, std::int64_t sections) { return split(a, sections, 0); }
inline std::vector<Array> dsplit(const Array& a, std::int64_t sections) { return split(a, sections, 2); }

/// Views too.
Array atleast_1d(const Array& a);
Array atleast_2d(const Array& a);
Array atleast_3d(const Array& a);
inline Array fliplr(const Array& a) { return flip(a, Shape{1}); }
inline Array flipud(const Array& a) { return flip(a, Shape{0}); }
/// By `k` quarter turns, from the first axis towards the second.
Array rot90(const Array& a, std::int64_t k = 1, std::int64_t axis1 = 0, std::int64_t axis2 = 1);
/// Each window's items lie along new last axes. With no axes, the window has an extent for every one.
Array sliding_window_view(const Array& a, const Shape& window, const std::optional<Shape>& axes = {});

/// New arrays.
Array dstack(ListOf<Array> arrays);
Array column_stack(ListOf<Array> arrays);
/// With no axis, both count in C order.
Array append(const Array& a, const Array& values, std::optional<std::int64_t> axis = {});

enum class PadMode { constant, edge, reflect, symmetric, wrap, linear_ramp, minimum, maximum, mean, median };
struct PadOptions {
  PadMode mode = PadMode::constant;
  std::pair<Argument, Argument> values{0, 0};  ///< Before and after: the constants, or the ramps' ends.
  std::optional<std::pair<std::int64_t, std::int64_t>> stat_length{};  ///< The items that a statistic sees.
  bool odd = false;  ///< A reflection is also turned over, about the edge's value.
};
/// `widths` says how many items go before and after: for each axis, or once for all.
Array pad(const Array& a, ListOf<std::pair<std::int64_t, std::int64_t>> widths,
          const PadOptions& options = {});

/// What becomes of an index out of range. Only `raise` waits for the device.
enum class IndexMode { raise, wrap, clip };
Array take_with_mode(const Array& a, const Array& indices, std::optional<std::int64_t> axis, IndexMode mode);
/// Writes where `take_along_axis` reads. Where an index repeats, the last value stays.
void put_along_axis(const Array& a, const Array& indices, const Argument& values, std::int64_t axis);
/// Between positions in C order and an index for each axis. `modes` has one for each axis, or one for all.
std::vector<Array> unravel_index(const Array& indices, const Shape& shape);
Array ravel_multi_index(ListOf<Array> indices, const Shape& shape,
                        ListOf<IndexMode> modes = {IndexMode::raise});

}  // namespace isokern
ISOKERN_API_END
