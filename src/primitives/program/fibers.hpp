// Lets the items of one group wait for each other on one CPU thread.
#pragma once

#include <cstdint>

namespace isokern::primitives {

/// Kernels know this as `ik_fibers`.
struct Fibers {
  /// Calls `item` for each k below `count`, and returns when all have returned.
  void (*run)(void (*item)(void* context, long k), void* context, long count);
  /// From an item: returns once every other has come to a `wait` too, or has returned.
  void (*wait)();
  /// The same among some lanes of the item's warp, or with 0 among those that come to the same place. Gives
  /// the lanes that met.
  std::uint32_t (*meet)(std::uint32_t lanes);
};

const Fibers& fibers();

}  // namespace isokern::primitives
