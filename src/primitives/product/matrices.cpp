#include "primitives/product/matrices.hpp"

namespace isokern::primitives {
namespace {

// The best kept dimension along which the operand stays the same, or -1. Later ones have closer results.
int repeating_dimension(const Iteration& all, std::size_t operand, int taken) {
  constexpr std::int64_t long_enough = 256;
  int best = -1;
  for (int d = 0; d < all.kept_rank(); ++d) {
    if (d == taken || all.stride(operand, d) != 0 || all.extent(d) == 1) continue;
    if (best < 0 || all.extent(d) >= std::min(all.extent(best), long_enough)) best = d;
  }
  return best;
}

}  // namespace

Matrices::Matrices(const Iteration& all, const codegen::Translation& translation, Operands operands,
                   DType dtype)
    : dtype(dtype) {
  const int across = repeating_dimension(all, 0, -1), down = repeating_dimension(all, 1, across);
  const int kept = all.kept_rank(), last = all.rank() - 1, parts = dtype.is_complex() ? 2 : 1;
  const auto result_stride = [&](int d) { return d < 0 || d >= kept ? 0 : parts * all.items(d + 1, kept); };
  const auto layout_of = [&](std::int64_t offset, const auto& stride) {
    Layout layout{{}, {}, offset};
    for (int d = 0; d <= last; ++d) {
      if (d != down && d != across)
        layout.shape.push_back(all.extent(d)), layout.strides.push_back(stride(d));
    }
    return layout;
  };
  const auto factor = [&](std::size_t k, int outer) {
    const std::int64_t step = outer < 0 ? 0 : all.stride(k, outer);
    const bool inward = outer < 0 || std::abs(all.stride(k, last)) < std::abs(step);
    return Factor{k,
                  layout_of(operands[k].layout->offset, [&](int d) { return all.stride(k, d); }),
                  step,
                  inward,
                  (inward ? all.stride(k, last) : step) == 1,
                  translation.parameters[k].dtype == dtype && parts == 1 && kept == last};
  };
  left = factor(0, down), right = factor(1, across);
  results = layout_of(0, result_stride);
  rows = down < 0 ? 1 : all.extent(down);
  columns = across < 0 ? 1 : all.extent(across);
  batch = all.items(0, kept) / rows / columns;
  columns *= parts;
  length = parts * all.items(kept, last + 1);
  result_down = result_stride(down);
  result_across = across < 0 ? parts : result_stride(across);
  for (int d = kept; d <= last; ++d) along |= AxisMask(1) << (results.rank() - 1 - (last - d));
}

void Matrices::transpose() {
  std::swap(left, right);
  std::swap(rows, columns);
  std::swap(result_down, result_across);
}

}  // namespace isokern::primitives
