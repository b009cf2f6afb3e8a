#pragma once

#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/lowering.hpp"

namespace isokern::detail {

/// A built-in scan's own text. It is written in the names of the lowering's values.
struct FusedScanText {
  std::string name;
  DType item;
  std::string arguments;  ///< Those that follow the lowering's own.
  std::string input, combine, output;
  std::string vector_operator;
  bool selects = false;  ///< As in `ScanSpec`.
};

/// Scans with the lowering's statements before both the input and the output. `operands` are for
/// `text.arguments`, and then `i`.
void run_fused_scan(Lowering& lowering, const FusedScanText& text, primitives::Operands operands,
                    runtime::Context& context, const Shape& shape, primitives::AxisMask along);

}  // namespace isokern::detail
