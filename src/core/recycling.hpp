// Memory for the graph's nodes. An expression makes hundreds and drops them at once, which is more than
// malloc keeps at hand.
#pragma once

#include <memory>

#include "core/internal.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern {

/// Each thread keeps some of the small blocks that it is given, whichever thread took them.
void* take_block(std::size_t bytes);
void give_block(void* block, std::size_t bytes) noexcept;

template <class T>
struct Recycling {
  using value_type = T;
  Recycling() = default;
  template <class Other>
  Recycling(const Recycling<Other>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) noexcept { give_block(items, count * sizeof(T)); }
  friend bool operator==(Recycling, Recycling) { return true; }
};

template <class T, class... Arguments>
std::shared_ptr<T> make_recycled(Arguments&&... arguments) {
  return std::allocate_shared<T>(Recycling<T>(), std::forward<Arguments>(arguments)...);
}

}  // namespace isokern
ISOKERN_INTERNAL_END
