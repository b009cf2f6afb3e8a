// How a device takes a product.
#pragma once

#include <optional>

#include "primitives/arithmetic.hpp"
#include "primitives/product/skeleton.hpp"

namespace isokern::primitives {

struct ProductPlan {
  /// The results of one span, cut into tiles. Those at the edges may be smaller or, if `merges_edges`,
  /// larger.
  void cut(const Matrices& matrices, std::int64_t rows, std::int64_t columns, bool merges_edges = false) {
    const auto count = [&](std::int64_t extent, std::int64_t side) {
      return merges_edges ? std::max<std::int64_t>(1, extent / side) : divide_up(extent, side);
    };
    numbers.tile_rows = rows, numbers.tile_columns = columns;
    numbers.tiles_down = count(matrices.rows, rows), numbers.tiles_across = count(matrices.columns, columns);
    numbers.span = matrices.length, numbers.spans = 1;
    numbers.tiles = matrices.batch * numbers.tiles_down * numbers.tiles_across;
  }
  /// After that, cuts the inner axis into subtrees of at least `shortest` items, for about `wanted` tiles.
  void split(const Matrices& matrices, std::int64_t wanted, std::int64_t shortest) {
    const std::int64_t span =
        power_above(std::max(shortest, divide_up(matrices.length, divide_up(wanted, numbers.tiles))));
    if (span >= matrices.length) return;
    numbers.span = span, numbers.spans = divide_up(matrices.length, span);
    numbers.tiles *= numbers.spans;
  }

  ProductSkeleton::Constants constants{};
  ProductSkeleton::Numbers numbers{};
  runtime::LaunchShape shape;
  std::size_t scratch_bytes = 0;
};

/// `in_order` asks for chains, which cannot be split, and always gives a plan. Otherwise there is none where
/// a reduction is as good. They may transpose the matrices.
std::optional<ProductPlan> plan_product_for_cpu(Matrices& matrices, bool in_order);
std::optional<ProductPlan> plan_product_for_gpu(runtime::Context& context, Matrices& matrices, bool in_order);

/// Whether the card has float64 tensor cores that give a chain's bits. The first call tries them.
bool tensor_cores_chain(runtime::Context& context);

}  // namespace isokern::primitives
