// Functions of each item that are short expressions of others.
#include <cfloat>
#include <cmath>

#include "core/half.hpp"
#include "core/text.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"

namespace isokern {
namespace {

template <class Function>
Array part_by_part(const Array& x, const Function& function) {
  Array result = empty_like(x);
  assign({{result.real(), function(x.real())}, {result.imag(), function(x.imag())}});
  return result;
}

// A plain number takes the dtype of the reals that it is compared with.
Array compared(const Argument& x, const Argument& other) {
  if (x.array()) return *x.array();
  const Array* near = other.array();
  const bool adapts =
      near && near->dtype().element().is_real() && x.scalar()->is_weak() && !x.dtype().is_complex();
  return detail::lazy_number((near ? near->device() : Device()).context(),
                             adapts ? x.scalar()->to(near->dtype()) : *x.scalar());
}

}  // namespace

std::pair<Array, Array> divmod(const Argument& x, const Argument& y) {
  return {floor_divide(x, y), remainder(x, y)};
}

Array fabs(const Array& x) { return copysign(x, Scalar(1).to(x.dtype() == float16 ? float16 : float32)); }

Array round(const Array& x, std::int64_t decimals) {
  if (x.dtype().is_integer() && decimals >= 0) return x.astype(x.dtype());
  if (decimals == 0) return rint(x).astype(x.dtype());
  if (x.dtype().is_complex())
    return part_by_part(x, [&](const Array& part) { return round(part, decimals); });
  const double scale = std::pow(10.0, std::fabs(double(decimals)));
  return (decimals > 0 ? rint(x * scale) / scale : rint(x / scale) * scale).astype(x.dtype());
}

Array nan_to_num(const Array& x, const Argument& nan, const std::optional<Argument>& posinf,
                 const std::optional<Argument>& neginf) {
  if (x.dtype().is_complex())
    return part_by_part(x, [&](const Array& part) { return nan_to_num(part, nan, posinf, neginf); });
  if (!x.dtype().is_real()) return x.astype(x.dtype());
  const auto fitted = [&](const Argument& value) {
    return value.array() ? Argument(value.array()->astype(x.dtype())) : value.scalar()->to(x.dtype());
  };
  const double top = x.dtype() == float64 ? DBL_MAX : x.dtype() == float32 ? FLT_MAX : largest_half;
  const Array below_top = where(x == HUGE_VAL, fitted(posinf.value_or(top)), x);
  return where(isnan(x), fitted(nan), where(x == -HUGE_VAL, fitted(neginf.value_or(-top)), below_top));
}

Array isclose(const Argument& a, const Argument& b, const Argument& rtol, const Argument& atol,
              bool equal_nan) {
  const Array x = compared(a, b), given = compared(b, a);
  const Array y = given.dtype().element().is_real() ? given : given.astype(float64);
  const Array close = ((abs(x - y) <= atol + rtol * abs(y)) & isfinite(y)) | (x == y);
  return equal_nan ? close | (isnan(x) & isnan(y)) : close;
}

bool allclose(const Argument& a, const Argument& b, const Argument& rtol, const Argument& atol,
              bool equal_nan) {
  return all(isclose(a, b, rtol, atol, equal_nan)).item<bool>();
}

bool array_equal(const Array& a, const Array& b, bool equal_nan) {
  return a.shape() == b.shape() && all(equal_nan ? (a == b) | (isnan(a) & isnan(b)) : a == b).item<bool>();
}

}  // namespace isokern
