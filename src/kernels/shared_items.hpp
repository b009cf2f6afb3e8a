// How the arguments of one call lie in memory.
#pragma once

#include "isokern/array.hpp"

namespace isokern::detail {

/// Whether two arrays are the same items in the same order.
bool are_same_items(const Array& a, const Array& b);

/// Whether they may have a byte in common. This looks more closely than `may_overlap`, and costs more.
bool may_share_items(const Array& a, const Array& b);

}  // namespace isokern::detail
