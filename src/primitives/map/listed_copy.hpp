// Copies between positions that lists name, so that many small boxes of several arrays take one launch.
#pragma once

#include <span>

#include "core/internal.hpp"
#include "runtime/view.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::primitives {

/// Two vectors of one length. Each pair of their items is copied once for each entry of the lists, which
/// says how many items further on.
struct ListedCopy {
  runtime::View to, from;
};

/// The lists are int64 vectors. A null one stands for the multiples of a vector's length. All items have one
/// size, and none is both read and written.
void copy_listed(std::span<const ListedCopy> copies, const runtime::View* to_list,
                 const runtime::View* from_list);

}  // namespace isokern::primitives
ISOKERN_INTERNAL_END
