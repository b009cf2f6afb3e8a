#include "runtime/recorder.hpp"

#include <algorithm>
#include <mutex>

#include "isokern/error.hpp"

namespace isokern {

using Clock = std::chrono::steady_clock;

struct Profiler::State {
  struct Entry {
    ProfileRecord record;
    std::shared_ptr<runtime::Marker> before, after;
  };
  Clock::time_point start = Clock::now();
  std::vector<Entry> entries;
};

namespace {

struct Listeners {
  std::mutex mutex;
  std::vector<Profiler::State*> states;
};

Listeners& listeners() {
  static auto* const instance = new Listeners;
  return *instance;
}

double seconds_between(Clock::time_point from, Clock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

void publish(Profiler::State::Entry entry, Clock::time_point start) {
  std::lock_guard lock(listeners().mutex);
  for (Profiler::State* state : listeners().states) {
    entry.record.start = seconds_between(state->start, start);
    state->entries.push_back(entry);
  }
}

bool is_transfer(Phase phase) { return phase == Phase::upload || phase == Phase::download; }

}  // namespace

namespace runtime {

Counters totals;
std::atomic<int> active_profilers{0};

void HostSpan::begin() {
  if (is_transfer(phase_)) context_.synchronize();
  active_ = true;
  start_ = Clock::now();
}

void HostSpan::end() noexcept try {
  if (is_transfer(phase_)) context_.synchronize();
  const double seconds = seconds_between(start_, Clock::now());
  publish({{phase_, std::string(name_), context_.info().name, 0, seconds, bytes_}}, start_);
} catch (const std::exception&) {
  return;  // The operation itself reports a failed device.
}

void DeviceSpan::begin() {
  start_ = Clock::now();
  before_ = context_.backend().mark(queue_);
}

void DeviceSpan::end() noexcept try {
  std::shared_ptr<Marker> after = context_.backend().mark(queue_);
  publish({{Phase::kernel, std::string(name_), context_.info().name}, std::move(before_), after}, start_);
} catch (const std::exception&) {
  return;
}

}  // namespace runtime

Profiler::Profiler() : state_(std::make_unique<State>()) {
  std::lock_guard lock(listeners().mutex);
  listeners().states.push_back(state_.get());
  ++runtime::active_profilers;
}

Profiler::~Profiler() { stop(); }

void Profiler::stop() {
  std::lock_guard lock(listeners().mutex);
  runtime::active_profilers -= int(std::erase(listeners().states, state_.get()));
}

std::vector<ProfileRecord> Profiler::records() const {
  std::unique_lock lock(listeners().mutex);
  const std::vector<State::Entry> entries = state_->entries;
  lock.unlock();
  std::vector<ProfileRecord> records;
  for (const State::Entry& entry : entries) {
    records.push_back(entry.record);
    if (entry.after) records.back().seconds = entry.after->seconds_since(*entry.before);
  }
  return records;
}

struct Event::State {
  runtime::Context& context;
  std::unique_ptr<runtime::Marker> marker;
};

Event::Event(Device device) : state_(new State{device.context(), device.context().queue.mark()}) {}

void Event::wait() const {
  state_->context.backend();
  state_->context.blaming_kernels([&] { state_->marker->wait(); });
}

bool Event::done() const { return state_->marker->done(); }

double Event::seconds_since(const Event& earlier) const {
  if (&state_->context != &earlier.state_->context)
    throw ValueError("the two events are on different devices");
  return state_->marker->seconds_since(*earlier.state_->marker);
}

Counters counters() {
  Counters copy;
  for (auto counter :
       {&Counters::compiles, &Counters::disk_cache_hits, &Counters::launches, &Counters::allocations,
        &Counters::allocated_bytes, &Counters::uploaded_bytes, &Counters::downloaded_bytes}) {
    copy.*counter = __atomic_load_n(&(runtime::totals.*counter), __ATOMIC_RELAXED);
  }
  return copy;
}

}  // namespace isokern
