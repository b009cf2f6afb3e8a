// Functions that are pieced together from lines, powers or cases.
#include <cmath>
#include <numbers>
#include "core/text.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/numerics.hpp"
#include "isokern/sort.hpp"
#include "isokern/views.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

// One period of the points, and a neighbour on each side.
Array interp_periodic(const Array& x, const Array& xp, const Array& fp, double period) {
  if (period == 0) throw ValueError("interp: the period must not be 0");
  const SortedByKey points = sort_by_key(xp % period, {fp});
  const Array &at = points.keys, &values = points.values[0];
  const Slice first{0, 1}, last{-1};
  return interp(x % period, concatenate({at[last] - period, at, at[first] + period}),
                concatenate({values[last], values, values[first]}));
}

// NumPy's cases, for points that are infinite.
Array on_lines(const Array& x, const Array& xp, const Array& fp) {
  const Array low = clip(searchsorted(xp, x, Side::right) - 1, 0, xp.size() - 2), high = low + 1;
  const Array x0 = look_up(xp, low), x1 = look_up(xp, high), f0 = look_up(fp, low), f1 = look_up(fp, high);
  const Array slope = (f1 - f0) / (x1 - x0), forward = slope * (x - x0) + f0,
              backward = slope * (x - x1) + f1;
  const Array between = where(isnan(forward), where(isnan(backward) & (f0 == f1), f0, backward), forward);
  return where(isnan(x), x, where(x == x1, f1, where(x == x0, f0, between)));
}

}  // namespace

Array interp(const Array& x, const Array& xp, const Array& fp, const InterpOptions& options) {
  if (xp.ndim() != 1 || xp.size() == 0 || fp.shape() != xp.shape()) {
    throw ValueError(cat("interp: xp and fp must be vectors of one length above 0, and have shapes ",
                         to_string(xp.shape()), " and ", to_string(fp.shape())));
  }
  if (x.dtype().is_complex() || xp.dtype().is_complex())
    throw TypeError("interp: x and xp must not be complex");
  const DType dtype = promote_types(fp.dtype(), float64);
  const Array wanted = in_dtype_of(x, float64), at = in_dtype_of(xp, float64),
              values = in_dtype_of(fp, dtype);
  if (options.period) return interp_periodic(wanted, at, values, std::fabs(*options.period));
  const auto outside = [&](const std::optional<Argument>& given, std::int64_t end) {
    return given ? constant_array(*given, {}, dtype, x.device()) : values[end];
  };
  const Array inside = xp.size() == 1 ? values[0] : on_lines(wanted, at, values);
  return where(wanted < at[0], outside(options.left, 0),
               where(wanted > at[-1], outside(options.right, -1), inside));
}

Array polyval(const Array& coefficients, const Array& x) {
  if (coefficients.ndim() == 0) throw TypeError("polyval: the coefficients must have an axis");
  Array value = constant_array(0, x.shape(), x.dtype(), x.device()).astype(x.dtype());
  for (std::int64_t k = 0; k < coefficients.shape()[0]; ++k) value = value * x + coefficients[k];
  return value;
}

Array sinc(const Array& x) {
  const Array turns = as_inexact(x), angle = std::numbers::pi * turns;
  return where(turns == 0, 1, (x.dtype().is_complex() ? sin(angle) : sinpi(turns)) / angle);
}

Array heaviside(const Argument& x, const Argument& at_zero) {
  const Array typed = copysign(x, at_zero);
  const auto fitted = [&](const Argument& value) {
    return constant_array(value, typed.shape(), typed.dtype(), typed.device());
  };
  const Array at = fitted(x);
  return where(at == 0, fitted(at_zero), where(isnan(at), at, at > 0));
}

Array select(ListOf<Array> conditions, ListOf<Argument> choices, const Argument& otherwise) {
  if (conditions.empty() || conditions.size() != choices.size()) {
    throw ValueError(cat("select needs a choice for each of one or more conditions, and has ", choices.size(),
                         " for ", conditions.size()));
  }
  std::vector<Argument> values(choices.begin(), choices.end());
  values.push_back(otherwise);
  const Shape shape = otherwise.array() ? otherwise.array()->shape() : Shape();
  Array result = constant_array(otherwise, shape, result_type(values), conditions[0].device());
  for (std::size_t k = conditions.size(); k-- > 0;) {
    if (conditions[k].dtype() != bool_)
      throw TypeError(cat("select: condition ", k, " must hold bools, not ", conditions[k].dtype().name()));
    result = where(conditions[k], choices[k], result);
  }
  return result;
}

}  // namespace isokern
