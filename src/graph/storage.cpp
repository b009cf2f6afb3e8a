#include "graph/storage.hpp"

#include <pthread.h>

#include "graph/capture.hpp"
#include "graph/orphans.hpp"

namespace isokern::detail {
namespace {

constinit SpinLock the_lock;
constinit std::atomic<std::uint64_t> the_clock{1};
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { the_lock.lock(); }, [] { the_lock.unlock(); }, [] { the_lock.unlock(); });

std::uint32_t mixed(std::uint32_t hash, std::uint64_t word) {
  return std::uint32_t((hash + word + (std::uint64_t(hash) << 32)) * 0x9e3779b97f4a7c15 >> 32);
}

// A long chain of recipes would overflow the stack if each freed the next.
void free_in_turn(Inputs& inputs) {
  struct Freeing {
    std::vector<Inputs>* queue;
    int depth;
  };
  constinit thread_local Freeing of_this_thread{};
  Freeing& freeing = of_this_thread;
  if (freeing.depth == 32) return freeing.queue->push_back(std::move(inputs));
  std::vector<Inputs> own;
  if (freeing.depth++ == 0) freeing.queue = &own;
  for (inputs.clear(); !own.empty(); inputs.clear()) {
    inputs = std::move(own.back());
    own.pop_back();
  }
  --freeing.depth;
}

}  // namespace

SpinLock& graph_lock() { return the_lock; }
std::uint64_t graph_clock() { return the_clock.load(std::memory_order_relaxed); }

std::uint64_t new_walk() {
  static std::uint64_t walks = 0;
  return ++walks;
}

std::uint32_t stored_signature(DType dtype, std::int64_t size) { return mixed(dtype.id(), size); }

void Storage::count_backlog() {
  constexpr std::uint64_t longest_gap = 32;  // Operations between two on one path are part of the pile too.
  std::uint32_t count = 1;
  for (const Input& input : recipe_.inputs) {
    if (!input.storage || input.storage->is_ready()) continue;
    const auto gap = std::uint32_t(std::min(longest_gap, notes.made_at - input.storage->notes.made_at));
    count = std::max(count, input.storage->backlog + gap);
  }
  backlog.store(count, std::memory_order_relaxed);
}

Storage::Storage(runtime::Context& context, DType dtype, const Layout& layout)
    : context(context), dtype(dtype), layout(layout), size(layout.size()) {
  notes.tape = current_tape_id();
  notes.made_at = the_clock.fetch_add(1, std::memory_order_relaxed);
}

Storage::~Storage() {
  if (recipe_.inputs.empty() && !__atomic_load_n(&notes.is_orphan, __ATOMIC_ACQUIRE)) return;
  std::unique_lock lock(the_lock);
  if (notes.is_orphan) forget_orphan(*this);
  Inputs inputs = unlink_inputs();
  lock.unlock();
  free_in_turn(inputs);
}

void Storage::start_with(runtime::BufferPtr buffer) {
  std::fill_n(notes.signatures, 3, stored_signature(dtype, size));
  notes.stored_at = notes.made_at;
  note_stored(buffer->bytes());
  buffer_ = std::move(buffer);
  ready_.store(true, std::memory_order_release);
}

void Storage::link(Input& input) {
  input.previous = nullptr;
  input.next = first_reader();
  if (input.next) input.next->previous = &input;
  readers_.store(&input, std::memory_order_relaxed);
  ++notes.readers;
}

namespace {

void unlink(Input& input, std::atomic<Input*>& first) {
  if (input.next) input.next->previous = input.previous;
  if (input.previous) {
    input.previous->next = input.next;
  } else {
    first.store(input.next, std::memory_order_relaxed);
  }
  --input.storage->notes.readers;
}

}  // namespace

Inputs Storage::unlink_inputs() {
  for (Input& input : recipe_.inputs) {
    if (input.storage) unlink(input, input.storage->readers_);
  }
  return std::exchange(recipe_.inputs, {});
}

void Storage::hand_reader_to(Input& input, const StoragePtr& other) {
  unlink(input, readers_);
  input.storage = other;
  other->link(input);
}

void Storage::hand_over_to(const StoragePtr& heir, Recipe recipe) {
  while (first_reader()) hand_reader_to(*first_reader(), heir);
  for (Input& input : recipe_.inputs) input.reader = heir.get();
  heir->recipe_ = std::exchange(recipe_, {});
  const std::uint32_t readers = heir->notes.readers;
  heir->notes = std::exchange(notes, {.made_at = heir->notes.made_at, .tape = notes.tape});
  heir->notes.readers = readers;
  heir->backlog.store(backlog, std::memory_order_relaxed);
  heir->dropped_at.store(graph_clock(), std::memory_order_relaxed);
  const Inputs none = set_recipe(std::move(recipe));
}

Inputs Storage::set_recipe(Recipe recipe) {
  Inputs old = unlink_inputs();
  recipe_ = std::move(recipe);
  auto& [own, near, deep] = notes.signatures;
  own = mixed(mixed(stored_signature(dtype, size), reinterpret_cast<std::uintptr_t>(recipe_.operation)),
              recipe_.along << 16 | int(recipe_.fold.kind) << 8 | (int(recipe_.kind) + 1));
  near = deep = own;
  notes.reads_memory = false;
  for (Input& input : recipe_.inputs) {
    if (!input.storage) continue;
    input.reader = this;
    input.storage->link(input);
    near = mixed(near, input.storage->notes.signatures[0]);
    deep = mixed(deep, input.storage->notes.signatures[1]);
    notes.reads_memory |= input.storage->is_ready() || input.storage->notes.reads_memory;
  }
  count_backlog();
  return old;
}

Inputs Storage::set_buffer(runtime::BufferPtr& buffer) {
  if (is_ready()) return {};
  note_stored(buffer->bytes());
  buffer_ = std::move(buffer);
  notes.stored_at = graph_clock();
  backlog.store(0, std::memory_order_relaxed);
  ready_.store(true, std::memory_order_release);
  return unlink_inputs();
}

void Storage::expect(std::unique_ptr<Arrival> arrival) {
  finish_arrival();
  std::lock_guard lock(arrival_lock_);
  arrival_ = std::move(arrival);
  arriving_ = true;
}

bool Storage::exclude_arrival(DType item, const Layout& view, Box& box) const {
  std::lock_guard lock(arrival_lock_);
  return !arrival_ || arrival_->exclude(item, view, box);
}

void Storage::finish_arrival(bool last_axis_only) {
  if (!is_arriving()) return;
  std::lock_guard lock(arrival_lock_);
  if (arrival_ && last_axis_only) return arrival_->finish_last_axis();
  if (arrival_) arrival_->finish();
  arrival_.reset();
  arriving_ = false;
}

Handle::Handle(StoragePtr owner, DType dtype, const Layout& layout)
    : storage(owner.get()), owner(std::move(owner)), dtype(dtype), layout(layout), maker(current_maker()) {
  storage->handles.fetch_add(1, std::memory_order_relaxed);
}

Handle::~Handle() {
  if (storage->handles.fetch_sub(1, std::memory_order_relaxed) > 1 || !storage->first_reader()) return;
  if (!storage->is_ready()) {
    storage->dropped_at.store(graph_clock(), std::memory_order_relaxed);
    return;
  }
  std::lock_guard lock(the_lock);
  note_orphan(*storage);
}

void refuse_null_array() {
  throw ValueError("the array was default-constructed or moved from: assign one before using it");
}

Array array_of(StoragePtr storage) {
  const Storage& whole = *storage;
  return Array(make_recycled<Handle>(std::move(storage), whole.dtype, whole.layout));
}

Array array_of(runtime::View view) {
  auto storage = make_recycled<Storage>(view.context(), view.dtype, Layout::contiguous(view.layout.shape));
  storage->start_with(std::move(view.buffer));
  return Array(make_recycled<Handle>(std::move(storage), view.dtype, view.layout));
}

Array view_of(const Array& base, DType dtype, const Layout& layout) {
  checked_size(layout.shape, dtype.size());
  return Array(make_recycled<Handle>(handle_of(base).owner, dtype, layout));
}

bool may_overlap(const Storage& a, DType a_dtype, const Layout& a_layout, const Storage& b, DType b_dtype,
                 const Layout& b_layout) {
  if (&a == &b) return may_overlap(a_layout, a_dtype.size(), b_layout, b_dtype.size());
  if (!a.exported || !b.exported || &a.context != &b.context) return false;
  // The same memory may have been imported twice, or exported and imported back.
  const runtime::Buffer &first = *a.buffer(), &second = *b.buffer();
  if (!a.context.limits().has_addresses) return first.memory() == second.memory();
  return first.address() < second.address() + second.bytes() &&
         second.address() < first.address() + first.bytes();
}

}  // namespace isokern::detail
