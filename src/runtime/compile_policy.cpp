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

bool may_compile(Context& context) {
  return compile_mode() != CompileMode::never && context.backend().can_compile();
}

constexpr int set_bits = 10, ways = 8;
constinit Account accounts[1 << set_bits][ways];

}  // namespace

CompileMode compile_mode() {
  if (chosen_mode.load(std::memory_order_relaxed) == unread_mode) set_compile_mode(mode_from_environment());
  return CompileMode(chosen_mode.load(std::memory_order_relaxed));
}

void set_compile_mode(CompileMode mode) { chosen_mode = int(mode); }

// A new kernel takes over the account in its set that has the least to lose.
Account& Account::of(std::uint64_t fingerprint) {
  auto& set = accounts[fingerprint * 0x9e3779b97f4a7c15 >> (64 - set_bits)];
  Account* cheapest = set;
  for (Account& account : set) {
    if (account.fingerprint_.load(std::memory_order_relaxed) == fingerprint) return account;
    if (account.spent_ < cheapest->spent_) cheapest = &account;
  }
  cheapest->spent_ = cheapest->saved_ = cheapest->earlier_ = 0;
  cheapest->has_looked_ = false;
  cheapest->fingerprint_ = fingerprint;
  return *cheapest;
}

void Account::save_all() {
  for (auto& set : accounts) {
    for (Account& account : set) account.save();
  }
}

std::string Account::key() const { return cat("time\n", version(), "\n", fingerprint_.load()); }

std::int64_t Account::time_on_disk() const {
  return std::atoll(disk_cache::find_time(key()).value_or("").c_str());
}

void Account::save() {
  const std::int64_t spent = spent_, more = spent - saved_.exchange(spent);
  if (more <= 0) return;
  const std::int64_t before = time_on_disk();
  if (before < paid) disk_cache::store_time(key(), cat(spent >= paid ? paid : before + more));
}

// Until loading a kernel would pay, the disk is not even asked.
bool Account::pays(Context& context, Work work) {
  if (!may_compile(context)) return false;
  const int threads = is_worth_threads(work.cost) ? cpu_threads() : 1;
  const double time = double(spent_) + double(work.cost) * operation_time / threads;
  if (time >= load_time && !has_looked_.exchange(true))
    earlier_ = std::max<std::int64_t>(0, time_on_disk() - saved_);
  return time + double(earlier_) >= compile_time + compile_time_for_step * double(work.steps);
}

void Account::run(Context& context, Work work, const std::function<void()>& interpreted,
                  const std::function<void()>& compiled) {
  if (pays(context, work)) {
    try {
      compiled();
      spent_ = paid;
      return save();
    } catch (const DeviceError&) {
      // The compiler did not run, nor did the kernel. It gets another try as late as the first.
      spent_ = saved_ = earlier_ = 0;
    }
  }
  const auto start = std::chrono::steady_clock::now();
  interpreted();
  const std::int64_t spent = spent_ +=
      std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  if (spent / 4 >= std::max<std::int64_t>(saved_, std::int64_t(load_time)) && may_compile(context)) save();
}

}  // namespace isokern::runtime
