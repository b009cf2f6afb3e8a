#pragma once

#include <mutex>
#include <vector>

#include "core/internal.hpp"
#include "runtime/backend.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// Moves ordinary host memory to and from a GPU through two page-locked halves: the CPU fills or
/// drains one while the bus works on the other.
class Staging {
 public:
  static constexpr std::size_t slot_bytes = 64;

  /// `from` may change once this returns.
  void upload(Backend& backend, QueueId queue, Memory to, std::size_t offset, const char* from,
              std::size_t bytes);
  void download(Backend& backend, QueueId queue, char* to, Memory from, std::size_t offset,
                std::size_t bytes);

  /// A few bytes of host memory that a kernel can write. Null if there are none to spare.
  HostMemory take_slot(Backend& backend);
  void give_slot(HostMemory slot);

 private:
  struct Half {
    char* host = nullptr;
    std::unique_ptr<Marker> in_flight;
  };
  Half& next_half(Backend& backend);

  std::mutex mutex_, slot_mutex_;
  Half halves_[2];
  unsigned turn_ = 0;
  std::vector<HostMemory> slots_;
  bool slots_made_ = false;
};

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
