// Most kernels start by asking whether their item is in range: `int i = get_global_id(0); if (i < n) ...`.
// A CPU compiler seldom vectorises what lies under that test, so the loop ends at `n` instead.
#pragma once

#include "language/unit.hpp"

namespace isokern::language {

struct RangeGuard {
  Range test;     ///< `i < n` or `i >= n`, which the shorter loop makes a constant.
  Range bound;    ///< Arithmetic on the kernel's integer parameters.
  DType index;    ///< The type of `i`.
  bool in_range;  ///< The value of `test` for an item that is in range.
};

/// Finds a test such that the items which fail it do nothing at all.
std::optional<RangeGuard> find_range_guard(const Unit& unit, const FunctionOutline& kernel,
                                           const std::set<std::string>& integers);

}  // namespace isokern::language
