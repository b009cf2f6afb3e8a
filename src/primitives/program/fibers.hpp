// Lets the items of one group wait for each other on one CPU thread.
#pragma once

namespace isokern::primitives {

/// Kernels know this as `ik_fibers`.
struct Fibers {
  /// Calls `item` for each k below `count`, and returns when all have returned.
  void (*run)(void (*item)(void* context, long k), void* context, long count);
  /// From an item: returns once every other has come to a `wait` too, or has returned.
  void (*wait)();
};

const Fibers& fibers();

}  // namespace isokern::primitives
