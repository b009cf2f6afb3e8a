// Which recording a call gets, and which are dropped.
#include "graph/journal.hpp"
#include "isokern/strict.hpp"
#include "jit/recording.hpp"

namespace isokern::detail {
namespace {

constexpr std::size_t most_recordings = 32, most_held_bytes = 256 << 20;

using RecordingList = std::vector<std::shared_ptr<Recording>>;

// Offsets count from the first argument over the same storage. The recording checks that one's own.
void add_arrays_to_key(JitCall& call) {
  for (const Array& array : call.arrays) {
    const Handle& handle = handle_of(array);
    const auto first = std::ranges::find(call.arrays, handle.storage,
                                         [](const Array& other) { return other.handle()->storage; });
    const std::int64_t words[] = {reinterpret_cast<std::intptr_t>(&handle.storage->context),
                                  handle.dtype.id(), first - call.arrays.begin(),
                                  byte_offset_of(handle) - byte_offset_of(*first->handle()),
                                  std::int64_t(handle.layout.rank())};
    call.key.add_bytes(words);
    for (std::size_t d = 0; d < handle.layout.rank(); ++d)
      call.key.add_bytes(std::pair(handle.layout.shape[d], handle.layout.strides[d]));
  }
  call.key.add_bytes(runtime::chosen_default());
  call.key.add_bytes(is_strict());  // Its checks are made while recording.
}

}  // namespace

struct Recordings::State {
  // The next with this call's key, from `place` on.
  std::shared_ptr<Recording> find(const JitCall& call, std::size_t& place) {
    const std::lock_guard lock(mutex);
    for (; place < list.size(); ++place) {
      if (list[place]->has_key_of(call)) return list[place];
    }
    return nullptr;
  }

  void move_to_front(const std::shared_ptr<Recording>& recording) {
    const std::lock_guard lock(mutex);
    if (const auto at = std::ranges::find(list, recording); at != list.end())
      std::rotate(list.begin(), at, at + 1);
  }

  // Returns the old list: freeing a recording may wait for a device or an interpreter.
  RecordingList add(const std::shared_ptr<Recording>& recording) {
    RecordingList kept = {recording};
    std::size_t bytes = recording->held_bytes();
    const std::lock_guard lock(mutex);
    for (const auto& older : list) {
      if (older->is_outdated() || kept.size() == most_recordings ||
          bytes + older->held_bytes() > most_held_bytes)
        continue;
      bytes += older->held_bytes();
      kept.push_back(older);
    }
    return std::exchange(list, std::move(kept));
  }

  // A first call may set up what later ones use. One that keeps new arrays every time cannot be replayed.
  void check_leak(const JitCall& call, bool has_leaked) {
    const std::lock_guard lock(mutex);
    const std::string key(has_leaked ? call.key.view() : "");
    if (std::exchange(leaking_key, key) != key || !has_leaked) return;
    throw ValueError(
        "jit: in each call the function keeps an array or a generator, as `self.w = self.w - g` or "
        "`history.append(x)` does, and a replay could not: return it, or write in place, as in `self.w -= "
        "g`");
  }

  std::mutex mutex;
  RecordingList list;  // The latest used is first.
  std::string leaking_key;
};

Recordings::Recordings() : state_(std::make_unique<State>()) {}
Recordings::~Recordings() = default;

bool Recordings::is_recording() { return runtime::current_tape() != nullptr; }

JitOutcome Recordings::run(JitCall& call, JitFunction& function) {
  if (journal::is_on) return function.run(call.arrays);  // A replay has no calls to note.
  add_arrays_to_key(call);
  for (std::size_t place = 0; const auto recording = state_->find(call, place); ++place) {
    std::optional<JitOutcome> outcome = recording->replay(call);
    if (!outcome) continue;
    if (place > 0) state_->move_to_front(recording);
    return std::move(*outcome);
  }
  Recording::Attempt attempt = Recording::make(call, function);
  state_->check_leak(call, attempt.has_leaked);
  if (attempt.recording) state_->add(attempt.recording);
  return std::move(attempt.outcome);
}

}  // namespace isokern::detail
