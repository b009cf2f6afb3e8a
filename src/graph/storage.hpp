// The nodes of the graph. Each array's items are a storage: a buffer, or until it is evaluated a recipe over
// other storages.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/internal.hpp"
#include "core/recycling.hpp"
#include "core/spin_lock.hpp"
#include "graph/folds.hpp"
#include "graph/origin.hpp"
#include "isokern/array.hpp"
#include "primitives/iteration.hpp"
#include "runtime/view.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

struct Operation;
class Storage;
using StoragePtr = std::shared_ptr<Storage>;

/// Guards all recipes, the lists of readers, and what is marked as the graph's below. It is held to plan,
/// never to launch or to wait, and no storage may be freed under it.
SpinLock& graph_lock();

/// An operand of a recipe: items of a storage, or a number.
struct Input {
  StoragePtr storage;
  DType dtype, converted_to;
  std::unique_ptr<Layout> view;  ///< Null for all the storage's items in their own shape.
  SmallVector<char, 16> number;

  /// Its place among the readers of `storage`.
  Storage* reader = nullptr;
  Input *next = nullptr, *previous = nullptr;

  const Layout& layout() const;
};
using Inputs = std::vector<Input, Recycling<Input>>;

struct Recipe {
  enum class Kind : std::uint8_t {
    copy,       ///< The one input.
    operation,  ///< `operation` on the inputs, which broadcast.
    index,      ///< Each item's position under the one input's view. That has no storage.
    draw,       ///< `draw` at such positions, with the input's number as its key and its variable.
    gather,     ///< Items of the first input's whole storage, at the positions that the second gives.
    fold,       ///< `fold` of the one input, `along` some of its axes.
    join,       ///< The inputs, one after another along `axis`.
  };
  Kind kind = Kind::copy;
  std::uint8_t axis = 0;
  const Operation* operation = nullptr;
  const codegen::DrawFunction* draw = nullptr;
  Fold fold;
  primitives::AxisMask along = 0;
  Inputs inputs;
};

/// Items that are on their way into a storage, such as a halo from another rank. Whatever uses the storage
/// waits for them, but a map first runs the part that does not touch them.
class Arrival {
 public:
  virtual ~Arrival() = default;
  virtual void finish() = 0;
  /// Waits at least until `exclude` need not shrink the last axis.
  virtual void finish_last_axis() = 0;
  /// Shrinks `box` to where `view` touches only items that are already there. False if it cannot tell.
  virtual bool exclude(DType dtype, const Layout& view, Box& box) const = 0;
};

class Storage : public std::enable_shared_from_this<Storage> {
 public:
  Storage(runtime::Context& context, DType dtype, const Layout& layout);
  Storage(const Storage&) = delete;
  ~Storage();

  bool is_ready() const { return ready_.load(std::memory_order_acquire); }
  /// Once it is ready.
  const runtime::BufferPtr& buffer() const { return buffer_; }
  std::size_t bytes() const { return is_ready() ? buffer_->bytes() : size * dtype.size(); }
  const Shape& shape() const { return layout.shape; }

  /// For one that no other thread can reach yet.
  void start_with(runtime::BufferPtr buffer);
  /// Exchanges the items of two ready storages of one size, which no lazy array reads.
  void swap_buffer(Storage& other) { buffer_.swap(other.buffer_); }

  // These need the graph's lock. They return the old inputs, which must be freed after it.
  [[nodiscard]] Inputs set_recipe(Recipe recipe);
  /// Does nothing if another thread was first.
  [[nodiscard]] Inputs set_buffer(runtime::BufferPtr& buffer);
  const Recipe& recipe() const { return recipe_; }
  Input* first_reader() const { return readers_.load(std::memory_order_relaxed); }
  /// Makes one of its readers read `other` instead. The caller keeps this one alive.
  void hand_reader_to(Input& input, const StoragePtr& other);
  /// Gives its recipe and its readers to `heir`, which is new, and takes another recipe.
  void hand_over_to(const StoragePtr& heir, Recipe recipe);
  /// Sets `backlog` from those of the inputs.
  void count_backlog();
  /// Whether the program has an array over it. If not, only other storages' recipes keep it.
  bool is_named() const { return handles.load(std::memory_order_relaxed) > 0; }

  void expect(std::unique_ptr<Arrival> arrival);
  bool is_arriving() const { return arriving_.load(std::memory_order_acquire); }
  /// As `Arrival::exclude`.
  bool exclude_arrival(DType item, const Layout& view, Box& box) const;
  void finish_arrival(bool last_axis_only = false);

  runtime::Context& context;
  const DType dtype;
  const Layout layout;  ///< Always contiguous, even where imported memory is not.

  const std::int64_t size;
  std::atomic<int> handles{0};
  std::atomic<std::uint64_t> dropped_at{0};  ///< When it lost its last name while lazy, by the graph's clock.
  /// About how many operations have piled up under it. It is set under the graph's lock.
  std::atomic<std::uint32_t> backlog{0};
  /// Other libraries can reach the memory.
  std::atomic<bool> exported{false};
  /// Its address was given out for writing, for as long as the borrower likes.
  std::atomic<bool> is_lent{false};
  bool read_only = false;
  /// These two are set before another thread can reach it.
  std::shared_ptr<Origin> origin;
  bool is_watched = false;
  /// Planned launches that read it, and writers that wait for them.
  std::atomic<int> holds{0}, waiting_writers{0};

  /// What the graph knows of it.
  struct Notes {
    std::uint64_t made_at = 0, stored_at = 0;  ///< By the graph's clock, which counts storages.
    /// Hashes of its operation, of that with its inputs' operations, and of theirs too. The last is alike for
    /// values that one line of a loop makes.
    std::uint32_t signatures[3] = {};
    std::uint32_t runs = 0;     ///< Evaluations that computed it and did not store it,
    double items_computed = 0;  ///< and how many items they computed.
    std::uint32_t readers = 0;
    std::uint64_t tape = 0;  ///< The one on which it was made. Work on that tape and work off it keep apart.
    bool reads_memory = true;
    bool is_carried = false;    ///< It was stored because a loop hands it from round to round.
    bool is_withdrawn = false;  ///< A write in progress makes its recipe wrong, and will replace it.
    bool is_planned = false;    ///< A kernel that stores it has been planned.
    bool is_orphan = false;
    std::uint64_t walk = 0;  ///< The last walk of the graph that saw it,
    int slot = 0;            ///< and its number in that.

    std::uint32_t signature() const { return signatures[2]; }
  } notes;

  /// See bounds.hpp. They need the graph's lock.
  struct NotedBounds {
    std::uint64_t edition;
    Layout view;
    double low, high;
    bool is_derived;  ///< From its recipe, and not from a look at its items.
  };
  std::vector<NotedBounds> noted_bounds;

 private:
  void link(Input& input);
  Inputs unlink_inputs();

  std::atomic<bool> ready_{false}, arriving_{false};
  runtime::BufferPtr buffer_;
  Recipe recipe_;
  std::atomic<Input*> readers_{nullptr};
  mutable SpinLock arrival_lock_;
  std::unique_ptr<Arrival> arrival_;
};

inline const Layout& Input::layout() const { return view ? *view : storage->layout; }

/// The number of the next storage to be made.
std::uint64_t graph_clock();
/// A number for `Notes::walk` that no storage has yet. Needs the graph's lock.
std::uint64_t new_walk();
/// The signature of a storage that starts with a buffer.
std::uint32_t stored_signature(DType dtype, std::int64_t size);

/// Each array and generator that is made while a function is recorded has a share of that recording's.
struct Token {
  std::atomic<bool> is_used_elsewhere{false};  ///< By a thread whose work is not on the tape.
};

/// What an Array is: a view of a storage.
struct Handle {
  Handle(StoragePtr owner, DType dtype, const Layout& layout);
  Handle(const Handle&) = delete;
  ~Handle();

  bool is_whole() const { return dtype == storage->dtype && layout == storage->layout; }

  Storage* storage;
  StoragePtr owner;
  DType dtype;
  Layout layout;
  std::shared_ptr<Token> maker;
};

inline void note_read(const Handle& handle) {
  if (handle.storage->is_watched && !handle.storage->exported) [[unlikely]]
    handle.storage->origin->note_read(handle.dtype, handle.layout);
}
inline void note_write(const Handle& handle) {
  if (handle.storage->is_watched) [[unlikely]]
    handle.storage->origin->note_write(handle.dtype, handle.layout);
}

[[noreturn]] void refuse_null_array();
void note_use_on_tape(const Array& array);

inline const Handle& handle_of(const Array& array) {
  if (!array.handle()) [[unlikely]]
    refuse_null_array();
  if (runtime::live_tapes.load(std::memory_order_relaxed)) [[unlikely]]
    note_use_on_tape(array);
  return *array.handle();
}

Array array_of(StoragePtr storage);
/// An array over a view's buffer, which no other array may have.
Array array_of(runtime::View view);
Array view_of(const Array& base, DType dtype, const Layout& layout);

bool may_overlap(const Storage& a, DType a_dtype, const Layout& a_layout, const Storage& b, DType b_dtype,
                 const Layout& b_layout);

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
