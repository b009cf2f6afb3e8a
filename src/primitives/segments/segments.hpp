// Reduces stretches of any lengths, each by the tree.
#pragma once

#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"

namespace isokern::primitives {

/// The snippets are statements that return an item's value, the operator, and the result for no items.
struct SegmentReducer {
  enum Snippet { map, combine, neutral };
  KernelFamily family;
  DType value;
};

/// Along the first axis of `shape`. `offsets` are contiguous int32 or int64, which do not fall or pass its
/// extent. `results` gets that shape, with one segment for each index of that axis.
void reduce_segments(const SegmentReducer& reducer, runtime::Context& context, Operands operands,
                     const Shape& shape, const runtime::View& offsets, const runtime::Buffer& results);

}  // namespace isokern::primitives
