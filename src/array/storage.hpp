#pragma once

#include <atomic>
#include <mutex>

#include "array/folds.hpp"
#include "array/hold.hpp"
#include "array/node.hpp"
#include "core/spin_lock.hpp"
#include "isokern/array.hpp"
#include "primitives/iteration.hpp"
#include "runtime/view.hpp"

namespace isokern::detail {

/// What an Array is: a view of a storage.
struct Handle {
  Storage* storage = nullptr;
  DType dtype;
  Layout layout;
  std::shared_ptr<Storage> owner;  ///< Null in the storage's own `whole`.
};

/// How to compute a storage: an expression, and perhaps a reduction of it.
struct Recipe {
  NodePtr node;
  Sources sources;  ///< The storages that the expression reads, each once.
  Fold fold;
  Shape shape;  ///< Of the expression.
  primitives::AxisMask along = 0;
};

/// Items that are on their way into a storage, such as a halo from another rank. Whatever uses the storage
/// waits for them, but a map first runs the part that does not touch them.
class Arrival {
 public:
  virtual ~Arrival() = default;
  virtual void finish() = 0;
  /// Shrinks `box` to where `view` touches only items that are already there. False if it cannot tell.
  virtual bool exclude(DType dtype, const Layout& view, Box& box) const = 0;
};

/// The items behind an array and its views: a buffer, or until it is evaluated a recipe.
class Storage {
 public:
  Storage(runtime::Context& context, DType dtype, const Layout& layout)
      : context(context), whole{this, dtype, layout} {}

  bool is_ready() const { return ready_.load(std::memory_order_acquire); }
  /// Once it is ready.
  const runtime::BufferPtr& buffer() const { return buffer_; }
  std::size_t bytes() const {
    return is_ready() ? buffer_->bytes() : whole.layout.size() * whole.dtype.size();
  }

  /// A copy, with a null node once it is ready.
  Recipe recipe() const;
  /// Whether `node` is still the way to compute it.
  bool has_recipe(const Node& node) const;
  /// Makes other threads wait for the recipe, which is about to be replaced. False if it is not `node`'s.
  bool withdraw_recipe(const Node& node);
  void restore_recipe() { withdrawn_ = false; }
  /// Also enrols `self` as a reader of the recipe's sources.
  static void set_recipe(const std::shared_ptr<Storage>& self, Recipe recipe);
  /// Does nothing if another thread was first.
  void set_buffer(runtime::BufferPtr buffer);
  /// They stay enrolled until they are ready, since another thread may write another part meanwhile.
  std::vector<std::shared_ptr<Storage>> lazy_readers();
  void add_reader(const std::shared_ptr<Storage>& reader);

  /// Exchanges the items of two ready storages of one size, which no lazy array reads.
  void swap_buffer(Storage& other) { buffer_.swap(other.buffer_); }

  void expect(std::unique_ptr<Arrival> arrival);
  bool is_arriving() const { return arriving_.load(std::memory_order_acquire); }
  /// As `Arrival::exclude`.
  bool exclude_arrival(DType dtype, const Layout& view, Box& box) const;
  void finish_arrival();

  runtime::Context& context;
  const Handle whole;
  WriteGate gate;
  /// Other libraries can reach the memory.
  std::atomic<bool> exported{false};
  bool read_only = false;

 private:
  mutable SpinLock mutex_;
  std::atomic<bool> ready_{false}, arriving_{false}, withdrawn_{false};
  runtime::BufferPtr buffer_;
  Recipe recipe_;
  std::vector<std::weak_ptr<Storage>> readers_;
  std::unique_ptr<Arrival> arrival_;
};

[[noreturn]] void refuse_null_array();

inline const Handle& handle_of(const Array& array) {
  if (!array.handle()) [[unlikely]]
    refuse_null_array();
  return *array.handle();
}

inline std::shared_ptr<Storage> storage_of(const Array& array) {
  const Handle& handle = handle_of(array);
  return handle.owner ? handle.owner : std::shared_ptr<Storage>(array.handle(), handle.storage);
}

inline Array array_of(std::shared_ptr<Storage> storage) {
  const Handle* whole = &storage->whole;
  return Array({std::move(storage), whole});
}

/// An array over a view's buffer, which no other array may have.
Array array_of(runtime::View view);
Array view_of(const Array& base, DType dtype, const Layout& layout);

/// Evaluates the array if it is lazy, and waits for items that are on their way.
runtime::View readable(const Array& array);
/// Also evaluates the lazy arrays that read it, so that it may change.
runtime::View writable(const Array& array);
void check_writable(const Array& array);
/// Evaluates the lazy arrays that read a storage, but for those spared.
void release_readers(Storage& storage, std::span<Storage* const> spared = {});

bool may_overlap(const Storage& a, DType a_dtype, const Layout& a_layout, const Storage& b, DType b_dtype,
                 const Layout& b_layout);

/// While it lives, the queue is ordered after other libraries' work on exported memory. Then theirs is
/// ordered after the queue.
class ExportGuard {
 public:
  ExportGuard() = default;
  ExportGuard(const ExportGuard&) = delete;
  ~ExportGuard() {
    if (!contexts_.empty()) leave();
  }
  void add(const Storage& storage) {
    if (storage.exported.load(std::memory_order_relaxed)) [[unlikely]]
      enter(storage);
  }

 private:
  void enter(const Storage& storage);
  void leave() noexcept;
  SmallVector<runtime::Context*, 2> contexts_;
};

}  // namespace isokern::detail
