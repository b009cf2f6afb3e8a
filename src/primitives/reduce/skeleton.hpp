// What the host shares with device/reduce, and the whole source text.
#pragma once

#include "primitives/operand.hpp"

namespace isokern::primitives {

/// What lets a CPU climb the tree faster.
struct Shortcuts {
  /// For each of the accumulator's numbers, its operator in `a` and `b`, if that also works on the compiler's
  /// vectors.
  std::vector<std::string> vector_operators;
  /// The paths, such as ".count", of the numbers that every item starts with alike.
  std::vector<std::string> constant_fields;
};

/// The snippets are the map, the operator, the neutral element (may be empty), and one expression in
/// `a` and `n` for each result.
struct ReduceSpec {
  enum Snippet { map, combine, neutral, first_result };

  DType accumulator;
  std::vector<DType> results;
  bool map_returns = false;  ///< The map is statements that end in `return`, not an expression.
  bool has_neutral = true;
  bool any_order = false;  ///< Every order of combining gives the tree's bits, as with integer sums.
  Shortcuts shortcuts{};
};

struct ReduceSkeleton {
  /// A GPU group has `threads` threads, and each takes `depth` runs. The first `kept` dimensions index the
  /// results. If runs are `ragged`, many of them are cut short or span lines. Across rows, the CPU
  /// combines a `bunch` of lines as it loads them. Along rows, so many `neighbours` take turns at each span.
  ISOKERN_CONSTANTS(threads, depth, kept, ragged, partial_run, bunch);
  ISOKERN_NUMBERS(rows, length, span, span_shift, spans, from_partials, mirrored, neighbours);
  ISOKERN_BUFFERS(partials, next_partials);
  static constexpr bool allows_int_sizes = true;
};

/// For device/reduce/cpu_tree.h. Empty unless there are operators, and none is empty.
std::string operators_text(std::span<const std::string> operators);

/// Defines `ik_is_reordered`: only a CPU leaves the tree, and only with vectors along a row.
std::string reordering_text(bool any_order, const codegen::Target& target);

/// The device functions that combine `ik_value`s by the tree.
std::string tree_text(const codegen::Target& target, const Shortcuts& shortcuts);
/// What a source with those starts with.
std::string tree_options(const codegen::Target& target);

/// The entry point is `ik_reduce`.
std::string reduce_source(const codegen::Translation& translation, const codegen::Form& form,
                          const ReduceSpec& spec, const codegen::Target& target);

}  // namespace isokern::primitives
