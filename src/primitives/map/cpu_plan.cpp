#include "primitives/arithmetic.hpp"
#include "primitives/map/plan.hpp"
#include "primitives/map/tuning.hpp"

namespace isokern::primitives {
namespace {

// Whether some operand skips a few items along the last dimension, or runs backwards.
bool has_small_strides(const Iteration& iteration, Operands operands) {
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const std::int64_t stride = iteration.stride(k, iteration.rank() - 1);
    if (stride == -1 || (stride > 1 && stride <= 4)) return true;
  }
  return false;
}

// The last two dimensions are both short, as in many small matrices. Vectors run along the one before them.
MapPlan plan_blocks(Iteration& iteration, std::int64_t piece) {
  const int last = iteration.rank() - 1, rows = int(iteration.items(last - 1, last + 1));
  iteration.turn(2);
  iteration.state_strides(3);
  const std::int64_t width = std::max<std::int64_t>(64, piece / power_above(rows)),
                     across = divide_up(iteration.extent(last), width);
  MapPlan plan{.tiling = {.threads = 1, .depth = rows, .inner_rows = int(iteration.extent(last - 1))},
               .numbers = {.tile_width = width, .tile_height = rows, .tiles_x = across, .tiles_y = 1}};
  plan.shape.groups[0] = across * iteration.items(0, last - 2);
  return plan;
}

MapPlan plan_tiles(Iteration& iteration, Operands operands, std::int64_t piece, bool is_large,
                   bool is_heavy) {
  const int last = iteration.rank() - 1;
  const bool turns =
      is_large && last > 0 && iteration.extent(last - 1) >= 8 * iteration.extent(last) &&
      iteration.extent(last) <= (is_heavy ? tuning::cpu_map_heavy_narrow : tuning::cpu_map_narrow);
  if (turns) iteration.turn(1);
  const std::int64_t rows = last ? iteration.extent(last - 1) : 0;
  const bool is_narrow = is_large && last > 0 && rows <= (is_heavy ? 4 : tuning::cpu_map_narrow) &&
                         (turns || iteration.transposes());
  const bool transposes = iteration.transposes() && !turns && !is_narrow;
  if (turns || is_narrow || (is_large && !transposes && has_small_strides(iteration, operands)))
    iteration.state_strides(is_narrow ? 2 : 1);

  std::int64_t width = piece, height = divide_up(piece, iteration.extent(last));
  if (transposes) {
    width = height = power_below(
        std::min<std::int64_t>(256, tuning::cpu_transposed_tile_bytes / iteration.largest_item_bytes()));
  } else if (turns || is_narrow) {
    width = is_narrow ? std::max<std::int64_t>(64, piece / power_above(rows)) : 128, height = rows;
  }
  const std::int64_t across = divide_up(iteration.extent(last), width);
  const std::int64_t down = last ? divide_up(iteration.extent(last - 1), height) : 1;
  MapPlan plan{.run = transposes ? int(width) : 1,
               .tiling = {.threads = 1, .depth = is_narrow ? int(rows) : 1},
               .numbers = {.tile_width = width, .tile_height = height, .tiles_x = across, .tiles_y = down}};
  plan.shape.groups[0] = across * down * iteration.items(0, last - 1);
  return plan;
}

}  // namespace

MapPlan plan_map_for_cpu(Iteration& iteration, Operands operands, std::int64_t item_cost) {
  const int rank = iteration.rank();
  const std::int64_t items = iteration.items(0, rank),
                     block = rank > 2 ? iteration.items(rank - 2, rank) : INT32_MAX,
                     piece = std::max<std::int64_t>(64, power_below(tuning::cpu_piece_cost / item_cost));
  // Only a large map earns a kernel for its own strides.
  const bool is_large = items >= tuning::cpu_map_shaped_items,
             is_heavy = item_cost >= tuning::cpu_map_heavy_cost;
  const bool has_blocks = is_large &&
                          block <= (is_heavy ? tuning::cpu_map_heavy_block : tuning::cpu_map_block) &&
                          iteration.extent(rank - 3) >= 4 * block;
  MapPlan plan =
      has_blocks ? plan_blocks(iteration, piece) : plan_tiles(iteration, operands, piece, is_large, is_heavy);
  plan.shape.cost = saturating_product(items, item_cost);
  return plan;
}

}  // namespace isokern::primitives
