#include "array/storage.hpp"

#include "array/evaluate.hpp"
#include "core/text.hpp"
#include "isokern/interop.hpp"

namespace isokern::detail {

Recipe Storage::recipe() const {
  for (;; wait_until([&] { return !withdrawn_; })) {
    std::lock_guard lock(mutex_);
    if (!withdrawn_) return recipe_;
  }
}

bool Storage::has_recipe(const Node& node) const {
  std::lock_guard lock(mutex_);
  return !withdrawn_ && recipe_.node.get() == &node;
}

bool Storage::withdraw_recipe(const Node& node) {
  std::lock_guard lock(mutex_);
  return recipe_.node.get() == &node && !withdrawn_.exchange(true);
}

void Storage::set_recipe(const std::shared_ptr<Storage>& self, Recipe recipe) {
  const Sources sources = recipe.sources;
  const NodePtr keeps_sources = recipe.node;
  {
    std::lock_guard lock(self->mutex_);
    std::swap(self->recipe_, recipe);
  }
  for (const Source& source : sources) source.storage->add_reader(self);
}

void Storage::set_buffer(runtime::BufferPtr buffer) {
  NodePtr finished;  // freed after the lock
  std::lock_guard lock(mutex_);
  if (is_ready()) return;
  buffer_ = std::move(buffer);
  finished = std::move(recipe_.node);
  recipe_.sources = {};
  ready_.store(true, std::memory_order_release);
}

void Storage::add_reader(const std::shared_ptr<Storage>& reader) {
  std::lock_guard lock(mutex_);
  if (readers_.size() == readers_.capacity()) {
    std::erase_if(readers_, [](const std::weak_ptr<Storage>& known) { return known.expired(); });
    readers_.reserve(std::max<std::size_t>(4, 2 * readers_.size()));
  }
  readers_.push_back(reader);
}

std::vector<std::shared_ptr<Storage>> Storage::lazy_readers() {
  std::vector<std::shared_ptr<Storage>> alive;  // freed after the lock
  {
    std::lock_guard lock(mutex_);
    std::erase_if(readers_, [&](const std::weak_ptr<Storage>& known) {
      std::shared_ptr<Storage> reader = known.lock();
      return !reader || alive.emplace_back(std::move(reader))->is_ready();
    });
  }
  std::erase_if(alive, [](const std::shared_ptr<Storage>& reader) { return reader->is_ready(); });
  return alive;
}

void Storage::expect(std::unique_ptr<Arrival> arrival) {
  finish_arrival();
  std::lock_guard lock(mutex_);
  arrival_ = std::move(arrival);
  arriving_ = true;
}

bool Storage::exclude_arrival(DType dtype, const Layout& view, Box& box) const {
  std::lock_guard lock(mutex_);
  return !arrival_ || arrival_->exclude(dtype, view, box);
}

void Storage::finish_arrival() {
  if (!is_arriving()) return;
  std::lock_guard lock(mutex_);
  if (arrival_) arrival_->finish();
  arrival_.reset();
  arriving_ = false;
}

void refuse_null_array() {
  throw ValueError("the array was default-constructed or moved from: assign one before using it");
}

Array array_of(runtime::View view) {
  auto storage = std::make_shared<Storage>(view.context(), view.dtype, view.layout);
  storage->set_buffer(std::move(view.buffer));
  return array_of(std::move(storage));
}

Array view_of(const Array& base, DType dtype, const Layout& layout) {
  checked_size(layout.shape, dtype.size());
  return Array(
      std::make_shared<const Handle>(Handle{handle_of(base).storage, dtype, layout, storage_of(base)}));
}

runtime::View readable(const Array& array) {
  const Handle& handle = handle_of(array);
  evaluate(*handle.storage);
  handle.storage->finish_arrival();
  return {handle.storage->buffer(), handle.dtype, handle.layout};
}

void check_writable(const Array& array) {
  const Handle& handle = handle_of(array);
  if (handle.storage->read_only) throw ValueError("the array is read-only");
  if (handle.layout.repeats_items())
    throw ValueError("a broadcast array is read-only, since its items repeat: copy it first");
}

void release_readers(Storage& storage, std::span<Storage* const> spared) {
  storage.gate.announce_write();
  storage.gate.wait_for_holds();  // They may enrol more readers.
  for (const std::shared_ptr<Storage>& reader : storage.lazy_readers()) {
    if (std::find(spared.begin(), spared.end(), reader.get()) != spared.end()) continue;
    const Recipe recipe = reader->recipe();  // It may have changed since the reader enrolled.
    if (std::any_of(recipe.sources.begin(), recipe.sources.end(),
                    [&](const Source& source) { return source.storage == &storage; }))
      evaluate(*reader);
  }
  storage.gate.wait_for_holds();  // Other threads may be evaluating the same readers.
  storage.buffer()->drop_mirror();
}

runtime::View writable(const Array& array) {
  check_writable(array);
  runtime::View view = readable(array);
  release_readers(*handle_of(array).storage);
  return view;
}

bool may_overlap(const Storage& a, DType a_dtype, const Layout& a_layout, const Storage& b, DType b_dtype,
                 const Layout& b_layout) {
  if (&a == &b) return may_overlap(a_layout, a_dtype.size(), b_layout, b_dtype.size());
  if (!a.exported || !b.exported || &a.context != &b.context) return false;
  // The same memory may have been imported twice, or exported and imported back.
  const runtime::Buffer &first = *a.buffer(), &second = *b.buffer();
  if (a.context.info().kind == DeviceKind::opencl) return first.memory() == second.memory();
  return first.address() < second.address() + second.bytes() &&
         second.address() < first.address() + first.bytes();
}

void ExportGuard::enter(const Storage& storage) {
  if (std::find(contexts_.begin(), contexts_.end(), &storage.context) != contexts_.end()) return;
  storage.context.backend().follow_others(0);
  contexts_.push_back(&storage.context);
}

void ExportGuard::leave() noexcept try {
  for (runtime::Context* context : contexts_) context->backend().precede_others(default_stream);
} catch (const Error&) {
  return;  // The device has failed, and its next use says so.
}

}  // namespace isokern::detail
