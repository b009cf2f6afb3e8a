#pragma once

#include "graph/fused.hpp"

namespace isokern::detail {

/// The terms among which a choice, and the choices right under it, choose.
using Pieces = SmallVector<int, 8>;

/// Whether a GPU's thread must compute each piece, for want of anything that they do alike.
bool computes_apart(const FusedKernel& kernel, const Term& choice);

}  // namespace isokern::detail
