#pragma once

#include "language/source_map.hpp"

namespace isokern::language {

/// Turns CUDA's cooperative groups into C. A group becomes an `int`, the width of its tile or 0 for the
/// block, and its methods become the `ik_cg_` functions of device/language/supplied/collectives.h.
Tokens lower_cooperative_groups(const Tokens& t, const SourceMap& map);

}  // namespace isokern::language
