// Which folds are written out in a map, and which need a reduction or a matrix product.
#pragma once

#include "graph/storage.hpp"

namespace isokern::detail {

/// Whether a fold can be written out as a few operations on each result's items.
bool can_unroll(const Storage& fold);

/// A matrix product is faster by itself, in tiles, than in a pass with others.
bool is_large_product(const Storage& fold);
/// Whether a fold is stored by a kernel that reduces, and not by a map that has it written out.
bool needs_reduction(const Storage& storage);

}  // namespace isokern::detail
