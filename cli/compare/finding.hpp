// Where a run first parts from another run, or from a record.
#pragma once

#include "compare/record.hpp"

namespace isokern::cli::comparing {

/// The first difference within one series.
struct Mismatch {
  SeriesKey key;
  /// The call that differs. Against a record, the stretch that has it. Empty if only the other side has it.
  Series ours;
  const Call* theirs = nullptr;  ///< Null against a record.
  bool is_unpaired = false;      ///< One side makes a call that the other does not.
  bool has_same_arguments = false;

  const Call* call() const { return ours.empty() ? theirs : ours[0]; }
  std::uint64_t first() const { return call() ? call()->number : UINT64_MAX; }
  std::uint64_t last() const { return ours.empty() ? first() : ours.back()->number; }
};

struct Finding {
  std::optional<Mismatch> result;  ///< The first that differs.
  std::optional<Mismatch> input;   ///< The first that differs.
  bool is_due_to_input = false;
  Series others;  ///< Calls on other lines that could be the first instead, as far as a record tells.

  /// Whether it is a kernel's own doing, or an input's.
  bool is_explained() const { return is_due_to_input || result->has_same_arguments; }
};

Finding compare_runs(const Run& ours, const Run& theirs);
Finding compare_with_record(const Run& ours, const Record& theirs);

}  // namespace isokern::cli::comparing
