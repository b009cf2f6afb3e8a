#pragma once

#include "array/storage.hpp"

namespace isokern::detail {

/// Gives lazy storages their buffers, with as few kernels as their shapes allow.
void evaluate(std::span<Storage* const> storages);

inline void evaluate(Storage& storage) {
  Storage* const pointer = &storage;
  if (!storage.is_ready()) evaluate({&pointer, 1});
}

}  // namespace isokern::detail
