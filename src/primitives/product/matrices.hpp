// A sum of products, seen as a batch of matrix products.
#pragma once

#include "primitives/iteration.hpp"

namespace isokern::primitives {

struct Factor {
  std::size_t operand;
  Layout layout;      ///< Over the batch's axes, then the inner ones.
  std::int64_t step;  ///< To the left factor's next row, or the right one's next column.
  bool runs_inward;   ///< Its items lie closer along the inner axis than along that.
  bool is_dense;      ///< They are consecutive in that direction.
  bool is_raw;        ///< They are reals or integers that need no conversion, along one inner axis.
};

/// Of several axes that could be the rows or the columns, one is, and the others join the batch. The
/// columns, the length and the results' places count reals: see device/product/factors.h.
struct Matrices {
  /// `all` walks the two operands, which are converted to `dtype`.
  Matrices(const Iteration& all, const codegen::Translation& translation, Operands operands, DType dtype);
  /// Makes it the product of the transposes, in the other order. The results stay where they are.
  void transpose();

  DType dtype;
  Factor left, right;
  Layout results;
  AxisMask along = 0;  ///< The inner axes of the layouts.
  std::int64_t batch = 1, rows = 1, columns = 1, length = 1;
  std::int64_t result_down = 0, result_across = 0;
};

}  // namespace isokern::primitives
