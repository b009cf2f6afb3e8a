#include "runtime/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "core/files.hpp"
#include "core/quotas.hpp"
#include "core/text.hpp"
#include "isokern/device.hpp"
#include "isokern/error.hpp"

namespace isokern {
namespace {

constexpr int max_threads = 1024;
constexpr int spins_before_sleep = 2000;  // tens of microseconds: bridges back-to-back launches
std::atomic<int> thread_count{0};

int usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : int(std::thread::hardware_concurrency());
  return std::clamp(std::min(cores, quotas().cores), 1, max_threads);
}

int threads_from_environment() {
  const std::string text = setting("ISOKERN_THREADS");
  if (text.empty()) return usable_cores();
  int count = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), count);
  if (*parsed.ptr != '\0' || count < 1 || count > max_threads) {
    throw ValueError(cat("ISOKERN_THREADS is '", text, "': use a whole number from 1 to ", max_threads));
  }
  return count;
}

template <class T>
void await_change(const std::atomic<T>& value, T old) {
  for (int spin = 0; spin < spins_before_sleep; ++spin) {
    if (value.load() != old) return;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }
  value.wait(old);
}

class ThreadPool {
 public:
  bool try_run(std::int64_t count, runtime::RangeTask task, const void* state, int threads) {
    if (busy_.exchange(true)) return false;
    grow(threads - 1);
    task_ = task, state_ = state, threads_ = threads;
    for (int k = 0; k < threads; ++k) {
      shares_[k].next.store(k ? shares_[k - 1].end : 0, std::memory_order_relaxed);
      shares_[k].end = count / threads * (k + 1) + std::min<std::int64_t>(count % threads, k + 1);
    }
    open_ = true;
    ++job_;
    job_.notify_all();
    work(0);
    // A worker that has not woken by now is not waited for: it finds the job closed.
    open_ = false;
    for (int inside; (inside = inside_.load()) != 0;) await_change(inside_, inside);
    busy_ = false;
    return true;
  }

 private:
  struct alignas(64) Share {
    std::atomic<std::int64_t> next{0};
    std::int64_t end = 0;
  };

  // A thread starts with the same share of each job, whose items may still be in its cache. Then it helps the
  // others. Pieces shrink towards a share's end: long streams for the prefetcher first, then an even finish.
  void work(int index) {
    for (int k = 0; k < threads_; ++k) {
      Share& share = shares_[(index + k) % threads_];
      for (std::int64_t begin = share.next.load(); begin < share.end;) {
        const std::int64_t end = begin + std::max<std::int64_t>(1, (share.end - begin) / 3);
        if (!share.next.compare_exchange_weak(begin, end)) continue;
        task_(state_, begin, end);
        begin = share.next.load();
      }
    }
  }

  void serve(int index, unsigned seen) {
    for (;;) {
      await_change(job_, seen);
      seen = job_.load();
      ++inside_;
      if (open_ && index < threads_) work(index);
      if (--inside_ == 0) inside_.notify_one();
    }
  }

  void grow(int workers) {
    if (workers_ >= workers) return;
    sigset_t asynchronous, before;  // The program's signals belong to the program's threads.
    sigfillset(&asynchronous);
    for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&asynchronous, fault);
    pthread_sigmask(SIG_SETMASK, &asynchronous, &before);
    try {
      for (; workers_ < workers; ++workers_)
        std::thread(&ThreadPool::serve, this, workers_ + 1, job_.load()).detach();
    } catch (const std::system_error&) {
      workers_ = workers;  // Out of threads: those we have do the work.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  runtime::RangeTask task_ = nullptr;
  const void* state_ = nullptr;
  int threads_ = 1, workers_ = 0;
  std::atomic<bool> busy_{false}, open_{false};
  alignas(64) std::atomic<unsigned> job_{0};
  alignas(64) std::atomic<int> inside_{0};
  Share shares_[max_threads];
};

ThreadPool& pool() {
  static ThreadPool* const instance = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&pool()) ThreadPool; });  // A child has no workers yet.
    return new ThreadPool;
  }();
  return *instance;
}

}  // namespace

int cpu_threads() {
  if (thread_count.load() == 0) thread_count = threads_from_environment();
  return thread_count.load();
}

void set_cpu_threads(int count) {
  if (count < 1 || count > max_threads) {
    throw ValueError(cat("set_cpu_threads: got ", count, "; use 1 to ", max_threads));
  }
  thread_count = count;
}

void runtime::parallel_for(std::int64_t count, RangeTask task, const void* state) {
  if (count <= 0) return;
  const int threads = cpu_threads();
  if (count == 1 || threads == 1 || !pool().try_run(count, task, state, threads)) task(state, 0, count);
}

void runtime::parallel_copy(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t piece = 256 << 10;
  parallel_for(std::int64_t((bytes + piece - 1) / piece), [&](std::size_t begin, std::size_t end) {
    std::memcpy(static_cast<char*>(to) + begin * piece, static_cast<const char*>(from) + begin * piece,
                std::min(end * piece, bytes) - begin * piece);
  });
}

}  // namespace isokern
