// How host code steps through strided operands.
#pragma once

#include <type_traits>
#include <utility>

#include "primitives/iteration.hpp"

namespace isokern::primitives {

/// Some axes of a launch's shape, as the fewest dimensions that describe all its operands. Indices count in C
/// order over them.
class Walk {
 public:
  Walk(Operands operands, const Shape& shape, const Shape& axes);
  /// Over all the axes, in the order that the operand `leader` lies in.
  static Walk in_order_of(std::size_t leader, Operands operands, const Shape& shape);

  std::int64_t size() const { return size_; }
  /// Along the last dimension.
  std::int64_t step(std::size_t operand) const { return stride(extents_.size() - 1, operand); }

  /// Of the operand's item at an index, less its offset.
  std::int64_t position(std::size_t operand, std::int64_t index) const {
    std::int64_t position = 0;
    for (std::size_t d = extents_.size() - 1; d > 0; index /= extents_[d--])
      position += index % extents_[d] * stride(d, operand);
    return position + index * stride(0, operand);
  }

  /// Calls `visit(done, position, items)` for each run along the last dimension, of the `count` indices from
  /// `first` on. `done` of them came before it.
  template <class Visit>
  void for_each_run(std::size_t operand, std::int64_t first, std::int64_t count, const Visit& visit) const {
    const std::size_t last = extents_.size() - 1;
    if (last == 0) return visit(0, first * step(operand), count);
    Shape index(last + 1, 0);
    std::int64_t position = 0;
    for (std::size_t d = last; first > 0; first /= extents_[d--]) {
      index[d] = first % extents_[d];
      position += index[d] * stride(d, operand);
    }
    for (std::int64_t done = 0; done < count;) {
      const std::int64_t items = std::min(count - done, extents_[last] - index[last]);
      visit(done, position, items);
      done += items;
      std::size_t d = last;
      do {
        position -= std::exchange(index[d], 0) * stride(d, operand);
        position += stride(--d, operand);
      } while (++index[d] == extents_[d] && d > 0);
    }
  }

 private:
  std::int64_t stride(std::size_t d, std::size_t operand) const { return strides_[d * operands_ + operand]; }

  std::size_t operands_;
  std::int64_t size_ = 1;
  Shape extents_;
  detail::SmallVector<std::int64_t, 48> strides_;
};

/// A small number for those of an operand's traits that most often give it a kernel of its own.
inline std::uint64_t form_of(const Operand& operand) {
  const Layout* layout = operand.layout;
  if (!layout || layout->rank() == 0) return std::uint64_t(operand.source);
  const std::uint64_t step = layout->shape.back() == 1 ? 0 : layout->strides.back();
  return (layout->rank() << 2 | std::min<std::uint64_t>(step, 2)) << 4 | std::uint64_t(operand.source);
}

/// Calls `body(bytes)`, with a constant where the size is a common one.
template <class Body>
void with_item_size(std::int64_t bytes, const Body& body) {
  switch (bytes) {
    case 1: return body(std::integral_constant<std::int64_t, 1>());
    case 2: return body(std::integral_constant<std::int64_t, 2>());
    case 4: return body(std::integral_constant<std::int64_t, 4>());
    case 8: return body(std::integral_constant<std::int64_t, 8>());
    case 16: return body(std::integral_constant<std::int64_t, 16>());
    default: return body(bytes);
  }
}

/// Copies items of `bytes` each. The steps count items, and the two sides must not overlap.
void move_items(void* to, std::int64_t to_step, const void* from, std::int64_t from_step, std::int64_t count,
                std::int64_t bytes);

}  // namespace isokern::primitives
