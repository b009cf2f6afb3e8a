// Lets tests make the k-th allocation, compile or file write fail.
#pragma once

#include <atomic>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern {

enum class Fault { allocation, compile, file_write };

#ifdef ISOKERN_TEST_HOOKS
/// Set to k, the k-th attempt from now fails. Zero is off.
inline std::atomic<long> fault_countdown[3];

inline bool fault_due(Fault kind) {
  std::atomic<long>& left = fault_countdown[int(kind)];
  return left.load(std::memory_order_relaxed) > 0 && left.fetch_sub(1) == 1;
}
#else
constexpr bool fault_due(Fault) { return false; }
#endif

}  // namespace isokern
ISOKERN_INTERNAL_END
