#pragma once

#include "ops/deposit.hpp"

namespace isokern::detail {

/// Throws TypeError unless `values` may be added to numbers of `dtype`.
void check_terms(const char* name, DType dtype, const Argument& values);
/// The real parts or the imaginary ones, as a lazy array.
Array part_of(const Array& values, bool imaginary);

/// Each of `count` bins' total as `dtype`. Terms for other bins are left out.
Array binned_totals(const Array& bins, const Argument& values, std::int64_t count, DType dtype);

}  // namespace isokern::detail
