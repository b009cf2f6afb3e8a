// Differences and sums of neighbours along an axis.
#include <cmath>
#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/numerics.hpp"
#include "isokern/reductions.hpp"
#include "isokern/scan.hpp"
#include "isokern/views.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

bool holds_coordinates(const Argument& spacing) { return spacing.array() && spacing.array()->ndim() > 0; }

// The first item, those inside, and the last.
using GradientParts = std::array<Array, 3>;

GradientParts even_gradient(const Array& f, std::int64_t axis, const Argument& dx, std::int64_t edge_order) {
  const auto at = [&](std::int64_t k) { return slice_axis(f, axis, {k, k == -1 ? f.shape()[axis] : k + 1}); };
  const Array step = constant_array(dx, {}, as_inexact(f.real()).dtype(), f.device());
  const Array inside = (slice_axis(f, axis, {2}) - slice_axis(f, axis, {0, -2})) / (2 * step);
  if (edge_order == 1) return {(at(1) - at(0)) / step, inside, (at(-1) - at(-2)) / step};
  return {-1.5 / step * at(0) + 2 / step * at(1) + -0.5 / step * at(2), inside,
          0.5 / step * at(-3) + -2 / step * at(-2) + 1.5 / step * at(-1)};
}

GradientParts uneven_gradient(const Array& f, std::int64_t axis, const Array& x, std::int64_t edge_order) {
  if (x.shape() != Shape{f.shape()[axis]}) {
    throw ValueError(cat("gradient: the coordinates have shape ", to_string(x.shape()), ", for ",
                         f.shape()[axis], " items"));
  }
  const Array dx = lying_along(diff(as_inexact(x)), axis, f.ndim());
  const auto cut = [&](const Array& a, const Slice& slice) { return slice_axis(a, axis, slice); };
  const Array low = cut(f, {0, -2}), middle = cut(f, {1, -1}), high = cut(f, {2});
  const Array p = cut(dx, {0, -1}), q = cut(dx, {1}), both = p + q;
  const Array inside = -q / (p * both) * low + (q - p) / (p * q) * middle + p / (q * both) * high;
  if (edge_order == 1) {
    const Array slopes = diff(f, axis) / dx;
    return {cut(slopes, {0, 1}), inside, cut(slopes, {-1})};
  }
  return {cut(-(2 * p + q) / (p * both) * low + both / (p * q) * middle + -p / (q * both) * high, {0, 1}),
          inside,
          cut(q / (p * both) * low + -both / (p * q) * middle + (2 * q + p) / (q * both) * high, {-1})};
}

}  // namespace

Array diff_n(const Array& a, std::int64_t axis, const DiffOptions& options) {
  if (options.n < 0) throw ValueError(cat("diff: the order must not be negative, and is ", options.n));
  if (options.n == 0) return a;
  const Shape edge = with_extent(a.shape(), checked_axis(axis, a.ndim()), 1);
  std::vector<Array> parts;
  for (const std::optional<Array>& part : {options.prepend, std::optional(a), options.append}) {
    if (part) parts.push_back(part->ndim() ? *part : broadcast_to(*part, edge));
  }
  Array result = diff(parts.size() > 1 ? concatenate(parts, axis) : a, axis);
  for (std::int64_t k = 1; k < options.n && result.shape()[checked_axis(axis, a.ndim())] > 0; ++k)
    result = diff(result, axis);
  return result;
}

Array gradient(const Array& f, std::int64_t axis, const Argument& spacing, std::int64_t edge_order) {
  const auto d = std::int64_t(checked_axis(axis, f.ndim()));
  if (edge_order != 1 && edge_order != 2)
    throw ValueError(cat("gradient: edge_order must be 1 or 2, not ", edge_order));
  if (f.shape()[d] <= edge_order) {
    throw ValueError(
        cat("gradient: axis ", axis, " has ", f.shape()[d], " items, and needs ", edge_order + 1));
  }
  const Array values = as_inexact(f);
  if (!holds_coordinates(spacing))
    return in_dtype_of(concatenate(even_gradient(values, d, spacing, edge_order), d), values.dtype());
  // Even coordinates take the even formula, in which an item's own value plays no part.
  GradientParts parts = uneven_gradient(values, d, *spacing.array(), edge_order);
  const Array steps = diff(as_inexact(*spacing.array())), is_even = all(steps == steps[0]);
  const GradientParts even = even_gradient(values, d, steps[0], edge_order);
  for (std::size_t k = 0; k < parts.size(); ++k) parts[k] = where(is_even, even[k], parts[k]);
  return in_dtype_of(concatenate(parts, d), values.dtype());
}

Array trapezoid(const Array& y, const Argument& spacing, std::int64_t axis) {
  const std::size_t d = checked_axis(axis, y.ndim());
  Argument widths = spacing;
  if (holds_coordinates(spacing)) {
    const Array& x = *spacing.array();
    widths = x.ndim() == 1 ? lying_along(diff(x), d, y.ndim()) : diff(x, axis);
  }
  return sum(widths * (slice_axis(y, axis, {1}) + slice_axis(y, axis, {0, -1})) / 2.0, axis);
}

Array unwrap(const Array& p, const Scalar& period, std::int64_t axis, std::optional<double> discont) {
  const DType dtype = result_type({p, period});
  const Array values = in_dtype_of(p, dtype), jumps = diff(values, axis);
  const double exact_half = period.as<double>() / 2,
               half = dtype.is_integer() ? std::floor(exact_half) : exact_half;
  const Scalar high = Scalar(half).to(dtype), low = Scalar(-half).to(dtype);
  Array wrapped = (jumps - low) % period + low;
  if (half == exact_half) wrapped = where((wrapped == low) & (jumps > 0), high, wrapped);
  const Array corrections = where(abs(jumps) < discont.value_or(exact_half), 0, wrapped - jumps);
  return concatenate(
      {slice_axis(values, axis, {0, 1}), slice_axis(values, axis, {1}) + cumsum(corrections, axis, dtype)},
      axis);
}

}  // namespace isokern
