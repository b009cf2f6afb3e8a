#include "primitives/product/product.hpp"

#include "core/text.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/product/tuning.hpp"

namespace isokern::primitives {
namespace {

struct ProductSkeleton {
  /// The first operand belongs to the rows, unless they are `swapped`. The `..._runs_inward` say that a
  /// factor's items lie closer along the inner axis.
  ISOKERN_CONSTANTS(threads, resident, tile, swapped, left_runs_inward, right_runs_inward);
  ISOKERN_NUMBERS(tiles_down, tiles_across, tile_rows, levels);
  ISOKERN_BUFFERS(results);
};

std::string product_source(const codegen::Translation& translation, const codegen::Form& form, DType value,
                           const codegen::Target& target) {
  using namespace codegen;
  const Local operands[] = {{"ik_value", "a"}, {"ik_value", "b"}};
  const std::vector<std::string>& snippets = translation.snippets;
  return assemble(
      translation, form, target,
      cat("typedef ", code_name(value), " ik_value;\n",
          item_function(translation, form, "ik_value", "ik_first", snippets[Multiplier::first]),
          item_function(translation, form, "ik_value", "ik_second", snippets[Multiplier::second]),
          value_function(translation, "ik_value", "ik_times", returning(snippets[Multiplier::multiply]),
                         operands),
          value_function(translation, "ik_value", "ik_plus", returning(snippets[Multiplier::add]), operands),
          device_text("product/factors.h"),
          device_text(target.has_threads() ? "product/gpu.h" : "product/cpu.h")));
}

}  // namespace

bool try_to_multiply(const Multiplier& multiplier, runtime::Context& context, Operands operands,
                     const Shape& shape, AxisMask along, runtime::Buffer& result) {
  const codegen::Translation& translation = multiplier.family.translation(context);
  Iteration iteration(context, translation, operands, shape, along);
  const int inner = iteration.rank() - 1, across = inner - 1, down = inner - 2;
  if (iteration.kept_rank() != inner || down < 0) return false;
  const std::size_t left = iteration.stride(0, across) != 0, right = 1 - left;
  if (iteration.stride(left, across) != 0 || iteration.stride(right, down) != 0) return false;
  const std::int64_t rows = iteration.extent(down), columns = iteration.extent(across),
                     length = iteration.extent(inner), batch = iteration.items(0, down);
  if (batch * rows * columns * length == 0) return false;

  const int tile = context.is_cpu() ? tuning::cpu_product_tile : tuning::gpu_product_tile;
  const int threads = context.is_cpu() ? 1 : tuning::gpu_product_threads;
  const int resident = tuning::gpu_product_resident(multiplier.value.size());
  ProductSkeleton::Numbers numbers{.tiles_across = divide_up(columns, tile), .tile_rows = tile};
  const auto tiles = [&] { return batch * divide_up(rows, numbers.tile_rows) * numbers.tiles_across; };
  if (context.is_cpu()) {
    while (tiles() < 4 * cpu_threads() && numbers.tile_rows > 32) numbers.tile_rows /= 2;
    if (std::min(rows, columns) < tuning::cpu_product_least_side || 4 * tiles() < cpu_threads()) return false;
  } else {
    const double padded = double(std::max<std::int64_t>(tiles(), context.limits().compute_units)) * tile *
                          tile * double(std::max<std::int64_t>(length, 32));
    if (padded > tuning::gpu_product_gain * double(batch * rows * columns * length) ||
        context.limits().group_threads < std::size_t(threads) ||
        context.limits().local_bytes < 70 * tile * multiplier.value.size() + 1024)
      return false;
  }
  numbers.tiles_down = divide_up(rows, numbers.tile_rows);
  numbers.levels = log2_of(power_above(divide_up(length, tile))) + 1;
  if (numbers.levels > 14) return false;  // The skeletons keep a tile for each on their stacks.

  const auto runs_inward = [&](std::size_t operand, int other) {
    return std::abs(iteration.stride(operand, inner)) < std::abs(iteration.stride(operand, other));
  };
  const bool right_runs_inward = runs_inward(right, across);
  iteration.settle<ProductSkeleton>(
      right_runs_inward ? inner : across, 1,
      {threads, resident, tile, int(left), runs_inward(left, down), right_runs_inward});
  const auto write = [&](const codegen::Translation& translated, const codegen::Target& target) {
    return product_source(translated, iteration.form(), multiplier.value, target);
  };
  iteration.launch(multiplier.family.variant(context, iteration.key(), {"ik_product"}, write)[0],
                   {.groups = {std::size_t(tiles()), 1, 1},
                    .threads = {std::size_t(threads), 1, 1},
                    .cost = saturating_product(batch * rows * columns, divide_up(length, 2))},
                   numbers, ProductSkeleton::Buffers{&result});
  return true;
}

}  // namespace isokern::primitives
