// A sum of products in which one factor is the same for a whole row of results, and the other for a whole
// column. Tiles of results share their loads. The order is the tree, as for any reduction.
#pragma once

#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"

namespace isokern::primitives {

/// It has two operands. The first two snippets are statements that return the factor from each, and the
/// others are expressions in `a` and `b`. The values are integers or reals.
struct Multiplier {
  enum Snippet { first, second, multiply, add };
  KernelFamily family;
  DType value;
};

/// As `reduce`. False, with nothing done, unless the strides are a matrix product's and tiles pay.
bool try_to_multiply(const Multiplier& multiplier, runtime::Context& context, Operands operands,
                     const Shape& shape, AxisMask along, runtime::Buffer& result);

}  // namespace isokern::primitives
