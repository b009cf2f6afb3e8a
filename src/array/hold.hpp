// What keeps a lazy array's value when one thread uses its graph while another writes to what it reads.
//
// A writer announces itself, waits for the holds, and evaluates the lazy arrays that read the storage. So a
// graph that was taken before the announcement is either held, or is seen to be stale and is not used.
#pragma once

#include <atomic>
#include <cstdint>

#include "isokern/detail/small_vector.hpp"

namespace isokern::detail {

class Storage;

/// One storage's side of it.
class WriteGate {
 public:
  std::uint32_t writes() const { return writes_; }
  int holds() const { return holds_; }
  void announce_write() { ++writes_; }
  /// The caller must have no hold of its own.
  void wait_for_holds() {
    if (holds_ != 0) wait();
  }

 private:
  friend class Hold;
  void wait();
  std::atomic<std::uint32_t> writes_{0};
  std::atomic<int> holds_{0}, waiting_{0};
};

/// A storage that a graph reads, and how often it had been written when the graph was made.
struct Source {
  Storage* storage;
  std::uint32_t writes;
};
using Sources = SmallVector<Source, 6>;

bool is_current(const Sources& sources);

/// While it lives, writers that come to the sources wait. Its thread must not wait for a writer meanwhile.
class Hold {
 public:
  explicit Hold(const Sources& sources);
  Hold(const Hold&) = delete;
  ~Hold();

 private:
  SmallVector<WriteGate*, 6> gates_;
};

void pause_for_turn(int turn);

/// Returns once `done()` holds. For waits that are rare, and may last as long as a compile.
template <class Done>
void wait_until(const Done& done) {
  for (int turn = 0; !done(); ++turn) pause_for_turn(turn);
}

}  // namespace isokern::detail
