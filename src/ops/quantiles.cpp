#include "isokern/quantiles.hpp"

#include <cmath>
#include <set>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
#include "ops/axes.hpp"
#include "ops/ranked_rows.hpp"

namespace isokern {

using namespace detail;

namespace {

constexpr std::size_t most_pivots = 8;  // It is part of argpartition's definition.

void check_ordered(const char* name, DType dtype) {
  if (!dtype.is_number() || dtype.is_complex())
    throw TypeError(cat(name, ": the items must be bools, integers or reals, not ", dtype.name()));
}

// An array as a matrix, with the reduced axes as its rows.
struct QuantileRows {
  Array matrix;
  Shape shape;  // of the result

  QuantileRows(const char* name, const Array& a, const Axes& axes, bool keepdims) {
    check_ordered(name, a.dtype());
    Shape along = axes.list() ? checked_axes(*axes.list(), a.ndim()) : axis_range(0, std::int64_t(a.ndim()));
    std::sort(along.begin(), along.end());
    std::int64_t count = 1, length = 1;
    for (std::size_t d = 0; d < a.ndim(); ++d) {
      const bool goes = std::binary_search(along.begin(), along.end(), std::int64_t(d));
      (goes ? length : count) *= a.shape()[d];
      if (!goes || keepdims) shape.push_back(goes ? 1 : a.shape()[d]);
    }
    matrix = with_axes_last(a, along).reshape({count, length});
  }
};

// NaN for the rows that have no such statistic.
Array where_defined(const Array& values, const Array& numbers, std::int64_t length, bool skips_nan) {
  return values.dtype().is_real() ? where(numbers >= (skips_nan ? 1 : length), values, NAN) : values;
}

Array middle(const char* name, const Array& a, const Axes& axes, bool keepdims, bool skips_nan) {
  const QuantileRows rows(name, a, axes, keepdims);
  const DType dtype = a.dtype().is_real() ? a.dtype() : float64;
  if (a.size() == 0) return full(rows.shape, NAN, dtype, a.device());
  const std::int64_t length = rows.matrix.shape()[1], ranks = !skips_nan && length % 2 ? 1 : 2;
  const RankedRows ranked(rows.matrix, ranks);
  const Array& n = ranked.numbers();
  const Array items =
      ranked.at(maximum(n - 1 + arange(ranks, int64, a.device()), 0) >> 1).astype(compute_type(dtype));
  const Array low = slice_axis(items, 1, {0, 1}), high = slice_axis(items, 1, {-1});
  return where_defined(where(n & 1, low, (low + high) / 2), n, length, skips_nan)
      .astype(dtype)
      .reshape(rows.shape);
}

// Where a quantile lies: `gamma` of the way from the item of rank `below` to the next. Without a `gamma`, it
// is that item.
struct QuantilePlace {
  Array below, gamma;
};

// These are NumPy's expressions, in its order, so that they round as its do.
QuantilePlace place_of(const char* name, std::string_view method, const Array& n, const Array& q) {
  const auto between = [](const Array& index) { return QuantilePlace{floor(index), index - floor(index)}; };
  const auto plotted = [&](double alpha, double beta) {
    return between(n * q + (alpha + q * (1 - alpha - beta)) - 1);
  };
  if (method == "linear") return between((n - 1) * q);
  if (method == "lower") return {floor((n - 1) * q)};
  if (method == "higher") return {ceil((n - 1) * q)};
  if (method == "nearest") return {rint((n - 1) * q)};
  if (method == "midpoint") return between(0.5 * (floor((n - 1) * q) + ceil((n - 1) * q)));
  if (method == "inverted_cdf") return {ceil(n * q - 1)};
  if (method == "averaged_inverted_cdf") {
    const auto [below, gamma] = between(n * q - 1);
    return {below, where(gamma == 0, 0.5, 1.0)};
  }
  if (method == "closest_observation") {
    const auto [below, gamma] = between(n * q - 1 - 0.5);
    return {where((gamma == 0) & (below.astype(int64) & 1), below, below + 1)};
  }
  if (method == "interpolated_inverted_cdf") return plotted(0, 1);
  if (method == "hazen") return plotted(0.5, 0.5);
  if (method == "weibull") return plotted(0, 0);
  if (method == "median_unbiased") return plotted(1 / 3.0, 1 / 3.0);
  if (method == "normal_unbiased") return plotted(3 / 8.0, 3 / 8.0);
  throw ValueError(
      cat(name, ": there is no method '", method,
          "': use 'linear', 'lower', 'higher', 'nearest', 'midpoint', 'inverted_cdf', "
          "'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'hazen', "
          "'weibull', 'median_unbiased' or 'normal_unbiased'"));
}

Array interpolated(const Array& low, const Array& high, const Array& gamma, DType dtype) {
  const Array gap = high - low;
  return where(gamma < 0.5, low + gap * gamma.astype(dtype), high - gap * (1 - gamma).astype(dtype));
}

Array quantiles(const char* name, const Array& a, const std::vector<double>& given, bool is_one,
                const Axes& axes, bool keepdims, std::string_view method, bool skips_nan) {
  const QuantileRows rows(name, a, axes, keepdims);
  for (const double q : given) {
    if (!(q >= 0 && q <= 1)) throw ValueError(cat(name, ": q must lie in [0, 1], not ", q));
  }
  const auto count = std::int64_t(given.size());
  const Array q =
      is_one ? lazy_number(a.device().context(), Scalar(given[0]).to(float64)) : asarray(given, a.device());
  const bool interpolates = place_of(name, method, q, q).gamma.handle() != nullptr;
  if (interpolates && a.dtype() == bool_)
    throw TypeError(cat(name, ": the method '", method, "' cannot interpolate between bools"));
  const DType real = is_one && a.dtype().is_real() ? a.dtype() : float64;
  Shape shape(is_one ? 0 : 1, count);
  shape.append(rows.shape.data(), rows.shape.size());
  if (a.size() == 0 || count == 0)
    return full(shape, NAN, interpolates || !a.dtype().is_real() ? real : a.dtype(), a.device());

  const RankedRows ranked(rows.matrix, interpolates ? 2 * count : count);
  const Array& n = ranked.numbers();
  const QuantilePlace place = place_of(name, method, n.astype(float64), q);
  const Array below = place.below.astype(int64);
  Array values =
      ranked.at(maximum(minimum(interpolates ? concatenate({below, below + 1}, 1) : below, n - 1), 0));
  if (interpolates)
    values =
        interpolated(slice_axis(values, 1, {0, count}), slice_axis(values, 1, {count}), place.gamma, real);
  return ascontiguousarray(matrix_transpose(where_defined(values, n, rows.matrix.shape()[1], skips_nan)))
      .reshape(shape);
}

// Twice the pivots below each item, and one more if it equals one.
Array classes_of(const Array& rows, const Array& pivots) {
  Array classes = lazy_number(rows.device().context(), Scalar(0).to(uint8));
  for (std::int64_t k = 0; k < pivots.shape()[1]; ++k) {
    const Array pivot = slice_axis(pivots, 1, {k, k + 1});
    classes = classes + logical_not(rows < pivot) + logical_not(rows <= pivot);
    if (rows.dtype().is_real()) classes = classes - 2 * (isnan(pivot) & (rows == rows)).astype(uint8);
  }
  return classes;
}

}  // namespace

Array median(const Array& a, const Axes& axes, bool keepdims) {
  return middle("median", a, axes, keepdims, false);
}
Array nanmedian(const Array& a, const Axes& axes, bool keepdims) {
  return middle("nanmedian", a, axes, keepdims, true);
}

Array quantile(const Array& a, double q, const Axes& axes, bool keepdims, std::string_view method) {
  return quantiles("quantile", a, {q}, true, axes, keepdims, method, false);
}
Array quantile(const Array& a, const std::vector<double>& q, const Axes& axes, bool keepdims,
               std::string_view method) {
  return quantiles("quantile", a, q, false, axes, keepdims, method, false);
}
Array nanquantile(const Array& a, double q, const Axes& axes, bool keepdims, std::string_view method) {
  return quantiles("nanquantile", a, {q}, true, axes, keepdims, method, true);
}
Array nanquantile(const Array& a, const std::vector<double>& q, const Axes& axes, bool keepdims,
                  std::string_view method) {
  return quantiles("nanquantile", a, q, false, axes, keepdims, method, true);
}

Array argpartition(const Array& a, const Shape& kth, std::optional<std::int64_t> axis) {
  check_ordered("argpartition", a.dtype());
  if (!axis || a.ndim() == 0) return argpartition(a.ravel(), kth, axis.value_or(-1));
  const Array moved = moveaxis(a, *axis, -1);
  const std::int64_t length = moved.shape().back();
  std::set<std::int64_t> distinct;
  for (const std::int64_t k : kth) {
    if ((k < -length || k >= length) && a.size() > 0)
      throw ValueError(cat("argpartition: kth ", k, " is out of bounds for size ", length));
    distinct.insert(k < 0 ? k + length : k);
  }
  if (a.size() == 0 || distinct.empty() || distinct.size() > most_pivots) return argsort(a, axis);
  const Array rows = moved.reshape({a.size() / length, length});
  const Array ranks = asarray(std::vector(distinct.begin(), distinct.end()), a.device());
  const Array pivots = RankedRows(rows, ranks.size()).at(expand_dims(ranks, 0));
  const Array order = argsort(classes_of(rows, pivots)).reshape(moved.shape());
  return ascontiguousarray(moveaxis(order, -1, *axis));
}

}  // namespace isokern
