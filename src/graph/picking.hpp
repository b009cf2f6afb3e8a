#pragma once

#include "isokern/array.hpp"

namespace isokern::detail {

/// As `lazy_gather`. But where it takes few items of a large lazy expression, only those are computed.
Array lazy_pick(const Array& table, const Array& positions);

}  // namespace isokern::detail
