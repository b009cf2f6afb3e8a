#include "array/hold.hpp"

#include <chrono>
#include <thread>

#include "array/storage.hpp"

namespace isokern::detail {

void pause_for_turn(int turn) {
  turn < 64 ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void WriteGate::wait() {
  ++waiting_;
  wait_until([&] { return holds_ == 0; });
  --waiting_;
}

bool is_current(const Sources& sources) {
  return std::all_of(sources.begin(), sources.end(),
                     [](const Source& source) { return source.storage->gate.writes() == source.writes; });
}

Hold::Hold(const Sources& sources) {
  for (const Source& source : sources) gates_.push_back(&source.storage->gate);
  // Writers go first, or a stream of holds could keep them out. Nothing is held yet, so none waits for us.
  for (const WriteGate* gate : gates_) wait_until([&] { return gate->waiting_ == 0; });
  for (WriteGate* gate : gates_) ++gate->holds_;
}

Hold::~Hold() {
  for (WriteGate* gate : gates_) --gate->holds_;
}

}  // namespace isokern::detail
