#pragma once

#include "core/internal.hpp"
#include "graph/storage.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// While it lives, the queue is ordered after other libraries' work on exported memory. Then theirs is
/// ordered after the queue.
class ExportGuard {
 public:
  ExportGuard() = default;
  ExportGuard(const ExportGuard&) = delete;
  ~ExportGuard() {
    if (!contexts_.empty()) leave();
  }
  void add(const Storage& storage) {
    if (storage.exported.load(std::memory_order_relaxed)) [[unlikely]]
      enter(storage);
  }

 private:
  void enter(const Storage& storage);
  void leave() noexcept;
  SmallVector<runtime::Context*, 2> contexts_;
};

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
