#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>

#include "core/faults.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::runtime {
namespace {

// Steps of at most 1/128, so that rounding costs under 1% and the number of sizes stays small.
std::size_t rounded(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(256, std::bit_floor(bytes) / 128);
  return (std::max<std::size_t>(bytes, 1) + step - 1) & -step;
}

}  // namespace

// Not as the block is freed: that happens in any thread at any time, such as while it captures a CUDA graph.
void Pool::outwait_others() {
  if (!holds_exported_) [[likely]]
    return;
  backend_.follow_others(0);
  holds_exported_ = false;
}

Pool::Block Pool::take_cached(std::size_t bytes) {
  for (auto at = cached_.lower_bound(bytes); at != cached_.end() && at->first <= bytes + bytes / 8; ++at) {
    if (at->second.empty()) continue;
    outwait_others();
    const Block block{at->second.back(), at->first};
    at->second.pop_back();
    usage_.cached -= block.bytes;
    return block;
  }
  return {};
}

void Pool::trim_to(std::size_t cached_bytes) {
  for (auto at = cached_.rbegin(); at != cached_.rend() && usage_.cached > cached_bytes; ++at) {
    for (; !at->second.empty() && usage_.cached > cached_bytes; at->second.pop_back()) {
      outwait_others();
      backend_.release(at->second.back(), at->first);
      usage_.cached -= at->first;
    }
  }
}

Pool::Block Pool::take(std::size_t wanted) {
  const std::size_t largest = backend_.limits.allocation_bytes;
  const std::size_t bytes = wanted <= largest ? std::min(rounded(wanted), largest) : rounded(wanted);
  std::lock_guard lock(mutex_);
  const bool fits =
      bytes <= usage_.limit && usage_.in_use <= usage_.limit - bytes && !fault_due(Fault::allocation);
  Block block = fits ? take_cached(bytes) : Block{};
  if (fits && !block.memory) {
    // Before growing, shed blocks of sizes that went out of use.
    const std::size_t spare = std::max(usage_.peak, std::size_t(256) << 20);
    trim_to(std::min({usage_.limit - usage_.in_use - bytes, spare, backend_.info.memory_bytes / 4}));
    block = {backend_.allocate(bytes), bytes};
    if (!block.memory) {
      trim_to(0);
      block.memory = backend_.allocate(bytes);
    }
  }
  // Some drivers give more than they promise, so this limit only explains a refusal.
  if (fits && !block.memory && wanted > largest) {
    throw MemoryError(cat("cannot allocate ", wanted, " bytes on ", backend_.info.name,
                          ": its driver's limit for one buffer is ", largest));
  }
  if (!block.memory) {
    throw MemoryError(cat("out of memory on ", backend_.info.name, ": cannot allocate ", wanted,
                          " bytes with ", usage_.in_use, " in use and a limit of ", usage_.limit));
  }
  usage_.in_use += block.bytes;
  usage_.peak = std::max(usage_.peak, usage_.in_use);
  return block;
}

void Pool::give(Block block, bool was_exported) noexcept {
  std::lock_guard lock(mutex_);
  usage_.in_use -= block.bytes;
  holds_exported_ |= was_exported;
  try {
    cached_[block.bytes].push_back(block.memory);
    usage_.cached += block.bytes;
  } catch (const std::bad_alloc&) {
    backend_.release(block.memory, block.bytes);
  }
}

MemoryUsage Pool::usage() {
  std::lock_guard lock(mutex_);
  return usage_;
}

void Pool::set_limit(std::size_t bytes) {
  std::lock_guard lock(mutex_);
  usage_.limit = std::min(bytes, backend_.info.memory_bytes);
  trim_to(usage_.limit - std::min(usage_.limit, usage_.in_use));
}

void Pool::release_cached() {
  std::lock_guard lock(mutex_);
  trim_to(0);
}

void Pool::reset_peak() {
  std::lock_guard lock(mutex_);
  usage_.peak = usage_.in_use;
}

}  // namespace isokern::runtime
