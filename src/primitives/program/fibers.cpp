// All items take turns on one stack, and a waiting item's part of it is copied away. Kernels' frames are
// small, so that is cheaper than a thousand stacks, and no frame is too large for its share.
#include "primitives/program/fibers.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)0)
#endif

#if defined(__x86_64__)
// swapcontext makes a system call each time, which would be most of a barrier's cost.
extern "C" void isokern_switch_stack(void** save, void* next);
asm(R"(
  .pushsection .text
  .globl isokern_switch_stack
  .hidden isokern_switch_stack
  .type isokern_switch_stack, @function
isokern_switch_stack:
  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
  ret
  .popsection
)");
#else
#include <ucontext.h>
#endif

namespace isokern::primitives {
namespace {

constexpr std::size_t stack_bytes = 8 << 20, guard_bytes = 64 << 10;

// Where a fiber stopped.
struct Place {
  void* stack_pointer = nullptr;
#if defined(__x86_64__)
  void prepare(char* top, void (*start)()) {
    // Six registers, the address to return to, and a word that aligns the stack as a call would.
    auto** words = reinterpret_cast<void**>(top) - 8;
    words[6] = reinterpret_cast<void*>(start);
    words[0] = words[7] = nullptr;
    stack_pointer = words;
  }
  void switch_to(const Place& next) { isokern_switch_stack(&stack_pointer, next.stack_pointer); }
#else
  ucontext_t context;
  void prepare(char* top, void (*start)()) {
    getcontext(&context);
    context.uc_stack = {.ss_sp = top - (stack_bytes - guard_bytes), .ss_size = stack_bytes - guard_bytes};
    makecontext(&context, start, 0);
  }
  [[gnu::noinline]] void switch_to(const Place& next) {
    stack_pointer = static_cast<char*>(__builtin_frame_address(0)) - 512;
    swapcontext(&context, &next.context);
  }
#endif
};

class Scheduler {
 public:
  Scheduler() {
    void* memory = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {  // No exception can pass through the kernel that called us.
      std::fputs("isokern: no memory for a kernel's stack\n", stderr);
      std::abort();
    }
    mprotect(memory, guard_bytes, PROT_NONE);
    top_ = static_cast<char*>(memory) + stack_bytes;
  }
  ~Scheduler() { munmap(top_ - stack_bytes, stack_bytes); }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  static Scheduler& own() {
    thread_local Scheduler scheduler;
    return scheduler;
  }

  void run(void (*item)(void*, long), void* context, long count) {
    item_ = item;
    context_ = context;
    if (fibers_.size() < std::size_t(count)) fibers_.resize(count);
    for (current_ = 0; current_ < count; ++current_) {
      fibers_[current_].place.prepare(top_, start);
      resume();
    }
    for (bool some_wait = true; some_wait;) {
      for (long first = 0; first < count && in_warps_ > 0; first += 32) {
        while (release_lanes(first, std::min(32L, count - first))) {
        }
      }
      some_wait = false;
      for (long k = 0; k < count; ++k) {
        if (fibers_[k].state != State::at_barrier) continue;
        some_wait = true;
        wake(k);
      }
    }
  }

  void wait() { leave(State::at_barrier); }

  std::uint32_t meet(std::uint32_t lanes, const void* site) {
    const long own = current_;
    fibers_[own].lanes = lanes, fibers_[own].site = site;
    ++in_warps_;
    leave(State::in_warp);
    --in_warps_;
    return fibers_[own].lanes;
  }

 private:
  enum class State : std::uint8_t { ended, at_barrier, in_warp };
  struct Fiber {
    Place place;
    std::vector<char> saved;
    State state = State::ended;
    std::uint32_t lanes = 0;
    const void* site = nullptr;
  };

  static void start() {
    Scheduler& scheduler = own();
    scheduler.item_(scheduler.context_, scheduler.current_);
    scheduler.leave(State::ended);
  }

  void leave(State state) {
    fibers_[current_].state = state;
    fibers_[current_].place.switch_to(home_);
  }

  // Lets one set of a warp's lanes go on: one that is complete, or else the one that is least far in the
  // code.
  bool release_lanes(long first, long count) {
    const std::span<Fiber> warp(&fibers_[first], count);
    std::uint32_t chosen = 0;
    std::pair<bool, std::uintptr_t> earliest;
    for (const Fiber& fiber : warp) {
      if (fiber.state != State::in_warp) continue;
      std::uint32_t met = 0, alive = 0;
      for (long lane = 0; lane < count; ++lane) {
        const Fiber& other = warp[lane];
        const bool is_alike = other.lanes == fiber.lanes && (fiber.lanes || other.site == fiber.site);
        met |= std::uint32_t(other.state == State::in_warp && is_alike) << lane;
        alive |= std::uint32_t(other.state != State::ended) << lane;
      }
      const bool is_complete = ((fiber.lanes ? fiber.lanes : ~0U) & alive & ~met) == 0;
      const std::pair rank(fiber.lanes != 0, reinterpret_cast<std::uintptr_t>(fiber.site));
      if (is_complete || !chosen || rank < earliest) chosen = met, earliest = rank;
      if (is_complete) break;
    }
    for (long lane = 0; lane < count; ++lane) {
      if (!(chosen >> lane & 1)) continue;
      warp[lane].lanes = chosen;
      wake(first + lane);
    }
    return chosen != 0;
  }

  void wake(long k) {
    current_ = k;
    std::memcpy(fibers_[k].place.stack_pointer, fibers_[k].saved.data(), fibers_[k].saved.size());
    resume();
  }

  void resume() {
    Fiber& fiber = fibers_[current_];
    home_.switch_to(fiber.place);
    char* const used = static_cast<char*>(fiber.place.stack_pointer);
    ASAN_UNPOISON_MEMORY_REGION(used, top_ - used);
    if (fiber.state != State::ended) fiber.saved.assign(used, top_);
  }

  char* top_;
  Place home_;
  std::vector<Fiber> fibers_;
  long current_ = 0, in_warps_ = 0;
  void (*item_)(void*, long) = nullptr;
  void* context_ = nullptr;
};

}  // namespace

const Fibers& fibers() {
  static constexpr Fibers functions = {
      [](void (*item)(void*, long), void* context, long count) {
        Scheduler::own().run(item, context, count);
      },
      [] { Scheduler::own().wait(); },
      [](std::uint32_t lanes) { return Scheduler::own().meet(lanes, __builtin_return_address(0)); }};
  return functions;
}

}  // namespace isokern::primitives
