// A sum of products in which one factor is the same for a whole row of results, and the other for a whole
// column, so that results can share their loads.
#pragma once

#include <functional>

#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"

namespace isokern::primitives {

/// It has two operands. Its two snippets are expressions that convert `a`, an item of each, to `dtype`: an
/// integer, a real or a complex number.
struct Multiplier {
  KernelFamily family;
  DType dtype;
};

/// Sums by the tree along the first of two axes.
using SumOfSpans = std::function<void(const Operand& partial_results)>;

/// As `reduce`. False, with nothing done, where that is as good. A long inner axis may be cut into spans,
/// whose results go to `finish`. They are never more than the device needs to be busy.
bool try_to_multiply(const Multiplier& multiplier, runtime::Context& context, Operands operands,
                     const Shape& shape, AxisMask along, runtime::Buffer& result, const SumOfSpans& finish);

/// Each result is a chain of fused multiply-adds. The dtype is no integer, and the shape is not empty.
void multiply_in_chains(const Multiplier& multiplier, runtime::Context& context, Operands operands,
                        const Shape& shape, AxisMask along, runtime::Buffer& result);

}  // namespace isokern::primitives
