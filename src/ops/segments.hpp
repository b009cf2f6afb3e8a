#pragma once

#include "graph/folds.hpp"
#include "isokern/array.hpp"

namespace isokern::detail {

/// Throws ValueError unless `offsets` is a vector of integers that do not fall, from 0 to `extent` at most.
/// With `exact`, they must reach both.
void check_offsets(const char* name, const Array& offsets, std::int64_t extent, bool exact = false);

/// Along the first axis, in `dtype`. The offsets must be right.
Array fold_segments(Fold::Kind kind, const Array& values, const Array& offsets, DType dtype);

}  // namespace isokern::detail
