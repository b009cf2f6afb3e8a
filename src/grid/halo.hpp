#pragma once

#include "isokern/grid/field.hpp"

namespace isokern::grid {

struct ExchangeOptions {
  bool fills_walls = true;
  /// The caller uses the halos before the program can make an MPI call of its own.
  bool is_used_at_once = false;
};

/// Fields that are alike share a launch. Collective.
void fill_halos(std::span<const Field> fields, ExchangeOptions options = {});

}  // namespace isokern::grid
