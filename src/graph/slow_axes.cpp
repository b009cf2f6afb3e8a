#include "graph/slow_axes.hpp"

#include "graph/survey.hpp"

namespace isokern::detail {
namespace {

constexpr std::int64_t shortest_transposed_side = 16, fewest_transposed_items = 1 << 21;
constexpr std::int64_t longest_short_line = 8, shortest_long_pass = 256;

}  // namespace

primitives::AxisMask slow_axes(const runtime::Context& context, const Shape& result, const Layout& operand) {
  const std::size_t rank = result.size();
  if (rank < 2 || result.back() < 2 || checked_size(result, 1) < fewest_slow_items) return 0;
  const Layout all = operand.broadcast_to(result);
  const primitives::AxisMask last_two = primitives::AxisMask(3) << (rank - 2);
  if (result.back() <= longest_short_line)
    return context.is_cpu() && all.strides[rank - 2] != all.strides.back() * result.back() ? last_two : 0;
  if (std::abs(all.strides.back()) < shortest_transposed_side || operand.size() < fewest_transposed_items)
    return 0;
  for (std::size_t d = 0; d + 1 < rank; ++d) {
    if (all.strides[d] == 1 && result[d] >= shortest_transposed_side)
      return (primitives::AxisMask(1) << rank) - 1;
  }
  return 0;
}

bool meets_slow_axes(const Shape& shape, primitives::AxisMask along, primitives::AxisMask slow) {
  return slow && (along & slow) == slow && fold_length(shape, along) >= shortest_long_pass;
}

}  // namespace isokern::detail
