#pragma once

#include "compare/finding.hpp"

namespace isokern::cli::comparing {

struct Report {
  const Run* ours;
  std::string their_label;
  Finding finding;
  /// Whether a second run on the same device gave something else, where there was one.
  std::optional<bool> varies_by_run;

  /// For a finding with a result.
  void print() const;
  /// For one without.
  void print_unused_input() const;
};

}  // namespace isokern::cli::comparing
