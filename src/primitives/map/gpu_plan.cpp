#include "primitives/arithmetic.hpp"
#include "primitives/map/plan.hpp"
#include "primitives/map/tuning.hpp"

namespace isokern::primitives {
namespace {

// The share of the threads' places that hold an item.
double cut_into_tiles(MapPlan& plan, const Iteration& iteration) {
  const int rank = iteration.rank(), last = rank - 1, threads = plan.tiling.threads;
  const std::int64_t runs = divide_up(iteration.extent(last), plan.run), rows = iteration.extent(last - 1);
  std::int64_t width = rank == 2 ? threads : tuning::gpu_tile_width;
  if (iteration.transposes()) {
    width = power_below(tuning::gpu_transposed_tile_bytes /
                        std::max<std::size_t>(4, iteration.largest_item_bytes()) / plan.run);
    // A thread takes all of a few interleaved channels.
    if (rank == 2 && rows <= tuning::gpu_map_channels && plan.tiling.depth > 1)
      width = threads, plan.tiling.depth = int(rows);
  }
  width = std::min({std::max(width, threads / power_above(rows)), power_above(runs), std::int64_t(threads)});
  const int depth = plan.tiling.depth;
  const std::int64_t across = divide_up(runs, width);
  const std::int64_t down = divide_up(rows, threads / width * (rank == 2 ? depth : 1));
  const std::int64_t deep = rank == 2 ? 1 : divide_up(iteration.extent(last - 2), depth);
  plan.numbers = {.width_shift = log2_of(width),
                  .tiles_x = across,
                  .tiles_y = down,
                  .tiles_z = deep,
                  .inverse_x = inverse_of(across),
                  .inverse_y = inverse_of(down),
                  .inverse_z = inverse_of(deep)};
  plan.shape.groups[0] = across * down * deep * iteration.items(0, last - 2);
  return double(iteration.items(0, rank)) / (double(plan.shape.groups[0]) * threads * depth * plan.run);
}

MapPlan in_c_order(MapPlan plan, std::int64_t items) {
  plan.tiling.flat = 1;
  plan.shape.groups[0] = divide_up(items, std::int64_t(plan.tiling.threads) * plan.tiling.depth * plan.run);
  return plan;
}

// False if the results are no columns, or do not fit.
bool try_columns(MapPlan& plan, const Iteration& iteration, std::size_t local_bytes, bool heavy) {
  const int columns = iteration.interleaved_results();
  const std::size_t bytes = std::size_t(plan.tiling.threads) * (columns | 1) * iteration.largest_item_bytes();
  if (columns < 2 || bytes > local_bytes * 3 / 4) return false;
  const std::int64_t fitting = power_below(std::min(tuning::gpu_map_column_bytes, local_bytes / 2) / bytes);
  plan.tiling.columns = columns;
  plan.tiling.depth = heavy ? 1 : int(std::min<std::int64_t>(tuning::gpu_map_depth_narrow, fitting));
  return true;
}

}  // namespace

MapPlan plan_map_for_gpu(const Iteration& iteration, const runtime::Context& context, std::int64_t cost,
                         int inputs, int gathers) {
  const bool heavy = cost > std::int64_t(tuning::heavy_cost),
             only_draws = inputs == 0 && iteration.largest_draw_group() > 1;
  const int widest =
      std::max(int(power_below(tuning::gpu_map_run_bytes / iteration.largest_moving_item_bytes())),
               iteration.largest_draw_group());
  const int threads =
      int(power_below(std::min<std::size_t>(tuning::gpu_threads, context.limits().group_threads)));
  // Each further stream keeps more loads in flight, and takes registers that more threads could use.
  const std::size_t in_flight = std::max(2, iteration.streams()) * iteration.largest_item_bytes();
  const int narrow_depth =
      int(std::clamp<std::int64_t>(power_below(tuning::gpu_map_narrow_bytes / in_flight), 1,
                                   inputs > tuning::gpu_map_many_inputs ? 2 : tuning::gpu_map_depth_narrow));
  const auto with_runs_of = [&](int run) {
    const int depth = heavy || !context.info().is_gpu ? 1
                      : run < widest                  ? narrow_depth
                      : only_draws && cost < 50       ? tuning::gpu_map_depth_draws
                      : inputs < 2                    ? tuning::gpu_map_depth_one_input
                                                      : 1;
    MapPlan plan{.run = run, .tiling = {.threads = threads, .depth = depth}};
    plan.shape.threads[0] = threads;
    return plan;
  };
  const int last = iteration.rank() - 1;
  const std::int64_t items = iteration.items(0, last + 1);
  if (MapPlan plan = with_runs_of(1); try_columns(plan, iteration, context.limits().local_bytes, heavy))
    return in_c_order(plan, items);

  // Gathers, far steps and stores that skip move single items, which lie closer together if neighbouring
  // threads have them.
  const bool transposes = iteration.transposes();
  const bool is_scattered = (gathers && gathers == iteration.streams() && !only_draws) ||
                            iteration.stores_skip() ||
                            (!transposes && iteration.largest_skip_bytes() >= tuning::gpu_map_run_bytes);
  MapPlan plan = with_runs_of(heavy || is_scattered || !iteration.runs_are_aligned(widest) ? 1 : widest);
  if (last == 0) return in_c_order(plan, items);

  const int flat_run = iteration.extent(last) % plan.run == 0 ? plan.run : 1;
  const bool tiles_matter = transposes || (flat_run < plan.run && iteration.largest_draw_group() > 1);
  if (items >= tuning::gpu_map_tiled_items &&
      cut_into_tiles(plan, iteration) >= (tiles_matter ? tuning::gpu_needed_tile_use : tuning::gpu_tile_use))
    return plan;
  return in_c_order(with_runs_of(flat_run), items);
}

}  // namespace isokern::primitives
