// What the host shares with device/reduce, and the whole source text.
#pragma once

#include "primitives/operand.hpp"

namespace isokern::primitives {

/// The snippets are the map, the operator, the neutral element (may be empty), and one expression in
/// `a` and `n` for each result.
struct ReduceSpec {
  enum Snippet { map, combine, neutral, first_result };

  DType accumulator;
  std::vector<DType> results;
  bool map_returns = false;  ///< The map is statements that end in `return`, not an expression.
  bool has_neutral = true;
  bool any_order = false;  ///< Every order of combining gives the tree's bits, as with integer sums.
  /// The operator in `a` and `b`, if it also works on the compiler's vectors of the accumulator.
  std::string vector_operator;
};

struct ReduceSkeleton {
  /// A GPU group has `threads` threads, and each takes `depth` runs. The first `kept` dimensions index the
  /// results.
  ISOKERN_CONSTANTS(threads, depth, kept);
  ISOKERN_NUMBERS(rows, length, span, span_shift, spans, from_partials, mirrored);
  ISOKERN_BUFFERS(partials, next_partials);
};

/// The device functions that combine `ik_value`s by the tree.
std::string tree_text(const codegen::Target& target);

/// The entry point is `ik_reduce`.
std::string reduce_source(const codegen::Translation& translation, const codegen::Form& form,
                          const ReduceSpec& spec, const codegen::Target& target);

}  // namespace isokern::primitives
