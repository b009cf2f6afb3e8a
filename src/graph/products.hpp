// Hands sums of products to the primitive for matrices.
#pragma once

#include "graph/steps.hpp"
#include "primitives/iteration.hpp"

namespace isokern::detail {

/// As `launch_reduce`, if the steps only sum the product of two arrays' items, each perhaps converted, and
/// that primitive is the better one for them.
bool try_to_launch_product(const Steps& steps, runtime::Context& context, primitives::Operands operands,
                           const Shape& shape, primitives::AxisMask along, runtime::Buffer& result);

/// The two broadcast, and are converted to `dtype`, a real or complex one. Their products are summed at once,
/// by chains of fused multiply-adds.
Array chained_products(const Array& left, const Array& right, primitives::AxisMask along, DType dtype);

}  // namespace isokern::detail
