// Whole source texts for scans and sorts: pure functions of a kernel's text and its form.
#pragma once

#include "codegen/algorithms.hpp"

namespace isokern::codegen {

/// The snippets are the input, the operator, the neutral element (may be empty), the output statement and,
/// for a segmented scan, the test for a segment's start.
struct ScanSpec {
  enum Snippet { input, combine, neutral, output, segment_start };

  DType item;
  /// What the tree combines: `item`, or for a segmented scan `with_segment_flag(item)`.
  DType node;
  bool input_returns = false;  ///< The input is statements that end in `return`, not an expression.
  bool has_neutral = false;
  /// The operator in `a` and `b`, if it also works on the compiler's vectors of `item`.
  std::string vector_operator;

  bool is_segmented() const { return node != item; }
};

DType with_segment_flag(DType item);

/// Whether a translated snippet has this word.
bool mentions(std::string_view snippet, std::string_view word);

/// What a launch of `ik_scan` writes.
enum class ScanPhase { totals, last_item, output };

struct ScanTiling : Tiling {
  int resident = 1;       ///< Groups that a compute unit should hold at once.
  bool one_row = false;   ///< A group takes a span of one row only.
  bool one_pass = false;  ///< Groups wait for each other. The module then has `ik_clear` too.
};

/// The first `kept_rank` dimensions index the rows.
std::string scan_source(const Translation& translation, const Form& form, const ScanSpec& spec, int kept_rank,
                        ScanTiling tiling, const Target& target);

/// Keys and values are unsigned words. Their parameters are listed in device/sort/keys.h.
struct SortSpec {
  DType key, value;
  bool real_keys = false, carries = false;
  bool rows_only = false;  ///< The entry is `ik_sort_rows`, not `ik_survey`, `ik_prepare` and `ik_scatter`.
  bool one_pass = false;
};

struct SortTiling : Tiling {
  int resident = 1;  ///< Groups that a compute unit should hold at once.
  int look = 1;      ///< Earlier tiles that a group reads at a time.
};

std::string sort_source(const Translation& translation, const Form& form, const SortSpec& spec,
                        SortTiling tiling, const Target& target);

}  // namespace isokern::codegen
