#pragma once

#include <span>
#include <vector>

#include "isokern/array.hpp"

namespace isokern::cli {

/// A seeded computation whose every bit the promise covers.
struct Check {
  const char* name;
  bool needs_double;
  std::vector<Array> (*run)(Device device);
  bool is_in_all = false;  ///< The digest "all" never changes, so it has the first release's checks only.
};

std::span<const Check> verify_checks();

}  // namespace isokern::cli
