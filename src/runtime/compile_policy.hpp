// When the CPU compiles what it could also interpret. The bits are the same, so the clock decides.
#pragma once

#include <atomic>
#include <functional>

#include "core/internal.hpp"
#include "runtime/context.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::runtime {

enum class CompileMode : std::uint8_t { automatic, always, never };

/// ISOKERN_COMPILE, unless it was set since. Throws ValueError for an unknown word.
CompileMode compile_mode();
void set_compile_mode(CompileMode mode);

/// A function that is being recorded is meant to run often.
inline bool always_compiles(const Context& context) {
  if (!context.is_cpu() || compile_mode() == CompileMode::always) return true;
  return current_tape() && compile_mode() != CompileMode::never && context.backend().can_compile();
}

/// What interpreting one kernel has cost so far. It takes no lock, and a mix-up of two costs only time.
class Account {
 public:
  static Account& of(std::uint64_t fingerprint);
  /// Brings the disk cache up to date. By itself it hears only of kernels that have taken milliseconds.
  static void save_all();

  bool is_compiled() const {
    return spent_.load(std::memory_order_relaxed) >= paid && compile_mode() != CompileMode::never;
  }

  struct Work {
    std::size_t cost;   ///< About how many simple operations the launch takes.
    std::size_t steps;  ///< How long the kernel's text is.
  };
  /// Calls `compiled` once the time spent, by this process and earlier ones, has reached a compile's, or will
  /// with this launch. Otherwise, or if no compiler works, it interprets.
  void run(Context& context, Work work, const std::function<void()>& interpreted,
           const std::function<void()>& compiled);

 private:
  static constexpr std::int64_t paid = std::int64_t(1) << 62;

  bool pays(Context& context, Work work);
  std::string key() const;
  std::int64_t time_on_disk() const;
  void save();

  std::atomic<std::uint64_t> fingerprint_{0};
  // In nanoseconds: this process's time, the part of it that is on disk, and earlier processes' time.
  std::atomic<std::int64_t> spent_{0}, saved_{0}, earlier_{0};
  std::atomic<bool> has_looked_{false};
};

}  // namespace isokern::runtime
ISOKERN_INTERNAL_END
