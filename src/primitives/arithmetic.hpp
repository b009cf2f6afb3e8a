// Integer helpers for planning launches.
#pragma once

#include <bit>
#include <cstdint>

#include "primitives/operand.hpp"

namespace isokern::primitives {

inline std::int64_t divide_up(std::int64_t n, std::int64_t step) {
  return n <= step ? n > 0 : (n + step - 1) / step;
}
/// The largest power of two that is at most n, and the smallest that is at least n. Both are at least 1.
inline std::int64_t power_below(std::uint64_t n) { return std::int64_t(std::bit_floor(n | 1)); }
inline std::int64_t power_above(std::uint64_t n) { return std::int64_t(std::bit_ceil(n)); }
inline int log2_of(std::int64_t power) { return std::countr_zero(std::uint64_t(power)); }

/// A factor in the low half and a shift in the high one, which divide any number below 2^31 exactly.
inline std::int64_t inverse_of(std::int64_t divisor) {
  const int shift = 31 + log2_of(power_above(std::max<std::int64_t>(divisor, 1)));
  if (divisor < 1 || shift > 62) return 0;
  return std::int64_t(shift) << 32 | ((std::int64_t(1) << shift) + divisor - 1) / divisor;
}

inline std::size_t saturating_product(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/// About how many simple operations one item takes, loads and draws included.
inline std::int64_t item_cost(const codegen::Translation& translation, Operands operands) {
  std::size_t cost = 1 + std::min<std::size_t>(translation.cost, 1 << 30);
  for (const Operand& operand : operands) cost += operand.draw ? operand.draw->cost : operand.buffer ? 1 : 0;
  return std::int64_t(cost);
}

}  // namespace isokern::primitives
