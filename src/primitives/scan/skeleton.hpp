// What the host shares with device/scan, and the whole source text.
#pragma once

#include "primitives/operand.hpp"

namespace isokern::primitives {

/// The snippets are the input, the operator, the neutral element (may be empty), the output statement and,
/// for a segmented scan, the test for a segment's start.
struct ScanSpec {
  enum Snippet { input, combine, neutral, output, segment_start };

  DType item;
  /// What the tree combines: `item`, or for a segmented scan `with_segment_flag(item)`.
  DType node;
  bool input_returns = false;  ///< The input is statements that end in `return`, not an expression.
  bool has_neutral = false;
  bool selects = false;  ///< The input is 0 or 1, and a CPU runs the output only where it is 1.
  /// The operator in `a` and `b`, if it also works on the compiler's vectors of `item`.
  std::string vector_operator;

  bool is_segmented() const { return node != item; }
};

DType with_segment_flag(DType item);

/// What a launch of `ik_scan` writes.
enum class ScanPhase { totals, last_item, output };

struct ScanSkeleton {
  /// The first `kept` dimensions index the rows. A compute unit should hold `resident` groups at once. With
  /// `one_row`, a group takes a span of one row only. With `one_pass`, groups wait for each other, and the
  /// module has `ik_clear` too.
  ISOKERN_CONSTANTS(threads, depth, kept, resident, one_row, one_pass, slot_shift);
  ISOKERN_NUMBERS(rows, length, spans, span, span_shift, phase, of_totals, ahead);
  ISOKERN_BUFFERS(totals, above, last_item);
};

std::string scan_source(const codegen::Translation& translation, const codegen::Form& form,
                        const ScanSpec& spec, const ScanSkeleton::Constants& tiling,
                        const codegen::Target& target);

}  // namespace isokern::primitives
