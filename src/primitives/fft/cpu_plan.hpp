#pragma once

#include "primitives/fft/cpu_tiles.hpp"
#include "primitives/fft/plan.hpp"

namespace isokern::primitives::fft {

/// The widest that this processor runs.
const Engine& cpu_engine();

/// How the CPU's lanes and threads share a transform.
struct CpuTiling {
  struct Tiles {
    std::vector<std::uint16_t> order;
    int width;
    std::int64_t count;  ///< In a band of rows.
  };

  std::vector<Pass> passes;
  std::vector<Tiles> tiles;  ///< For each pass.
  bool lanes_take_rows = false;
  bool bands_run_inward = false;  ///< A band's rows differ in their inner index, and not in their outer one.
  bool chains = false;
  std::size_t tile_bytes = 0, row_bytes = 0;  ///< A thread's scratch has the first, and twice the second.
};

CpuTiling tiling_for_cpu(const Scheme& scheme, std::int64_t item_bytes, Batch batch);

/// About how many simple operations a pass takes for one row.
std::size_t row_cost(const Pass& pass);

}  // namespace isokern::primitives::fft
