#include "primitives/map/map.hpp"

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/iteration.hpp"
#include "primitives/map/host_copy.hpp"
#include "primitives/map/tuning.hpp"
#include "runtime/compile_policy.hpp"

namespace isokern::primitives {
namespace {

struct MapSkeleton {
  // A GPU thread has `depth` runs. On the CPU, that many rows share one loop.
  ISOKERN_CONSTANTS(threads, depth);
  ISOKERN_NUMBERS(tile_width, tile_height, width_shift, tiles_x, tiles_y, tiles_z);
};

std::string map_source(const codegen::Translation& translation, const codegen::Form& form,
                       const codegen::Target& target) {
  using namespace codegen;
  return assemble(
      translation, form, target,
      item_function(translation, form, "void", "ik_body", statements(translation.snippets.front())) +
          device_text(target.has_threads() ? "map/gpu.h" : "map/cpu.h"));
}

struct MapPlan {
  int run = 1;
  MapSkeleton::Constants tiling{.threads = 1, .depth = 1};
  runtime::LaunchShape shape;
  MapSkeleton::Numbers numbers{};
};

// Whether some operand skips a few items along the last dimension, or runs backwards.
bool has_small_strides(const Iteration& iteration, Operands operands) {
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const std::int64_t stride = iteration.stride(k, iteration.rank() - 1);
    if (stride == -1 || (stride > 1 && stride <= 4)) return true;
  }
  return false;
}

MapPlan plan_for_cpu(Iteration& iteration, Operands operands, std::int64_t item_cost) {
  const int last = iteration.rank() - 1;
  // Only a large map earns a kernel for its own strides.
  const bool is_large = iteration.items(0, last + 1) >= tuning::cpu_map_shaped_items,
             is_heavy = item_cost >= tuning::cpu_map_heavy_cost;
  const bool turns =
      is_large && last > 0 && iteration.extent(last - 1) >= 8 * iteration.extent(last) &&
      iteration.extent(last) <= (is_heavy ? tuning::cpu_map_heavy_narrow : tuning::cpu_map_narrow);
  if (turns) iteration.turn();
  const std::int64_t rows = last ? iteration.extent(last - 1) : 0;
  const bool is_narrow = is_large && last > 0 && rows <= (is_heavy ? 4 : tuning::cpu_map_narrow) &&
                         (turns || iteration.transposes());
  const bool transposes = iteration.transposes() && !turns && !is_narrow;
  if (turns || is_narrow || (is_large && !transposes && has_small_strides(iteration, operands)))
    iteration.state_strides(is_narrow ? 2 : 1);

  const std::int64_t piece = std::max<std::int64_t>(64, power_below(tuning::cpu_piece_cost / item_cost));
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
  plan.shape.cost = saturating_product(iteration.items(0, last + 1), item_cost);
  return plan;
}

MapPlan plan_for_gpu(const Iteration& iteration, const runtime::Context& context, std::int64_t cost,
                     int inputs, int gathers) {
  const bool heavy = cost > std::int64_t(tuning::heavy_cost),
             only_draws = inputs == 0 && iteration.largest_draw_group() > 1;
  MapPlan plan;
  const int rank = iteration.rank(), last = rank - 1;
  const int widest = std::max(int(power_below(tuning::gpu_map_run_bytes / iteration.largest_item_bytes())),
                              iteration.largest_draw_group());
  // A run's gathers are single loads, which lie closer together if neighbouring threads have them.
  plan.run = heavy || gathers > 2 || (gathers && gathers == iteration.streams() && !only_draws) ||
                     !iteration.runs_are_aligned(widest)
                 ? 1
                 : widest;
  const int threads = plan.tiling.threads =
      int(power_below(std::min<std::size_t>(tuning::gpu_threads, context.limits().group_threads)));
  // Each further stream keeps more loads in flight, and takes registers that more threads could use.
  const std::size_t in_flight = std::max(2, iteration.streams()) * iteration.largest_item_bytes();
  const int narrow_depth = int(std::clamp<std::int64_t>(power_below(tuning::gpu_map_narrow_bytes / in_flight),
                                                        1, tuning::gpu_map_depth_narrow));
  const int depth = plan.tiling.depth = heavy || !context.info().is_gpu ? 1
                                        : plan.run < widest             ? narrow_depth
                                        : only_draws && cost < 50       ? tuning::gpu_map_depth_draws
                                        : inputs < 2                    ? tuning::gpu_map_depth_one_input
                                                                        : 1;
  plan.shape.threads[0] = threads;
  const std::int64_t runs = divide_up(iteration.extent(last), plan.run);
  if (rank == 1) {
    plan.shape.groups[0] = divide_up(runs, threads * depth);
    return plan;
  }
  std::int64_t width = rank == 2 ? threads
                                 : std::max<std::int64_t>(tuning::gpu_tile_width,
                                                          threads / power_above(iteration.extent(last - 1)));
  if (iteration.transposes())
    width = power_below(tuning::gpu_transposed_tile_bytes / (plan.run * iteration.largest_item_bytes()));
  width = std::min({width, power_above(runs), std::int64_t(threads)});
  const std::int64_t across = divide_up(runs, width);
  const std::int64_t down = divide_up(iteration.extent(last - 1), threads / width * (rank == 2 ? depth : 1));
  const std::int64_t deep = rank == 2 ? 1 : divide_up(iteration.extent(last - 2), depth);
  plan.numbers = {.width_shift = log2_of(width), .tiles_x = across, .tiles_y = down, .tiles_z = deep};
  plan.shape.groups[0] = across * down * deep * iteration.items(0, last - 2);
  return plan;
}

// Items move as words, so that one kernel serves all dtypes of a size.
const KernelFamily& copier(DType word) {
  const auto make = [](const char* type) {
    return new KernelFamily("copy", {.arguments = cat(type, " *to, const ", type, " *from"),
                                     .snippets = {{"copy", "to[i] = from[i]"}}});
  };
  static const KernelFamily* const families[] = {make("uchar"), make("ushort"), make("uint"), make("ulong")};
  return *families[word.id() - uint8.id()];
}

runtime::View as_words(runtime::View view, DType word) {
  const auto words = std::int64_t(view.dtype.size() / word.size());
  view.dtype = word;
  view.layout.offset *= words;
  for (std::int64_t& stride : view.layout.strides) stride *= words;
  view.layout.shape.push_back(words);
  view.layout.strides.push_back(1);
  return view;
}

}  // namespace

void map(const KernelFamily& family, runtime::Context& context, Operands operands, const Shape& shape,
         std::string* source, bool continues) {
  const codegen::Translation& translation = family.translation(context);
  Iteration iteration(context, translation, operands, shape);
  const std::int64_t items = iteration.items(0, iteration.rank());
  if (items == 0 && !source) return;

  int inputs = 0, gathers = 0;
  for (std::size_t k = 0; k < translation.parameters.size(); ++k) {
    inputs += operands[k].buffer && !translation.parameters[k].written;
    gathers += operands[k].source == Operand::Source::pointer;
  }
  MapPlan plan = context.is_cpu()
                     ? plan_for_cpu(iteration, operands, item_cost(translation, operands))
                     : plan_for_gpu(iteration, context, item_cost(translation, operands), inputs, gathers);
  iteration.settle<MapSkeleton>(iteration.rank() - 1, plan.run, plan.tiling);
  iteration.set_n(items);
  plan.shape.continues = continues;
  const auto write = [&](const codegen::Translation& translated, const codegen::Target& target) {
    return map_source(translated, iteration.form(), target);
  };
  if (source) {
    *source = write(translation, target_of(context));
    return;
  }
  iteration.launch(family.variant(context, iteration.key(), {"ik_map"}, write)[0], plan.shape, plan.numbers);
}

void copy(const runtime::View& to, const runtime::View& from) {
  if (to.layout.size() == from.layout.size() && to.layout.is_contiguous() && from.layout.is_contiguous()) {
    return to.buffer->copy_from(to.byte_offset(), *from.buffer, from.byte_offset(), to.bytes());
  }
  const auto compiled = [&] {
    const std::int64_t bytes = std::int64_t(std::min<std::size_t>(8, to.dtype.size() & -to.dtype.size()));
    const DType word = DType::from_id(uint8.id() + log2_of(bytes));
    const runtime::View target = as_words(to, word), origin = as_words(from, word);
    const Operand operands[] = {Operand::item(target), Operand::item(origin), {}};
    to.buffer->drop_mirror();
    map(copier(word), to.context(), operands, target.layout.shape);
  };
  runtime::always_compiles(to.context()) ? compiled() : copy_until_it_pays(to, from, std::cref(compiled));
}

runtime::View duplicate(const runtime::View& view) {
  runtime::View result = runtime::View::allocate(view.context(), view.dtype, view.layout.shape);
  copy(result, view);
  return result;
}

runtime::View contiguous(const runtime::View& view) {
  return view.layout.is_contiguous() ? view : duplicate(view);
}

}  // namespace isokern::primitives
