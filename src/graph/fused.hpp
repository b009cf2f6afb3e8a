// One kernel's share of a graph. It is a copy, so it can be lowered and run while the graph changes.
#pragma once

#include "graph/storage.hpp"

namespace isokern::detail {

/// Which of a value's items the kernel wants: for each index in a box of its own shape, a position.
struct Place {
  Layout positions;  ///< Of the box's extents.
  Shape low;         ///< The box's corner. Empty if the box is the kernel's whole shape.

  bool is_part() const { return !low.empty(); }
};

struct Term {
  enum class Kind : std::uint8_t {
    items,      ///< of `storage` at `place`
    number,     ///< at `bytes`
    index,      ///< the positions of `place`
    draw,       ///< `draw` at those positions, with the key at `bytes`
    gather,     ///< the item of `storage` at inputs[0], within the box of `place`
    cast,       ///< inputs[0]
    operation,  ///< `operation` on the inputs
    choice,     ///< inputs[0] where the index along `axis` is in the box of `place`, else inputs[1]
    fold,       ///< `fold` of inputs[0], with the index inputs[1] or the divisor inputs[2]
  };
  Kind kind;
  Fold::Kind fold = Fold::Kind::none;
  std::uint8_t axis = 0;
  DType dtype;
  int place = 0, bytes = 0;
  int inputs[3] = {-1, -1, -1};
  Storage* storage = nullptr;
  const Operation* operation = nullptr;
  const codegen::DrawFunction* draw = nullptr;
  const void* origin = nullptr;  ///< Alike for numbers that are one operand of one recipe.

  bool divides_integers() const;
};

struct Output {
  int term;
  StoragePtr storage;
  /// For an assignment, the items to write. If null, the storage is lazy and gets a new buffer.
  const Handle* target = nullptr;
  bool is_left_to_readers = false;  ///< It has no name, and other lazy arrays will still read it.
  /// If not negative, it writes only this index of the last axis, and follows the one before.
  int column = -1;
  runtime::BufferPtr buffer;  ///< While it runs.
};

struct FusedKernel {
  enum class Kind : std::uint8_t {
    map,
    reduce,  ///< Its folds are outputs.
    rows,    ///< Its folds run along the last axes, and other terms use them.
    inputs,  ///< It only gives values to another algorithm.
  };

  /// Empties it for reuse, and ends its holds. Not under the graph's lock.
  void clear();
  /// The term under any casts that change nothing.
  int uncopied(int term) const;
  /// Whether it reads an item that `layout` covers, for `term`, at any index but that item's own.
  bool reads_elsewhere(int term, const Storage& storage, DType dtype, const Layout& layout) const;

  runtime::Context* context = nullptr;
  Shape shape;
  Kind kind = Kind::map;
  primitives::AxisMask along = 0;
  int stage = 0;  ///< Higher ones run first.
  int arguments = 0;
  bool has_choices = false, stores_join = false, is_alone = false, holds_sources = false;
  bool stores_folds = false;  ///< It is over rows, and its outputs are folds, with one item for each row.
  std::vector<Place> places;  ///< The first is each item's own number.
  std::vector<Term> terms;
  std::vector<char> bytes;
  std::vector<Output> outputs;
  std::vector<StoragePtr> sources;
};

/// Kernels are made and dropped for every launch, so each thread keeps a few with their memory.
struct Recycle {
  void operator()(FusedKernel* kernel) const;
};
using FusedKernelPtr = std::unique_ptr<FusedKernel, Recycle>;
FusedKernelPtr new_kernel(runtime::Context& context, const Shape& shape, FusedKernel::Kind kind);

}  // namespace isokern::detail
