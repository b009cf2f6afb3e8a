#include "runtime/backend.hpp"

#include "core/text.hpp"
#include "isokern/error.hpp"

namespace isokern::runtime {

void Function::check_group(const LaunchShape& shape, const std::array<std::size_t, 3>& most_along) const {
  const std::size_t items = shape.threads[0] * shape.threads[1] * shape.threads[2];
  if (items > most_threads) {
    throw ValueError(
        cat("a group of ", items, " items is too large: on this device, this kernel allows ", most_threads));
  }
  for (std::size_t d = 0; d < 3; ++d) {
    if (most_along[d] == 0 || shape.threads[d] <= most_along[d]) continue;
    throw ValueError(cat("a group of ", shape.threads[d], " items along dimension ", d,
                         " is too large: this device allows ", most_along[d]));
  }
}

void Function::check_local_memory(std::size_t bytes, std::size_t most_bytes) {
  if (bytes <= most_bytes) return;
  throw ValueError(cat("the kernel needs ", bytes,
                       " bytes of local memory, its own arrays included, and this device has ", most_bytes));
}

}  // namespace isokern::runtime
