// The costs of computing a value again against those of storing it.
#pragma once

#include "graph/fuser.hpp"

namespace isokern::detail {

/// Whether to write its recipe in place of each use. They compute `items` items in all.
bool is_cheaper_to_recompute(const Node& node, std::span<const Use> uses, double items);

/// Whether the use wants each row's own result of the fold, in a kernel that can take its rows whole.
bool spans_rows(const Storage& fold, const Use& use);

/// Whether earlier evaluations have spent about a compile's time on computing it.
bool has_wasted_enough(const Node& node);

/// Whether it is made from indices alone, with less work than a load.
inline bool is_free_to_make(const Node& node) { return node.loads == 0 && node.cost <= 2; }

bool fits_in_memory(const Storage& storage);

/// Whether the use's kernel would be fast with the lazy joins and the views that the node is made from.
bool is_fast_in(const Node& node, const Use& use);

}  // namespace isokern::detail
