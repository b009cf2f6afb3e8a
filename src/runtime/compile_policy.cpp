#include "runtime/compile_policy.hpp"

#include <chrono>

#include "core/files.hpp"
#include "core/text.hpp"
#include "isokern/error.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::runtime {
namespace {

// In nanoseconds.
constexpr double compile_time = 1e8, compile_time_for_step = 2e6, load_time = 1e6, operation_time = 0.2;

constexpr int unread_mode = -1;
std::atomic<int> chosen_mode{unread_mode};

CompileMode mode_from_environment() {
  const std::string word = setting("ISOKERN_COMPILE");
  if (word.empty() || word == "auto") return CompileMode::automatic;
  if (word == "always") return CompileMode::always;
  if (word == "never") return CompileMode::never;
  throw ValueError(cat("ISOKERN_COMPILE is '", word, "': use auto, always or never"));
}

}  // namespace

CompileMode compile_mode() {
  if (chosen_mode.load(std::memory_order_relaxed) == unread_mode) set_compile_mode(mode_from_environment());
  return CompileMode(chosen_mode.load(std::memory_order_relaxed));
}

void set_compile_mode(CompileMode mode) { chosen_mode = int(mode); }

// A new kernel takes over the account in its set that has the least to lose.
Account& Account::of(std::uint64_t fingerprint) {
  constexpr int set_bits = 10, ways = 8;
  static Account accounts[1 << set_bits][ways];
  auto& set = accounts[fingerprint * 0x9e3779b97f4a7c15 >> (64 - set_bits)];
  Account* cheapest = set;
  for (Account& account : set) {
    if (account.fingerprint_.load(std::memory_order_relaxed) == fingerprint) return account;
    if (account.spent_ < cheapest->spent_) cheapest = &account;
  }
  cheapest->spent_ = 0;
  cheapest->has_looked_ = false;
  cheapest->fingerprint_ = fingerprint;
  return *cheapest;
}

std::string Account::note_key(Context& context) const {
  return cat("paid\n", version(), "\n", context.backend().compiler_identity(), "\n", fingerprint_.load());
}

bool Account::pays(Context& context, Work work) {
  if (compile_mode() == CompileMode::never || !context.backend().can_compile()) return false;
  const int threads = is_worth_threads(work.cost) ? cpu_threads() : 1;
  const double time = double(spent_) + double(work.cost) * operation_time / threads;
  if (time >= compile_time + compile_time_for_step * double(work.steps)) return true;
  return time >= load_time && !has_looked_.exchange(true) && disk_cache::find_note(note_key(context));
}

void Account::run(Context& context, Work work, const std::function<void()>& interpreted,
                  const std::function<void()>& compiled) {
  if (pays(context, work)) {
    try {
      compiled();
      spent_ = paid;
      if (const std::string key = note_key(context); !disk_cache::find_note(key))
        disk_cache::store_note(key, "");
      return;
    } catch (const DeviceError&) {
      spent_ = 0;  // The compiler did not run, nor did the kernel. It gets another try as late as the first.
    }
  }
  const auto start = std::chrono::steady_clock::now();
  interpreted();
  spent_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

}  // namespace isokern::runtime
