// Finds the rounds of a loop in a graph that has piled up, so that each can run with the same kernels.
#pragma once

#include "graph/storage.hpp"

namespace isokern::detail {

/// What to store, in turn.
using Rounds = std::vector<std::vector<StoragePtr>>;

/// Looks at all the lazy values that are connected to the roots, up to the last root. It adds the whole
/// rounds that it finds, and leaves what follows them. Light rounds share a kernel, and the few
/// that are left over are added only `to_the_last`. Needs the graph's lock.
void find_rounds(std::span<Storage* const> roots, bool to_the_last, Rounds& rounds);

}  // namespace isokern::detail
