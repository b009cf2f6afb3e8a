#include "primitives/product/plan.hpp"
#include "primitives/product/tuning.hpp"

namespace isokern::primitives {
namespace {

using tuning::GpuProductTile;

ProductPlan direct_on_gpu(const Matrices& matrices, bool is_chain) {
  const bool is_small = matrices.length <= tuning::product_short_length;
  const int rows = is_small ? int(divide_up(matrices.rows, divide_up(matrices.rows, 4))) : 1;
  const int columns = is_small ? int(std::min<std::int64_t>(4, power_below(matrices.columns / 4))) : 1;
  ProductPlan plan;
  plan.constants = {.method = ProductSkeleton::direct,
                    .is_chain = is_chain,
                    .threads = is_small ? 128 : 32,
                    .own_rows = rows,
                    .own_columns = columns,
                    .chunk = !is_chain  ? int(matrices.length)
                             : is_small ? 4
                                        : 64};
  plan.cut(matrices, rows, columns);
  plan.shape.groups[0] = divide_up(plan.numbers.tiles, plan.constants.threads);
  plan.shape.threads[0] = plan.constants.threads;
  return plan;
}

std::span<const GpuProductTile> tiles_for(bool is_chain, bool is_wide) {
  if (is_chain && is_wide) return tuning::wide_chain_tiles;
  if (is_chain) return tuning::narrow_chain_tiles;
  if (is_wide) return tuning::wide_tree_tiles;
  return tuning::narrow_tree_tiles;
}

// As device/product/gpu_staging.h lays it out.
std::size_t stage_bytes(const Matrices& matrices, const GpuProductTile& tile, std::size_t value_bytes,
                        bool on_tensor_cores) {
  const int lines = (matrices.left.runs_inward && !tile.turns ? tile.rows : tile.chunk) +
                    (matrices.right.runs_inward && !tile.turns ? tile.columns : tile.chunk);
  return std::size_t(tile.rows + tile.columns) * tile.chunk * value_bytes +
         lines * (on_tensor_cores ? 32UL : 16UL);
}

std::optional<ProductPlan> tiles_on_gpu(const runtime::Context& context, const Matrices& matrices,
                                        const GpuProductTile& tile, ProductSkeleton::Constants constants) {
  const bool is_cuda = context.info().kind == DeviceKind::cuda;
  const std::size_t bytes =
      stage_bytes(matrices, tile, product_value(matrices.dtype, false).size(), constants.uses_tensor_cores);
  const int stages = is_cuda ? tile.stages : 2;
  if (!context.info().is_gpu && tile.threads() > 128) return {};  // They only take longer to compile there.
  if (stages * bytes + 64 > context.limits().most_local_bytes() ||
      std::size_t(tile.threads()) > context.limits().group_threads)
    return {};
  constants.threads = tile.threads(), constants.resident = tile.resident;
  constants.tile_rows = tile.rows, constants.tile_columns = tile.columns;
  constants.own_rows = tile.own_rows, constants.own_columns = tile.own_columns;
  constants.chunk = tile.chunk, constants.stages = stages, constants.near = tile.near,
  constants.turns = tile.turns;
  ProductPlan plan{.constants = constants, .shape = {.shared_bytes = is_cuda ? stages * bytes : 0}};
  plan.cut(matrices, tile.rows, tile.columns);
  return plan;
}

// On the busiest unit. A tile's start and end cost as much as some more of the inner axis.
double time_of(const ProductPlan& plan, const GpuProductTile& tile, int units) {
  const std::int64_t groups =
      std::max<std::int64_t>(divide_up(plan.numbers.tiles, units),
                             std::min(tile.resident, tuning::gpu_product_busy_threads / tile.threads()));
  return double(groups) * tile.rows * tile.columns * tile.time *
         double(divide_up(plan.numbers.span, tile.chunk) * tile.chunk + (plan.numbers.spans > 1 ? 96 : 32));
}

}  // namespace

std::optional<ProductPlan> plan_product_for_gpu(runtime::Context& context, Matrices& matrices,
                                                bool in_order) {
  if (matrices.result_down == 1 && matrices.columns > 1) matrices.transpose();
  const bool is_chain = in_order || matrices.dtype.is_integer();
  const std::int64_t thinner = std::min(matrices.rows, matrices.columns);
  if (thinner == 1 && !in_order) return {};
  const bool is_short = matrices.length <= tuning::product_short_length;
  const bool is_shallow = !is_chain && matrices.length <= tuning::gpu_product_shallow_length &&
                          matrices.right.is_dense && !matrices.right.runs_inward;
  if (is_shallow || (is_short && thinner <= tuning::gpu_product_small_side))
    return direct_on_gpu(matrices, is_chain);
  const bool is_wide = product_value(matrices.dtype, false).size() == 8;
  const bool on_tensor_cores = in_order && is_wide && tensor_cores_chain(context);

  const int units = context.limits().compute_units;
  const double cells = double(matrices.batch * matrices.rows * matrices.columns) / units;
  double least = tuning::gpu_product_thin_time * double(matrices.length) *
                 std::max<double>(cells, in_order ? tuning::gpu_product_busy_threads : 0);
  std::optional<ProductPlan> best;
  for (const GpuProductTile& tile : on_tensor_cores ? tuning::tensor_tiles : tiles_for(is_chain, is_wide)) {
    std::optional<ProductPlan> plan = tiles_on_gpu(
        context, matrices, tile,
        {.method = ProductSkeleton::tiles, .is_chain = is_chain, .uses_tensor_cores = on_tensor_cores});
    for (int attempt = 0; plan && attempt < (in_order ? 1 : 2); ++attempt) {
      if (attempt) plan->split(matrices, 2L * units * tile.resident, tuning::gpu_product_shortest_span);
      const double time = time_of(*plan, tile, units);
      if (time < least && plan->numbers.span / 16 < INT32_MAX / 2) least = time, best = plan;
    }
  }
  if (!best) return in_order || is_short ? direct_on_gpu(matrices, is_chain) : best;
  // The driver sets the stack aside for every thread of the card, so it has only as many levels as it needs.
  const int levels = log2_of(power_above(divide_up(best->numbers.span, 16))) + 1 - best->constants.near;
  if (!is_chain) best->constants.far = 7 * int(divide_up(std::max(levels, 1), 7));
  best->shape.groups[0] = best->numbers.tiles;
  best->shape.threads[0] = best->constants.threads;
  return best;
}

}  // namespace isokern::primitives
