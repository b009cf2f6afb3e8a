#include "primitives/product/plan.hpp"
#include "primitives/product/tuning.hpp"
#include "runtime/thread_pool.hpp"

namespace isokern::primitives {
namespace {

constexpr std::int64_t widest_vector = 64;

std::int64_t rounded_up(std::int64_t n, std::int64_t step) { return divide_up(n, step) * step; }

class CpuPlanner {
 public:
  CpuPlanner(const Matrices& matrices, bool in_order)
      : matrices_(matrices),
        in_order_(in_order),
        bytes_(std::int64_t(product_value(matrices.dtype, true).size())),
        lanes_(int(widest_vector / bytes_)) {
    plan_.constants.is_chain = in_order || matrices.dtype.is_integer();
    plan_.shape.cost =
        saturating_product(matrices.batch * matrices.rows * matrices.columns, matrices.length) /
        std::min<std::int64_t>({matrices.rows, matrices.columns, 8});
    threads_ = runtime::is_worth_threads(plan_.shape.cost) ? cpu_threads() : 1;
  }

  // As large as the caches allow, since each tile packs both its factors.
  ProductPlan tiles() {
    constexpr int chunk = tuning::cpu_product_chunk, band = tuning::cpu_product_packed_rows;
    const int strip = 2 * lanes_;
    std::int64_t down =
        divide_up(matrices_.rows, tuning::cpu_product_tile_rows / (plan_.constants.is_chain ? 1 : 2));
    std::int64_t across =
        divide_up(matrices_.columns * std::min<std::int64_t>(bytes_, 4), tuning::cpu_product_tile_row_bytes);
    const std::int64_t least = in_order_ || matrices_.length < 8 * chunk ? 32 : 256;
    for (;;) {
      const std::int64_t count = matrices_.batch * down * across;
      const std::int64_t rows = matrices_.rows / down, columns = matrices_.columns / across;
      if (8 * count >= 7 * rounded_up(count, threads_) || std::max(rows, columns) < 2 * least) break;
      ++(rows > columns ? down : across);
    }
    plan_.cut(matrices_, rounded_up(divide_up(matrices_.rows, down), 4),
              rounded_up(divide_up(matrices_.columns, across), strip));
    if (plan_.numbers.tiles < threads_) split(chunk);
    plan_.constants.method = ProductSkeleton::tiles;
    plan_.constants.own_rows = band, plan_.constants.own_columns = lanes_, plan_.constants.chunk = chunk;

    const std::int64_t chunks = divide_up(plan_.numbers.span, chunk), columns = plan_.numbers.tile_columns;
    const std::int64_t levels = chunks == 1 ? 0 : plan_.constants.is_chain ? 1 : log2_of(power_above(chunks));
    plan_.numbers.scratch_bytes =
        band * (chunk * bytes_ + 64) +
        (chunk + levels * rounded_up(plan_.numbers.tile_rows, 48)) * columns * bytes_;
    plan_.shape.groups[0] = std::min<std::int64_t>(threads_, plan_.numbers.tiles);
    plan_.scratch_bytes = 128 + plan_.shape.groups[0] * plan_.numbers.scratch_bytes;
    return plan_;
  }

  ProductPlan direct() {
    const bool is_short = matrices_.length <= tuning::product_short_length &&
                          matrices_.length * matrices_.columns * bytes_ <= 32 << 10;
    const int lanes = int(std::min<std::int64_t>(lanes_, power_below(matrices_.columns)));
    // Chains need several rows to keep busy. A long tree has work enough, and no registers to spare.
    const int rows_at_once = in_order_ ? (lanes <= 2 ? 8 : 4) : is_short && matrices_.length > 16 ? 1 : 4;
    const int rows = int(divide_up(matrices_.rows, divide_up(matrices_.rows, rows_at_once)));
    plan_.constants.method = ProductSkeleton::direct, plan_.constants.is_short = is_short;
    plan_.constants.own_rows = rows, plan_.constants.own_columns = lanes;
    plan_.constants.chunk = is_short ? int(matrices_.length) : 8;
    if (is_short) {
      plan_.cut(matrices_, 64L * rows, 64L * lanes, true);
    } else {
      // Each chunk reads eight lines of a factor that runs outward, and they should be long ones.
      const std::int64_t cells = tuning::cpu_product_direct_bytes / bytes_;
      const std::int64_t tile_rows =
          matrices_.left.runs_inward && matrices_.rows >= tuning::cpu_product_least_side ? rows : 16L * rows;
      std::int64_t columns =
          matrices_.right.runs_inward
              ? lanes
              : std::max<std::int64_t>(lanes, power_below(cells / std::min(tile_rows, matrices_.rows)));
      for (plan_.cut(matrices_, tile_rows, columns, true);
           plan_.numbers.tiles < threads_ && columns * bytes_ > (in_order_ ? 256 : 2048);)
        plan_.cut(matrices_, tile_rows, columns /= 2, true);
      if (plan_.numbers.tiles < threads_) split(256);
      const std::int64_t levels =
          plan_.constants.is_chain ? 1 : log2_of(power_below(plan_.numbers.span / 8)) + 1;
      plan_.numbers.scratch_bytes = levels * bytes_ *
                                    rounded_up(std::min(matrices_.rows, 2 * tile_rows), rows) *
                                    rounded_up(std::min(matrices_.columns, 2 * columns), lanes);
    }
    plan_.shape.groups[0] = plan_.numbers.tiles;
    return plan_;
  }

  ProductPlan dots() {
    plan_.constants.method = ProductSkeleton::dots, plan_.constants.own_columns = lanes_;
    plan_.cut(matrices_, rounded_up(divide_up(tuning::cpu_piece_cost, matrices_.length), 4),
              matrices_.columns);
    if (plan_.numbers.tiles < 2L * threads_) split(4096);
    plan_.shape.groups[0] = plan_.numbers.tiles;
    return plan_;
  }

 private:
  void split(std::int64_t shortest) {
    if (!in_order_ && threads_ > 1) plan_.split(matrices_, 8L * threads_, shortest);
  }

  const Matrices& matrices_;
  bool in_order_;
  std::int64_t bytes_;
  int lanes_, threads_;
  ProductPlan plan_;
};

bool suits_dots(const Factor& matrix, const Factor& vectors, std::int64_t rows) {
  return rows >= 3 && matrix.is_raw && matrix.is_dense && matrix.runs_inward &&
         (vectors.runs_inward || !vectors.is_dense);
}

}  // namespace

std::optional<ProductPlan> plan_product_for_cpu(Matrices& matrices, bool in_order) {
  const bool is_complex = matrices.dtype.is_complex(),
             is_short = matrices.length <= tuning::product_short_length;
  if (!in_order && matrices.rows * matrices.columns == (is_complex ? 2 : 1)) return {};
  if (!in_order && is_complex && matrices.length <= 4) return {};
  if (matrices.result_down == 1 && matrices.columns > 1) matrices.transpose();
  const std::int64_t thinner = std::min(matrices.rows, matrices.columns);
  if (thinner >= tuning::cpu_product_least_side && (!is_short || thinner > tuning::product_short_length))
    return CpuPlanner(matrices, in_order).tiles();

  // The larger factor decides, since it streams from memory.
  const bool is_tall = matrices.rows > matrices.columns;
  const Factor &large = is_tall ? matrices.left : matrices.right,
               &small = is_tall ? matrices.right : matrices.left;
  if (!in_order && matrices.dtype.is_real() && matrices.length >= (thinner == 1 ? 16 : 65) &&
      suits_dots(large, small, std::max(matrices.rows, matrices.columns))) {
    if (!is_tall) matrices.transpose();
    return CpuPlanner(matrices, in_order).dots();
  }
  const bool crosses = large.runs_inward && !is_short && thinner == 1;
  if (!in_order && (crosses || (is_complex && large.runs_inward && !is_short && matrices.columns == 2)))
    return {};
  if (!is_complex && matrices.columns != matrices.rows &&
      (is_tall ? !large.runs_inward && thinner < 8 : crosses))
    matrices.transpose();
  return CpuPlanner(matrices, in_order).direct();
}

}  // namespace isokern::primitives
