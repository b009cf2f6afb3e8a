// The part of the graph under some values, and what it would cost to compute each node again.
#pragma once

#include "graph/storage.hpp"

namespace isokern::detail {

struct Node {
  Storage* storage;
  bool is_lazy;
  std::uint32_t readers = 0;  ///< Among the nodes.
  /// For one item, if nothing under it were stored but long reductions: simple operations, and loads.
  std::int32_t cost = 0, loads = 0;
  std::int64_t basis = 0;  ///< The items of the largest array that it is made from.
  /// A lazy reduction of its own size that it is made from, and how much of `cost` is such reductions'.
  const Storage* fold = nullptr;
  std::int32_t fold_cost = 0;
  /// The seams of the lazy joins that it is made from. A join along its last axis counts as too many.
  std::int32_t seams = 0;
  static constexpr int most_seams = 2;  ///< A compiler lifts so many tests out of a line's loop.
  bool joins_columns = false;  ///< It is a lazy join along its last axis, or is made from one item by item.
  /// The `slow_axes` of an operand that it is made from item by item.
  primitives::AxisMask slow_along = 0;

  /// Whether storing it would take far more memory than what it is made from, as with all pairs of points.
  bool is_expanding() const { return storage->size >= 1 << 16 && storage->size / 16 >= basis; }
};

/// The items that a fold combines for each result.
std::int64_t fold_length(const Shape& shape, primitives::AxisMask along);
std::int64_t fold_length(const Recipe& recipe);
/// Not counting those that a broadcast repeats.
std::int64_t distinct_items(const Input& input);

/// Needs the graph's lock for as long as it is used.
class Survey {
 public:
  /// Adds a storage and all that is lazy under it. False if a recipe is withdrawn.
  bool add(Storage& root);

  /// Inputs come before their readers.
  std::span<Node> nodes() { return {nodes_.data(), nodes_.size()}; }
  std::size_t lazy_count() const { return lazy_count_; }
  bool has(const Storage& storage) const { return storage.notes.walk == walk_; }
  Node& of(const Storage& storage) { return nodes_[storage.notes.slot]; }

 private:
  void finish(Storage& storage);

  std::uint64_t walk_ = new_walk();
  SmallVector<Node, 16> nodes_;
  std::size_t lazy_count_ = 0;
};

}  // namespace isokern::detail
