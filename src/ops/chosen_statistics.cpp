// Means and spreads of some of the items: those under a mask, or those that are not NaN.
#include <cmath>
#include "core/text.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/scan.hpp"
#include "isokern/statistics.hpp"
#include "isokern/views.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

Array count_chosen(const Array& a, const ReduceOptions& options) {
  return sum(constant_array(options.where ? Argument(*options.where) : true, a.shape(), bool_, a.device()),
             options.axes, options.keepdims);
}

Array divided_by_items(const Array& total, const Array& count) {
  const DType part = total.dtype().element();
  return in_dtype_of(total / count.astype(part.is_real() ? part : float64), total.dtype());
}

bool may_hold_nan(const Array& a) { return a.dtype().element().is_real(); }

Array nans_as(const Array& a, const Scalar& value) { return may_hold_nan(a) ? where(isnan(a), value, a) : a; }

ReduceOptions without_nans(const Array& a, ReduceOptions options) {
  if (may_hold_nan(a)) options.where = options.where ? *options.where & !isnan(a) : !isnan(a);
  return options;
}

// float16 stays in float32 until the end.
bool gives_halves(const Array& a, const ReduceOptions& options) {
  return options.dtype.value_or(a.dtype()) == float16;
}

ReduceOptions in_float32(ReduceOptions options) {
  options.dtype = float32;
  return options;
}

Array numbers_or(const char* name, const Array& a, const Axes& axes, double far) {
  if (may_hold_nan(a) && a.size() > 0)
    require_all(any(!isnan(a), axes), cat(name, ": a slice holds nothing but NaN"));
  return nans_as(a, far);
}

}  // namespace

Array mean_where(const Array& a, const ReduceOptions& options) {
  if (options.initial) throw ValueError("a mean or a variance takes no initial");
  if (!options.where) return mean(a, options.axes, options.keepdims, options.dtype);
  if (gives_halves(a, options)) return mean_where(a, in_float32(options)).astype(float16);
  ReduceOptions summed = options;
  summed.dtype = options.dtype.value_or(as_inexact(a).dtype());
  const Array total = reduce(Ufunc::add, a, summed);
  return divided_by_items(total, count_chosen(a, options));
}

Array var_where(const Array& a, const ReduceOptions& options, double ddof,
                const std::optional<Argument>& mean) {
  if (gives_halves(a, options))
    return var_where(a.astype(float32), in_float32(options), ddof, mean).astype(float16);
  ReduceOptions kept = options;
  kept.keepdims = true;
  const Array apart = as_inexact(a - (mean ? *mean : mean_where(a, kept)));
  const Array squares =
      apart.dtype().is_complex() ? square(apart.real()) + square(apart.imag()) : square(apart);
  const Array total = reduce(Ufunc::add, squares, options), count = count_chosen(a, options);
  return divided_by_items(total, ddof == 0 ? count : maximum(count - ddof, 0));
}

Array nansum(const Array& a, const ReduceOptions& options) {
  return reduce(Ufunc::add, nans_as(a, 0), options);
}
Array nanprod(const Array& a, const ReduceOptions& options) {
  return reduce(Ufunc::multiply, nans_as(a, 1), options);
}
Array nanmin(const Array& a, const ReduceOptions& options) { return reduce(Ufunc::fmin, a, options); }
Array nanmax(const Array& a, const ReduceOptions& options) { return reduce(Ufunc::fmax, a, options); }
Array nanmean(const Array& a, const ReduceOptions& options) {
  return mean_where(a, without_nans(a, options));
}

Array nanvar(const Array& a, const ReduceOptions& options, double ddof, const std::optional<Argument>& mean) {
  const ReduceOptions numbers = without_nans(a, options);
  const Array variance = var_where(a, numbers, ddof, mean);
  return ddof > 0 && may_hold_nan(a) ? where(count_chosen(a, numbers) > ddof, variance, NAN) : variance;
}

Array nanstd(const Array& a, const ReduceOptions& options, double ddof, const std::optional<Argument>& mean) {
  return sqrt(nanvar(a, options, ddof, mean));
}

Array nancumsum(const Array& a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return cumsum(nans_as(a, 0), axis, dtype);
}
Array nancumprod(const Array& a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return cumprod(nans_as(a, 1), axis, dtype);
}

Array nanargmin(const Array& a, const Axes& axes, bool keepdims) {
  return argmin(numbers_or("nanargmin", a, axes, HUGE_VAL), axes, keepdims);
}
Array nanargmax(const Array& a, const Axes& axes, bool keepdims) {
  return argmax(numbers_or("nanargmax", a, axes, -HUGE_VAL), axes, keepdims);
}

}  // namespace isokern
