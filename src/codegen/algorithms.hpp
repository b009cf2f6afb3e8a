// Whole source texts for maps and reductions: pure functions of a kernel's text and its form.
#pragma once

#include "codegen/glue.hpp"

namespace isokern::codegen {

/// A GPU group has `threads` threads, and each takes `depth` runs. The CPU ignores both.
struct Tiling {
  int threads = 256, depth = 1;
};

/// The one snippet is the statement. The entry point is `ik_map`.
std::string map_source(const Translation& translation, const Form& form, Tiling tiling, const Target& target);

/// The snippets are the map, the operator, the neutral element (may be empty), and one expression in
/// `a` and `n` for each result.
struct ReduceSpec {
  DType accumulator;
  std::vector<DType> results;
  bool map_returns = false;  ///< The map is statements that end in `return`, not an expression.
  bool has_neutral = true;
  bool any_order = false;  ///< Every order of combining gives the tree's bits, as with integer sums.
  /// The operator in `a` and `b`, if it also works on the compiler's vectors of the accumulator.
  std::string vector_operator;
};

/// The first `kept_rank` dimensions index the results. The entry point is `ik_reduce`.
std::string reduce_source(const Translation& translation, const Form& form, const ReduceSpec& spec,
                          int kept_rank, Tiling tiling, const Target& target);

}  // namespace isokern::codegen
