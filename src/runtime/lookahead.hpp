// Compiles several kernels side by side.
#pragma once

#include <functional>

#include "runtime/buffer.hpp"

namespace isokern::runtime {

/// While it lives, the first kernel that its thread must compile calls `rehearse`. That goes through the
/// launches that will follow, which only start their compiles. Where all is compiled it costs nothing.
class Lookahead {
 public:
  /// `rehearse` must outlive it.
  template <class Rehearse>
  explicit Lookahead(const Rehearse& rehearse) : Lookahead(std::function<void()>(std::cref(rehearse)), 0) {}
  Lookahead(const Lookahead&) = delete;
  ~Lookahead();

  /// Call before a compile that the thread waits for.
  static void before_compile();
  /// Null unless this thread is rehearsing.
  static Lookahead* rehearsal() {
    return rehearsals_.load(std::memory_order_relaxed) ? own_rehearsal() : nullptr;
  }

  /// A rehearsed launch throws this where it would need its kernel.
  struct Stop {};
  /// Calls `launch` up to there. Errors are left for the real launch to report.
  static void try_out(const std::function<void()>& launch) noexcept;

  void compile(Context& context, Source source, std::string name);
  /// Has no memory. It stands for the buffer that `owner` will have.
  Buffer* stand_in(Context& context, const void* owner);

 private:
  struct Work;
  Lookahead(std::function<void()> rehearse, int);
  static Lookahead* own_rehearsal();

  static std::atomic<int> rehearsals_;
  std::function<void()> rehearse_;
  Lookahead* outer_;
  std::unique_ptr<Work> work_;
};

}  // namespace isokern::runtime
