#pragma once

#include <atomic>
#include <thread>

namespace isokern {

/// For locks that threads seldom meet at, where a mutex would cost more than the work.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace isokern
