#include "primitives/segments/segments.hpp"

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/tuning.hpp"

namespace isokern::primitives {
namespace {

// None of these changes a result.
constexpr std::size_t window_bytes = 8 << 10;
constexpr std::int64_t longest_window = 2048;
constexpr int items_in_flight = 4, window_team_items = 64;  // The last is IK_SHORT.

enum Phase { pieces, joining };

struct SegmentsSkeleton {
  ISOKERN_CONSTANTS(threads, depth, window, has_long_offsets);
  ISOKERN_NUMBERS(segments, columns, windows, first_offset, phase);
  ISOKERN_BUFFERS(offsets, results, partials, firsts);
};

std::string segments_source(const codegen::Translation& translation, const codegen::Form& form, DType value,
                            const codegen::Target& target) {
  using namespace codegen;
  const Local operands[] = {{"ik_value", "a"}, {"ik_value", "b"}};
  const std::vector<std::string>& snippets = translation.snippets;
  return assemble(
      translation, form, target,
      cat("typedef ", code_name(value),
          " ik_value;\n#if IK_HAS_LONG_OFFSETS\ntypedef long ik_offset;\n#else\n",
          "typedef int ik_offset;\n#endif\n", define("IK_JOINING", joining),
          item_function(translation, form, "ik_value", "ik_body", snippets[SegmentReducer::map]),
          value_function(translation, "ik_value", "ik_combine", returning(snippets[SegmentReducer::combine]),
                         operands),
          value_function(translation, "ik_value", "ik_neutral", returning(snippets[SegmentReducer::neutral])),
          device_text("segments/windows.h"),
          target.has_threads() ? device_text("reduce/gpu_tree.h") + device_text("segments/gpu.h")
                               : device_text("segments/cpu.h")));
}

}  // namespace

void reduce_segments(const SegmentReducer& reducer, runtime::Context& context, Operands operands,
                     const Shape& shape, const runtime::View& offsets, const runtime::Buffer& results) {
  const codegen::Translation& translation = reducer.family.translation(context);
  Iteration iteration(context, translation, operands, shape, 1);
  const std::int64_t window = std::min(longest_window, power_below(window_bytes / reducer.value.size()));
  const std::int64_t segments = offsets.layout.size() - 1,
                     columns = iteration.items(0, iteration.kept_rank());
  if (segments == 0 || columns == 0) return;
  const std::int64_t windows = divide_up(shape[0] + segments, window);
  const auto threads =
      std::size_t(power_below(std::min<std::size_t>(tuning::gpu_threads, context.limits().group_threads)));
  iteration.settle<SegmentsSkeleton>(iteration.rank() - 1, 1,
                                     {int(threads), items_in_flight, int(window), offsets.dtype == int64});
  const auto write = [&](const codegen::Translation& translated, const codegen::Target& target) {
    return segments_source(translated, iteration.form(), reducer.value, target);
  };
  const KernelFamily::Entries& kernels =
      context.is_cpu()
          ? reducer.family.variant(context, iteration.key(), {"ik_segments"}, write)
          : reducer.family.variant(context, iteration.key(),
                                   {"ik_segments", "ik_join_segments", "ik_find_segments"}, write);

  const bool may_join = shape[0] > window;
  std::optional<runtime::Buffer> partials, firsts;
  if (may_join) partials.emplace(context, 2 * windows * columns * reducer.value.size());
  if (!context.is_cpu()) firsts.emplace(context, (windows + 1) * sizeof(std::int64_t));
  const auto launch = [&](const runtime::Kernel& kernel, Phase phase, std::size_t groups,
                          std::size_t group_threads, std::size_t cost) {
    iteration.launch(kernel, {.groups = {groups, 1, 1}, .threads = {group_threads, 1, 1}, .cost = cost},
                     SegmentsSkeleton::Numbers{segments, columns, windows, offsets.layout.offset, phase},
                     SegmentsSkeleton::Buffers{offsets.buffer.get(), &results,
                                               partials ? &*partials : nullptr, firsts ? &*firsts : nullptr});
  };
  if (firsts) launch(kernels[2], pieces, divide_up(windows + 1, std::int64_t(threads)), threads, 0);
  launch(kernels[0], pieces, windows * columns, threads,
         saturating_product(windows * columns * window, item_cost(translation, operands)));
  if (may_join)
    launch(kernels[!context.is_cpu()], joining, windows * columns, window / window_team_items,
           windows * columns * 64);
}

}  // namespace isokern::primitives
