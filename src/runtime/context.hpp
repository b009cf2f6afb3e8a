#pragma once

#include <atomic>
#include <memory>

#include "core/internal.hpp"
#include "core/lru_cache.hpp"
#include "runtime/backend.hpp"
#include "runtime/pool.hpp"
#include "runtime/queue.hpp"
#include "runtime/staging.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

/// One device and what the library keeps for it. It lives until the process ends.
class Context {
 public:
  explicit Context(std::unique_ptr<Backend> backend);

  /// Throws in a forked child, where a driver's state is not valid.
  Backend& backend() const {
    if (forked_) [[unlikely]]
      refuse_after_fork();
    return *backend_;
  }
  const DeviceInfo& info() const { return backend_->info; }
  const Limits& limits() const { return backend_->limits; }
  bool is_cpu() const { return info().kind == DeviceKind::cpu; }

  void synchronize() {
    blaming_kernels([&] { backend().synchronize(); });
    launches_.store(0, std::memory_order_relaxed);
  }

  /// Runs `call`. A device fault surfaces some time after its kernel, so the error names the suspects.
  template <class Call>
  void blaming_kernels(const Call& call) {
    try {
      call();
    } catch (...) {
      rethrow_with_kernels();
    }
  }
  /// `name` must outlive the context.
  void note_launch(const char* name) {
    recent_[launches_++ % recent_.size()].store(name, std::memory_order_relaxed);
  }
  void note_fork() { forked_ = !is_cpu(); }
  void warn_once_if_inexact();

  Queue queue{*this, QueueId::main}, side_queue{*this, QueueId::side};
  Pool pool;
  Staging staging;
  LruCache<Module> modules{256};

 private:
  [[noreturn]] void refuse_after_fork() const;
  [[noreturn]] void rethrow_with_kernels();

  std::unique_ptr<Backend> backend_;
  std::array<std::atomic<const char*>, 4> recent_{};
  std::atomic<unsigned> launches_{0};
  std::atomic<bool> warned_{false};
  bool forked_ = false;
};

/// What `set_default_device` was last given. Null if it was never called.
const Context* chosen_default();

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
