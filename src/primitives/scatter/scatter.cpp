#include "primitives/scatter/scatter.hpp"

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/scatter/tuning.hpp"

namespace isokern::primitives {
namespace {

struct ScatterSkeleton {
  ISOKERN_CONSTANTS(threads, depth, operation, slots, has_all, item_bytes);
  ISOKERN_NUMBERS(first_bin, bins, words, origin, width, reciprocal, bin_stride, word_stride, noted, groups,
                  copy_shift);
  ISOKERN_BUFFERS(words, notes, copies);
  static constexpr bool allows_int_sizes = true;
};

std::string scatter_source(const codegen::Translation& translation, const codegen::Form& form,
                           const codegen::Target& target) {
  using namespace codegen;
  const Local bin[] = {{"long*", "ik_bin"}};
  return assemble(translation, form, target,
                  cat(define("IK_MAX", int(Scattering::max)), define("IK_STORE", int(Scattering::store)),
                      define("IK_EXACT_FLOAT32", int(Scattering::exact_float32)),
                      define("IK_EXACT_FLOAT64", int(Scattering::exact_float64)),
                      item_function(translation, form, "ulong", "ik_body", translation.snippets.front(), bin),
                      device_text("scatter/terms.h"),
                      device_text(target.has_threads() ? "scatter/gpu.h" : "scatter/cpu.h")));
}

struct ScatterPlan {
  ScatterSkeleton::Constants constants{.threads = 1, .depth = 1};
  std::int64_t groups = 1, copy_shift = 0, copied_words = 0;
};

ScatterPlan plan_for_cpu(Scattering operation, const Bins& bins, std::int64_t items, std::size_t cost) {
  ScatterPlan plan;
  const std::int64_t size = bins.count * bins.words;
  plan.groups = std::clamp<std::int64_t>(std::int64_t(cost / (4 * tuning::cpu_piece_cost)), 1, cpu_threads());
  if (operation == Scattering::store) {
    plan.constants.item_bytes = bins.item_bytes;
    plan.groups = std::min(plan.groups, divide_up(size * bins.item_bytes, tuning::cpu_store_bytes));
  } else if (size <= tuning::cpu_scatter_private_words || plan.groups == 1 ||
             size * plan.groups <= items / 2) {
    plan.constants.has_all = 1;
    plan.groups = std::clamp<std::int64_t>(items / size, 1, plan.groups);
    plan.copied_words = plan.groups > 1 ? plan.groups * (size + 16) : 0;
  } else {
    plan.constants.slots = tuning::cpu_scatter_cache_slots;
  }
  return plan;
}

ScatterPlan plan_for_gpu(const Bins& bins, std::int64_t items, const runtime::Limits& limits) {
  ScatterPlan plan;
  const std::int64_t size = bins.count * bins.words;
  const int room = int(std::min<std::size_t>(tuning::gpu_scatter_private_slots, limits.local_bytes / 9));
  plan.constants.threads =
      int(power_below(std::min<std::size_t>(tuning::gpu_scatter_threads, limits.group_threads)));
  plan.constants.depth = tuning::gpu_scatter_depth;
  plan.constants.has_all = size <= room;
  plan.constants.slots = size <= room ? room : tuning::gpu_scatter_cache_slots;
  if (size <= room) plan.copy_shift = log2_of(power_below(std::min<std::int64_t>(32, room / size)));
  plan.groups = std::min<std::int64_t>(divide_up(items, plan.constants.threads * plan.constants.depth),
                                       limits.compute_units * tuning::gpu_scatter_resident);
  return plan;
}

}  // namespace

void scatter(const KernelFamily& family, Scattering operation, runtime::Context& context, Operands operands,
             const Shape& shape, const Bins& bins, const runtime::Buffer& words,
             const runtime::Buffer* notes) {
  const codegen::Translation& translation = family.translation(context);
  Iteration iteration(context, translation, operands, shape, ~AxisMask());
  const std::int64_t items = iteration.items(0, iteration.rank());
  if (items == 0 || bins.count == 0) return;
  const std::size_t cost = saturating_product(items, item_cost(translation, operands) + 8);
  ScatterPlan plan = context.is_cpu() ? plan_for_cpu(operation, bins, items, cost)
                                      : plan_for_gpu(bins, items, context.limits());
  plan.constants.operation = int(operation);
  iteration.settle<ScatterSkeleton>(iteration.rank() - 1, 1, plan.constants);
  iteration.set_n(items);
  const auto write = [&](const codegen::Translation& translated, const codegen::Target& target) {
    return scatter_source(translated, iteration.form(), target);
  };
  const runtime::Kernel& kernel = family.variant(context, iteration.key(), {"ik_scatter"}, write)[0];
  std::optional<runtime::Buffer> copies;
  if (plan.copied_words) copies.emplace(context, plan.copied_words * sizeof(std::int64_t));
  iteration.launch(
      kernel,
      {.groups = {std::size_t(plan.groups), 1, 1},
       .threads = {std::size_t(plan.constants.threads), 1, 1},
       .cost = cost},
      ScatterSkeleton::Numbers{.first_bin = bins.first,
                               .bins = bins.count,
                               .words = bins.words,
                               .origin = bins.origin,
                               .width = bins.width,
                               .reciprocal = divide_up(1 << 20, std::max(bins.width, 1)),
                               .bin_stride = bins.bin_stride(),
                               .word_stride = bins.word_stride(),
                               .noted = bins.noted,
                               .groups = plan.groups,
                               .copy_shift = plan.copy_shift},
      ScatterSkeleton::Buffers{.words = &words, .notes = notes, .copies = copies ? &*copies : nullptr});
}

}  // namespace isokern::primitives
