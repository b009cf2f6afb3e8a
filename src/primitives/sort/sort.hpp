#pragma once

#include <optional>

#include "runtime/view.hpp"

namespace isokern::primitives {

/// Contiguous keys whose rows lie along the last axis, and what moves with them.
struct SortJob {
  runtime::View keys;
  /// Of the keys' shape, with items of 1, 2, 4 or 8 bytes.
  std::optional<runtime::View> values;
  /// Without `values`: carry each item's index in its row.
  bool numbers = false;
  bool descending = false, wants_keys = true;
};

struct SortResult {
  runtime::View keys;
  runtime::View values;  ///< For `numbers`, int64 or uint32.
};

/// A stable sort into new buffers. An input's buffer that nothing else refers to serves as scratch.
SortResult sort(SortJob job);

}  // namespace isokern::primitives
