#pragma once

#include "compare/run.hpp"

namespace isokern::cli::comparing {

struct ItemDifference {
  std::string index;  ///< Of the first, such as "[3, 1].imag". Empty for a single number.
  std::string values[2];
  std::string distance;  ///< Such as "2 ULP".
  std::uint64_t differing = 0, count = 0, most_ulp = 0;
  bool is_real = false;
};

/// Nothing unless both calls' items were kept, and have one dtype and shape.
std::optional<ItemDifference> first_difference(const Call& a, const Call& b);

/// Such as "float32 of shape (3, 4)".
std::string form_of(const Call& call);

}  // namespace isokern::cli::comparing
