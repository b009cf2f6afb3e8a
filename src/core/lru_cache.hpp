#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace isokern {

/// Holds the most recently used values by key. A value is made once however many threads ask for it,
/// and no other key waits for it.
template <class T>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  template <class Make>
  std::shared_ptr<T> get(std::string_view key, Make&& make) {
    std::shared_ptr<Slot> slot, evicted;
    {
      std::lock_guard lock(mutex_);
      auto found = slots_.find(key);
      if (found == slots_.end()) {
        if (slots_.size() >= capacity_) evicted = take_oldest();
        found = slots_.emplace(key, std::make_shared<Slot>()).first;
      }
      found->second->last_use = ++clock_;
      if (found->second->value) return found->second->value;
      slot = found->second;
    }
    std::lock_guard making(slot->making);
    if (!slot->value) {
      std::shared_ptr<T> value = make();
      std::lock_guard lock(mutex_);
      slot->value = std::move(value);
    }
    return slot->value;
  }

 private:
  struct Slot {
    std::mutex making;
    std::shared_ptr<T> value;
    std::uint64_t last_use = 0;
  };
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  // A scan is cheap beside the compile that every miss pays for.
  std::shared_ptr<Slot> take_oldest() {
    auto oldest = slots_.begin();
    for (auto at = slots_.begin(); at != slots_.end(); ++at) {
      if (at->second->last_use < oldest->second->last_use) oldest = at;
    }
    return std::move(slots_.extract(oldest).mapped());
  }

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Slot>, Hash, std::equal_to<>> slots_;
  std::size_t capacity_;
  std::uint64_t clock_ = 0;
};

}  // namespace isokern
