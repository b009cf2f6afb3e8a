// How the runtime reports to the profilers and the counters.
#pragma once

#include <atomic>
#include <chrono>
#include <string_view>

#include "core/internal.hpp"
#include "isokern/profiler.hpp"
#include "runtime/context.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

extern Counters totals;
extern std::atomic<int> active_profilers;

inline void count(std::uint64_t Counters::*counter, std::uint64_t amount = 1) {
  __atomic_fetch_add(&(totals.*counter), amount, __ATOMIC_RELAXED);
}

inline bool profiling() { return active_profilers.load(std::memory_order_relaxed) > 0; }

/// Times its own lifetime on the host. A transfer waits for the queue on both sides, so that it is
/// charged for its own work and for all of it.
class HostSpan {
 public:
  HostSpan(Context& context, Phase phase, std::string_view name, std::size_t bytes)
      : context_(context), phase_(phase), name_(name), bytes_(bytes) {
    if (profiling()) begin();
  }
  ~HostSpan() {
    if (active_) end();
  }

 private:
  void begin();
  void end() noexcept;
  Context& context_;
  Phase phase_;
  std::string_view name_;
  std::size_t bytes_;
  bool active_ = false;
  std::chrono::steady_clock::time_point start_;
};

/// Times the work queued during its lifetime, between two of the device's events.
class DeviceSpan {
 public:
  DeviceSpan(Context& context, std::string_view name, QueueId queue = QueueId::main)
      : context_(context), name_(name), queue_(queue) {
    if (profiling()) begin();
  }
  ~DeviceSpan() {
    if (before_) end();
  }

 private:
  void begin();
  void end() noexcept;
  Context& context_;
  std::string_view name_;
  QueueId queue_;
  std::unique_ptr<Marker> before_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
