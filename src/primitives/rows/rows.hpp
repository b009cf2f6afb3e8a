// Reductions along rows, in one kernel with the maps before and after them.
#pragma once

#include "primitives/iteration.hpp"
#include "primitives/kernel_family.hpp"
#include "primitives/rows/skeleton.hpp"

namespace isokern::primitives {

struct RowKernel {
  KernelFamily family;
  RowsSpec spec;
};

/// Whether the device is kept busy when no row is shared out.
bool suits_rows(const runtime::Context& context, std::int64_t rows, std::int64_t length);

/// A row is the items along the axes `along`. Folds follow the tree. If it `reduces`, what is written is the
/// same along a row.
void run_rows(const RowKernel& kernel, runtime::Context& context, Operands operands, const Shape& shape,
              AxisMask along, bool reduces);

}  // namespace isokern::primitives
