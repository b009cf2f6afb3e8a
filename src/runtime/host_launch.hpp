// Work that the library's own code does in a CPU kernel's place.
#pragma once

#include <new>

#include "isokern/error.hpp"
#include "runtime/float_mode.hpp"
#include "runtime/recorder.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::runtime {

/// Its lifetime is counted and profiled as one launch, and has a kernel's floating-point mode.
class HostLaunch {
 public:
  /// `name` must outlive it.
  HostLaunch(Context& context, std::string_view name, bool continues = false) : span_(context, name) {
    count(&Counters::launches, !continues);
    if (Tape* tape = current_tape()) tape->spoil();  // With no compiler, each call runs the function itself.
  }

  /// Runs `body(begin, end)` over the pieces, on the pool if they take many simple operations. It may
  /// allocate.
  template <class Body>
  void run(std::int64_t pieces, std::size_t cost, const Body& body) const {
    std::atomic<bool> failed{false};
    const auto run_some = [&](std::int64_t begin, std::int64_t end) {
      const StandardFloatMode mode;
      try {
        body(begin, end);
      } catch (const std::bad_alloc&) {
        failed = true;
      }
    };
    is_worth_threads(cost) ? parallel_for(pieces, run_some) : run_some(0, pieces);
    if (failed) throw MemoryError("cpu: there is no memory left for a block of items");
  }

 private:
  DeviceSpan span_;
  StandardFloatMode mode_;
};

}  // namespace isokern::runtime
