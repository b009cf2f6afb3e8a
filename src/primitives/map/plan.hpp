// What the host shares with device/map.
#pragma once

#include "primitives/iteration.hpp"

namespace isokern::primitives {

struct MapSkeleton {
  // A GPU thread has `depth` runs. On the CPU, that many rows share one loop. They may span two dimensions,
  // with `inner_rows` in the second. See device/map for the others.
  ISOKERN_CONSTANTS(threads, depth, flat, columns, inner_rows);
  ISOKERN_NUMBERS(tile_width, tile_height, width_shift, tiles_x, tiles_y, tiles_z, inverse_x, inverse_y,
                  inverse_z);
  static constexpr bool allows_int_sizes = true;
};

struct MapPlan {
  int run = 1;
  MapSkeleton::Constants tiling{.threads = 1, .depth = 1};
  runtime::LaunchShape shape;
  MapSkeleton::Numbers numbers{};
};

MapPlan plan_map_for_cpu(Iteration& iteration, Operands operands, std::int64_t item_cost);
/// `inputs` counts the arrays that are only read, and `gathers` those that the text indexes itself.
MapPlan plan_map_for_gpu(const Iteration& iteration, const runtime::Context& context, std::int64_t cost,
                         int inputs, int gathers);

}  // namespace isokern::primitives
