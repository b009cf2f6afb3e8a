#pragma once

#include <cstddef>
#include <cstdint>

namespace isokern::runtime {

/// For fewer simple operations, waking a thread costs more than it saves.
inline bool is_worth_threads(std::size_t cost) { return cost >= 1 << 17; }

using RangeTask = void (*)(const void* state, std::int64_t begin, std::int64_t end);

/// Runs pieces of [0, count) on the pool and on the caller, and returns when all are done. A piece may wait
/// for earlier ones. While the pool serves another caller, this one does its own work.
void parallel_for(std::int64_t count, RangeTask task, const void* state);

/// `body(begin, end)` must not throw.
template <class Body>
void parallel_for(std::int64_t count, const Body& body) {
  const RangeTask task = [](const void* state, std::int64_t begin, std::int64_t end) {
    (*static_cast<const Body*>(state))(begin, end);
  };
  parallel_for(count, task, &body);
}

/// memcpy, on the pool if it is long.
void parallel_copy(void* to, const void* from, std::size_t bytes);

}  // namespace isokern::runtime
