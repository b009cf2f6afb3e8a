#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/internal.hpp"
#include "isokern/shape.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern {

/// The indices from `low` up to, but without, `high` along each axis.
struct Box {
  Shape low, high;

  static Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }
  Shape extents() const;
  bool empty() const;
};

/// Where an array's items lie. Strides and the offset count items, not bytes.
struct Layout {
  Shape shape, strides;
  std::int64_t offset = 0;

  static Layout contiguous(const Shape& shape, std::int64_t offset = 0);

  std::size_t rank() const { return shape.size(); }
  std::int64_t size() const {
    std::int64_t items = 1;
    for (std::int64_t extent : shape) items *= extent;
    return items;
  }
  /// In C order, with no gaps.
  bool is_contiguous() const;
  /// Whether two indices name one item, as after broadcasting.
  bool repeats_items() const;
  /// The lowest offset in use, and one past the highest.
  std::pair<std::int64_t, std::int64_t> bounds() const;

  Layout broadcast_to(const Shape& target) const;
  /// The same items in C order under another shape, if strides can express it.
  std::optional<Layout> reshaped(const Shape& target) const;
  Layout permuted(const Shape& axes) const;
  /// The items in a box, which covers the last axes.
  Layout narrowed(const Box& box) const;

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// Whether both name the same item at every index.
bool same_items(const Layout& a, const Layout& b);

/// False only where it is certain that no byte of one buffer lies under both.
bool may_overlap(const Layout& a, std::size_t a_item_bytes, const Layout& b, std::size_t b_item_bytes);

/// The number of items. Throws for a negative extent, too many dimensions, or more than 2^62 bytes.
std::int64_t checked_size(const Shape& shape, std::size_t item_bytes);

/// A possibly negative axis as an index, or AxisError.
std::size_t checked_axis(std::int64_t axis, std::size_t rank);

/// The indices `start + k * step` for k below `count`.
struct Progression {
  std::int64_t start = 0, step = 1, count = 0;
};

/// What Python's `range(start, stop, step)` yields.
Progression progression(std::int64_t start, std::int64_t stop, std::int64_t step);
/// What a slice selects from `extent` items.
Progression progression(const Slice& slice, std::int64_t extent);

}  // namespace isokern
ISOKERN_INTERNAL_END
