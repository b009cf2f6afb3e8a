#pragma once

#include <functional>
#include <vector>

#include "grid/transport.hpp"
#include "isokern/grid/communicator.hpp"

namespace isokern::grid {

/// Each rank's value.
template <class T>
std::vector<T> from_all(const Communicator& communicator, const T& mine) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(communicator.size());
  communicator.transport().all_gather(&mine, all.data(), sizeof mine);
  return all;
}

/// Whether all ranks give the same bytes.
bool is_common(const Communicator& communicator, std::string_view own);

/// Runs work that does not communicate. If it throws on any rank, the same error is thrown on all.
void together(const Communicator& communicator, const std::function<void()>& work);

}  // namespace isokern::grid
