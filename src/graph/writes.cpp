#include "graph/writes.hpp"

#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/orphans.hpp"
#include "graph/run.hpp"
#include "primitives/map/map.hpp"

namespace isokern::detail {
namespace {

constexpr std::size_t bytes_worth_a_copy = 64 << 10;

constinit std::atomic<std::uint64_t> writes_begun{0}, writes_ended{0};

// While it lives, this thread may take lazy arrays out of a write's way.
struct Write {
  Write() = default;
  Write(const Write&) = delete;
  ~Write() { ++writes_ended; }

  const std::uint64_t number = ++writes_begun, began = graph_clock();
};

void replace_recipe(Storage& storage, Recipe recipe) {
  std::unique_lock lock(graph_lock());
  if (storage.is_ready()) return;
  const Inputs old = storage.set_recipe(std::move(recipe));
  lock.unlock();
}

// A lazy value that reads a target, and is stored to one of its own shape and dtype, need not be computed
// apart: afterwards it is that target's items.
struct Absorbed {
  Storage* value;
  const Store* store;
  bool reads_target = false;
};

// The lazy arrays that stand in a write's way.
class Obstacles {
 public:
  Obstacles(std::uint64_t write_began, std::span<Absorbed> absorbed)
      : write_began_(write_began), absorbed_(absorbed) {}

  // Needs the graph's lock. False if it must be cleared first. Readers that come after the write began race
  // with it anyway, and must not keep it waiting.
  bool is_clear(Storage& target) {
    target_ = &target;
    const std::uint64_t walk = new_walk();
    for (SmallVector<Storage*, 8> open = {&target}; !open.empty();) {
      Storage& storage = *open.back();
      open.pop_back();
      must_wait_ |= storage.notes.is_withdrawn;
      if (&storage != &target && is_end(storage)) continue;
      for (const Input* at = storage.first_reader(); at; at = at->next) {
        if (&storage == &target && at->reader->notes.made_at >= write_began_) continue;
        if (std::exchange(at->reader->notes.walk, walk) != walk) open.push_back(at->reader);
      }
    }
    return !must_wait_ && readers_.empty() && target.holds == 0;
  }

  void clear(int turn) {
    std::size_t bytes = 0;
    for (const StoragePtr& reader : readers_) bytes += reader->bytes();
    if (must_wait_) return pause_for_turn(turn);
    if (bytes > bytes_worth_a_copy && bytes / 2 > target_->bytes() && !target_->exported)
      return hand_readers_a_copy();
    if (!readers_.empty()) return evaluate(readers_);
    ++target_->waiting_writers;
    wait_until([&] { return target_->holds == 0; });
    --target_->waiting_writers;
  }

 private:
  // Values without a name go when their readers do.
  bool is_end(Storage& storage) {
    bool is_absorbed = false;
    for (Absorbed& known : absorbed_) {
      if (known.value == &storage) known.reads_target = is_absorbed = true;
    }
    if (is_absorbed) return true;
    if (!storage.is_named() && storage.first_reader()) return false;
    if (StoragePtr alive = storage.weak_from_this().lock()) readers_.push_back(std::move(alive));
    return true;
  }

  // They then stay lazy, and may never be computed.
  void hand_readers_a_copy() {
    Storage& target = *target_;
    target.finish_arrival();
    const runtime::View bytes{target.buffer(), uint8, Layout::contiguous({std::int64_t(target.bytes())})};
    const auto copy = make_recycled<Storage>(target.context, target.dtype, target.layout);
    copy->origin = target.origin;
    copy->start_with(primitives::duplicate(bytes).buffer);
    const std::lock_guard lock(graph_lock());
    for (Input *at = target.first_reader(), *next = nullptr; at; at = next) {
      next = at->next;
      if (at->reader->notes.made_at < write_began_) target.hand_reader_to(*at, copy);
    }
    note_orphan(*copy);
  }

  std::uint64_t write_began_;
  std::span<Absorbed> absorbed_;
  Storage* target_ = nullptr;
  std::vector<StoragePtr> readers_;
  bool must_wait_ = false;
};

class Attempt {
 public:
  explicit Attempt(std::span<Store> stores) : stores_(stores) {}
  Attempt(const Attempt&) = delete;
  ~Attempt() {
    if (!has_withdrawn_) return;
    const std::lock_guard lock(graph_lock());
    for (const Absorbed& known : absorbed_) known.value->notes.is_withdrawn = false;
  }

  // False if it had something else to do first.
  bool try_to_run(std::uint64_t began, int turn, bool& may_find_rounds) {
    read_values();
    Obstacles obstacles(began, {absorbed_.data(), absorbed_.size()});
    std::unique_lock lock(graph_lock());
    for (const Store& store : stores_) {
      if (obstacles.is_clear(*handle_of(store.target).storage)) continue;
      lock.unlock();
      obstacles.clear(turn);
      return false;
    }
    absorbed_.resize(std::remove_if(absorbed_.begin(), absorbed_.end(),
                                    [](const Absorbed& known) { return !known.reads_target; }) -
                     absorbed_.begin());

    Survey survey;
    const bool is_surveyed =
        std::all_of(roots_.begin(), roots_.end(), [&](Storage* root) { return survey.add(*root); });
    Schedule schedule(survey, kernels_);
    if (is_surveyed) decide(schedule);
    const bool must_wait = !is_surveyed || schedule.must_yield();
    const bool finds_rounds = !must_wait && may_find_rounds && may_have_rounds(survey, kernels_);
    Store* const unsafe = must_wait || finds_rounds ? nullptr : first_unsafe();
    if (!must_wait && !finds_rounds && !unsafe) {
      schedule.accept();
      for (const Absorbed& known : absorbed_) has_withdrawn_ = known.value->notes.is_withdrawn = true;
      lock.unlock();
      run(kernels_);
      for (const Store& store : stores_) note_write(handle_of(store.target));
      for (const Absorbed& known : absorbed_) absorb(known);
      return true;
    }
    lock.unlock();
    kernels_.clear();
    if (must_wait) pause_for_turn(turn);
    if (finds_rounds) may_find_rounds = false, run_rounds({roots_.data(), roots_.size()});
    if (unsafe)
      unsafe->value =
          unsafe->value.array()->is_lazy() ? eval(*unsafe->value.array()) : unsafe->value.array()->copy();
    return false;
  }

 private:
  void read_values() {
    values_.reserve(stores_.size());
    for (const Store& store : stores_) {
      const Handle& target = handle_of(store.target);
      const Input& value = values_.emplace_back(input_of(store.value, target.dtype));
      if (!value.storage) continue;
      roots_.push_back(value.storage.get());
      if (!value.storage->is_ready() && !value.view && value.dtype == target.dtype &&
          value.storage->shape() == target.layout.shape && !target.storage->exported)
        absorbed_.push_back({value.storage.get(), &store});
    }
  }

  void decide(Schedule& schedule) {
    const Handle& first = handle_of(stores_[0].target);
    FusedKernel& kernel =
        schedule.last_kernel(first.storage->context, first.layout.shape, FusedKernel::Kind::map);
    for (std::size_t k = 0; k < stores_.size(); ++k) {
      const Handle& target = handle_of(stores_[k].target);
      kernel.outputs.push_back({schedule.want(kernel, values_[k]), target.owner, &target});
    }
    for (const Absorbed& known : absorbed_) schedule.let_go(*known.value);
    schedule.decide();
  }

  // One whose value could be read after another thread of the kernel wrote it.
  Store* first_unsafe() const {
    const FusedKernel& kernel = *kernels_.back();
    for (std::size_t k = 0; k < stores_.size(); ++k) {
      for (const Store& other : stores_) {
        const Handle& target = handle_of(other.target);
        if (kernel.reads_elsewhere(kernel.outputs[k].term, *target.storage, target.dtype, target.layout))
          return &stores_[k];
      }
    }
    return nullptr;
  }

  static void absorb(const Absorbed& known) {
    Recipe recipe;
    recipe.inputs.push_back(input_of(known.store->target, known.value->dtype));
    replace_recipe(*known.value, std::move(recipe));
  }

  std::span<Store> stores_;
  std::vector<Input> values_;
  SmallVector<Storage*, 4> roots_;
  SmallVector<Absorbed, 4> absorbed_;
  Kernels kernels_;
  bool has_withdrawn_ = false;
};

}  // namespace

WriteWatch::WriteWatch() : ended_(writes_ended) {}

bool WriteWatch::has_seen_a_write() const { return writes_begun.fetch_add(0) != ended_; }

void check_writable(const Array& array) {
  const Handle& handle = handle_of(array);
  if (handle.storage->read_only) throw ValueError("the array is read-only");
  if (handle.layout.repeats_items())
    throw ValueError("a broadcast array is read-only, since its items repeat: copy it first");
}

void store_readers(Storage& storage) {
  const Write write;
  for (int turn = 0; storage.first_reader() || storage.holds > 0; ++turn) {
    Obstacles obstacles(write.began, {});
    if (const std::lock_guard lock(graph_lock()); obstacles.is_clear(storage)) break;
    obstacles.clear(turn);
  }
}

void release_readers(Storage& storage) {
  store_readers(storage);
  storage.buffer()->drop_mirror();
}

runtime::View writable(const Array& array) {
  check_writable(array);
  runtime::View view = readable(array);
  release_readers(*handle_of(array).storage);
  note_write(handle_of(array));
  return view;
}

bool try_to_redefine(const Array& target, const Argument& value) {
  const Handle& handle = handle_of(target);
  Storage& storage = *handle.storage;
  if (storage.is_ready() || !handle.is_whole()) return false;
  const Write write;
  const auto old = make_recycled<Storage>(storage.context, storage.dtype, storage.layout);
  old->origin = storage.origin;
  Recipe recipe;
  Input& input = recipe.inputs.emplace_back(input_of(value, storage.dtype));
  if (input.storage == handle.owner) input.storage = old;
  {
    const std::lock_guard lock(graph_lock());
    const Storage::Notes& notes = storage.notes;
    if (storage.is_ready() || notes.is_planned || notes.is_withdrawn || notes.tape != old->notes.tape)
      return false;
    storage.hand_over_to(old, std::move(recipe));
  }
  try {
    evaluate(storage);
  } catch (...) {
    Recipe unchanged;
    unchanged.inputs.push_back({old, old->dtype, old->dtype});
    replace_recipe(storage, std::move(unchanged));
    throw;
  }
  return true;
}

void store_together(std::span<Store> stores) {
  free_orphans();
  const Write write;
  bool may_find_rounds = true;
  for (int turn = 0; !Attempt(stores).try_to_run(write.began, turn, may_find_rounds); ++turn) {
  }
  for (const Store& store : stores) handle_of(store.target).storage->buffer()->drop_mirror();
}

}  // namespace isokern::detail
