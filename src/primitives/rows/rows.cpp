#include "primitives/rows/rows.hpp"

#include "primitives/arithmetic.hpp"
#include "primitives/reduce/reduce.hpp"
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
  std::size_t slot_bytes = 0, largest_slot = 0;
  for (const RowsSpec::Fold& fold : spec.folds) {
    slot_bytes += fold.accumulator.size();
    largest_slot = std::max(largest_slot, fold.accumulator.size());
  }
  const std::size_t item_bytes = std::max<std::size_t>(iteration.largest_item_bytes(), 4);
  const std::int64_t length = plan.numbers.length, line = iteration.extent(iteration.rank() - 1);
  const std::size_t room = std::min(limits.local_bytes * 15 / 16, tuning::gpu_rows_shared_bytes);
  const bool is_wide = slot_bytes > 2 * item_bytes;  // Longer runs leave fewer nodes for shared memory.
  const int longest = int(power_below((is_wide ? 32 : 16) / item_bytes));
  const std::size_t deepest = cost > std::int64_t(tuning::heavy_cost) ? 1 : largest_slot > 8 ? 4 : 16;
  int run = 0, depth = 0;
  std::int64_t most = 0, wanted = 0;
  // Runs that divide the row keep the loads together, but may be too short to hold it. Wide nodes
  // need pairs at least.
  for (const int tried :
       {int(std::min<std::int64_t>(longest, std::max<std::int64_t>(line & -line, 1 + is_wide))), longest}) {
    run = tried;
    const std::int64_t runs = divide_up(length, run);
    // Stores are slow unless neighbouring threads fill whole sectors, but a few runs are best left to few
    // threads.
    const std::int64_t narrowest = runs <= 4   ? 1
                                   : runs <= 8 ? 2
                                               : std::max<std::int64_t>(2, 32 / (run * item_bytes));
    depth = int(power_below(std::min({deepest, tuning::gpu_rows_thread_bytes / (run * item_bytes),
                                      std::size_t(power_above(runs) / narrowest)})));
    most = power_below(std::min(limits.group_threads, room / (slot_bytes * depth)));
    wanted = power_above(divide_up(runs, depth));
    if (wanted <= most) break;
  }
  plan.run = run;
  plan.constants.depth = depth;
  const std::int64_t width = wanted <= most ? wanted : std::min<std::int64_t>(most, 512);
  const std::int64_t threads = std::min(most, std::max<std::int64_t>(width, tuning::gpu_rows_threads));
  plan.fast = iteration.rank() - 1;
  plan.constants.threads = int(threads);
  plan.constants.held = wanted <= most;
  plan.constants.whole = line % run == 0;
  plan.constants.width = int(width);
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
              AxisMask along, bool reduces) {
  const codegen::Translation& translation = kernel.family.translation(context);
  Iteration iteration(context, translation, operands, shape, along);
  RowsPlan plan;
  plan.constants.reduces = reduces;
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
