#include "primitives/rows/rows.hpp"

#include "primitives/arithmetic.hpp"
#include "primitives/rows/tuning.hpp"

namespace isokern::primitives {
namespace {

struct RowsPlan {
  int fast = 0, run = 1;
  RowsSkeleton::Constants constants{.threads = 1, .depth = 1};
  RowsSkeleton::Numbers numbers{};
  runtime::LaunchShape shape;
};

void plan_for_cpu(RowsPlan& plan, const Iteration& iteration, const RowsSpec& spec, std::int64_t cost) {
  const std::int64_t rows = plan.numbers.rows, length = plan.numbers.length;
  const std::int64_t neighbours = iteration.extent(iteration.kept_rank() - 1);
  const bool across = length < tuning::cpu_short_row && neighbours >= 8;
  plan.fast = across ? iteration.kept_rank() - 1 : iteration.rank() - 1;
  plan.run = across ? tuning::cpu_rows_band : tuning::cpu_rows_leaf;
  const auto room = std::int64_t(tuning::cpu_rows_held_bytes / spec.kept.size());
  const std::int64_t wanted = across ? tuning::cpu_short_row * plan.run : length;
  plan.constants.held = wanted > room ? 0 : int(across ? wanted : room);
  const std::int64_t parts = across ? rows / neighbours * divide_up(neighbours, plan.run) : rows;
  plan.numbers.group_rows = divide_up(tuning::cpu_piece_cost, length * (across ? plan.run : 1) * cost);
  plan.shape.groups[0] = divide_up(parts, plan.numbers.group_rows);
  plan.shape.cost = saturating_product(rows * length, cost);
}

void plan_for_gpu(RowsPlan& plan, const Iteration& iteration, const RowsSpec& spec, std::int64_t cost,
                  const runtime::Limits& limits) {
  std::size_t slot_bytes = 0;
  for (const RowsSpec::Fold& fold : spec.folds) slot_bytes += fold.accumulator.size();
  const std::size_t item_bytes = std::max<std::size_t>(iteration.largest_item_bytes(), 4);
  const bool is_heavy = cost > std::int64_t(tuning::heavy_cost);
  // Longer runs leave fewer nodes for shared memory.
  const int run = plan.run = int(power_below((slot_bytes > 2 * item_bytes ? 32 : 16) / item_bytes));
  const int depth = plan.constants.depth =
      is_heavy ? 1 : int(power_below(tuning::gpu_rows_thread_bytes / (run * item_bytes)));
  const std::size_t room = std::min(limits.local_bytes * 15 / 16, tuning::gpu_rows_shared_bytes);
  const std::int64_t most = power_below(std::min(limits.group_threads, room / (slot_bytes * depth)));
  const std::int64_t wanted = power_above(divide_up(plan.numbers.length, run * depth));
  const std::int64_t width = wanted <= most ? wanted : std::min<std::int64_t>(most, 512);
  const std::int64_t threads = std::min(most, std::max<std::int64_t>(width, tuning::gpu_rows_threads));
  plan.fast = iteration.rank() - 1;
  plan.constants.threads = int(threads);
  plan.constants.held = wanted <= most;
  plan.constants.whole = iteration.extent(plan.fast) % run == 0;
  plan.numbers.width_shift = log2_of(width);
  plan.shape.groups[0] = divide_up(plan.numbers.rows, threads / width);
  plan.shape.threads[0] = threads;
}

}  // namespace

bool suits_rows(const runtime::Context& context, std::int64_t rows, std::int64_t length) {
  if (rows == 0 || length < 2 || length > tuning::rows_longest_row) return false;
  if (context.is_cpu()) return rows >= 2 * cpu_threads() || length <= tuning::cpu_piece_cost;
  return rows >= 2 * context.limits().compute_units || length <= tuning::gpu_rows_short_row;
}

void run_rows(const RowKernel& kernel, runtime::Context& context, Operands operands, const Shape& shape,
              AxisMask along) {
  const codegen::Translation& translation = kernel.family.translation(context);
  Iteration iteration(context, translation, operands, shape, along);
  RowsPlan plan;
  plan.constants.kept = iteration.kept_rank();
  plan.numbers.rows = iteration.items(0, iteration.kept_rank());
  plan.numbers.length = iteration.items(iteration.kept_rank(), iteration.rank());
  const std::int64_t cost = item_cost(translation, operands);
  context.is_cpu() ? plan_for_cpu(plan, iteration, kernel.spec, cost)
                   : plan_for_gpu(plan, iteration, kernel.spec, cost, context.limits());
  iteration.settle<RowsSkeleton>(plan.fast, plan.run, plan.constants);
  iteration.set_n(plan.numbers.length);
  const auto write = [&](const codegen::Translation& translated, const codegen::Target& target) {
    return rows_source(translated, iteration.form(), kernel.spec, target);
  };
  iteration.launch(kernel.family.variant(context, iteration.key(), {"ik_rows"}, write)[0], plan.shape,
                   plan.numbers);
}

}  // namespace isokern::primitives
