#include "core/recycling.hpp"

#include <cstddef>
#include <utility>

namespace isokern {
namespace {

constexpr std::size_t size_step = 64, size_classes = 10;
#if defined(__SANITIZE_ADDRESS__)
constexpr std::ptrdiff_t most_kept_bytes = 0;  // A kept block would hide its use.
#else
constexpr std::ptrdiff_t most_kept_bytes = 1 << 20;
#endif

struct KeptBlock {
  KeptBlock* next;
};

// It has no destructor, since other destructors may free arrays as the thread ends.
struct Shelves {
  KeptBlock* first[size_classes];
  std::ptrdiff_t room;
  bool was_opened;
};
constinit thread_local Shelves shelves{};

struct OpenShelves {
  OpenShelves() { shelves.room += most_kept_bytes; }
  OpenShelves(const OpenShelves&) = delete;
  ~OpenShelves() {
    shelves.room = 0;
    for (KeptBlock*& first : shelves.first) {
      while (first) ::operator delete(std::exchange(first, first->next));
    }
  }
};

std::size_t shelf_for(std::size_t bytes) { return (bytes - 1) / size_step; }
std::ptrdiff_t bytes_on(std::size_t shelf) { return std::ptrdiff_t((shelf + 1) * size_step); }

}  // namespace

void* take_block(std::size_t bytes) {
  const std::size_t shelf = shelf_for(bytes);
  if (shelf >= size_classes) return ::operator new(bytes);
  Shelves& own = shelves;
  if (KeptBlock* const block = own.first[shelf]) {
    own.first[shelf] = block->next;
    own.room += bytes_on(shelf);
    return block;
  }
  if (!std::exchange(own.was_opened, true)) thread_local const OpenShelves open;
  return ::operator new(bytes_on(shelf));
}

void give_block(void* block, std::size_t bytes) noexcept {
  const std::size_t shelf = shelf_for(bytes);
  Shelves& own = shelves;
  if (shelf >= size_classes || own.room < bytes_on(shelf)) return ::operator delete(block);
  own.room -= bytes_on(shelf);
  own.first[shelf] = new (block) KeptBlock{own.first[shelf]};
}

}  // namespace isokern
