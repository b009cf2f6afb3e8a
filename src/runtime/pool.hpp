#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "core/internal.hpp"
#include "runtime/backend.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// Keeps freed blocks for reuse. The queue is in order, so a block can be handed out again at once.
class Pool {
 public:
  struct Block {
    Memory memory = nullptr;
    std::size_t bytes = 0;
  };

  explicit Pool(Backend& backend) : backend_(backend) { usage_.limit = backend.info.memory_bytes; }

  /// Throws MemoryError, after giving back what is cached and trying again.
  Block take(std::size_t bytes);
  /// Other libraries may still have work queued on a block that `was_exported`.
  void give(Block block, bool was_exported) noexcept;

  MemoryUsage usage();
  void set_limit(std::size_t bytes);
  void release_cached();
  void reset_peak();

 private:
  Block take_cached(std::size_t bytes);
  void trim_to(std::size_t cached_bytes);
  void outwait_others();

  Backend& backend_;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<Memory>> cached_;
  MemoryUsage usage_;
  bool holds_exported_ = false;
};

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
