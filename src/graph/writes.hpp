// Changing stored items. No lazy array may see the change, whatever other threads do with it meanwhile.
#pragma once

#include "core/internal.hpp"
#include "graph/storage.hpp"

ISOKERN_INTERNAL_BEGIN
namespace isokern::detail {

/// Tells whether any thread has been writing to any array since it was made. If none has, a write that comes
/// later heeds the lazy arrays that were made meanwhile.
class WriteWatch {
 public:
  WriteWatch();
  bool has_seen_a_write() const;

 private:
  std::uint64_t ended_;
};

void check_writable(const Array& array);
/// Evaluates the array, and the lazy arrays that read it, so that it may change.
runtime::View writable(const Array& array);

/// Returns once no lazy array that was made so far reads a ready storage, and no launch is about to.
void store_readers(Storage& storage);
/// The same, before a write.
void release_readers(Storage& storage);

/// Assigns to all of a lazy array without computing its old items apart. False if it cannot, as when another
/// thread is storing them.
bool try_to_redefine(const Array& target, const Argument& value);

struct Store {
  Array target;  ///< Ready.
  Argument value;
};

/// In one kernel, which reads every value before it changes a target. The targets have one shape and device.
void store_together(std::span<Store> stores);

}  // namespace isokern::detail
ISOKERN_INTERNAL_END
