// Ranges, weighted means and covariances.
#include "core/layout.hpp"
#include "core/text.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/rearranging.hpp"
#include "isokern/statistics.hpp"
#include "ops/axes.hpp"
#include "ops/composing.hpp"

namespace isokern {

using namespace detail;

namespace {

Array weights_beside(const Array& a, const Array& weights, const Axes& axes) {
  if (weights.shape() == a.shape()) return weights;
  const std::string shapes =
      cat("the weights have shape ", to_string(weights.shape()), " and the array ", to_string(a.shape()));
  if (!axes.list()) throw TypeError(cat("average needs an axis, since ", shapes));
  const Shape listed = checked_axes(*axes.list(), a.ndim());
  Shape wanted, spaced(a.ndim(), 1), order = axis_range(0, std::int64_t(listed.size()));
  for (const std::int64_t axis : listed) wanted.push_back(spaced[axis] = a.shape()[axis]);
  if (weights.shape() != wanted)
    throw ValueError(cat("average: ", shapes, ", which differ along axes ", to_string(listed)));
  std::sort(order.begin(), order.end(),
            [&](std::int64_t x, std::int64_t y) { return listed[x] < listed[y]; });
  return weights.transpose(order).reshape(spaced);
}

Array observation_weights(const char* name, const Array& given, const Array& rows, bool are_counts) {
  if (given.shape() != Shape{rows.shape()[1]}) {
    throw ValueError(cat("cov: ", name, " have shape ", to_string(given.shape()), ", for ", rows.shape()[1],
                         " observations"));
  }
  Array weights = in_dtype_of(given, rows.dtype().element());
  require_all(are_counts ? (weights >= 0) & (weights == floor(weights)) : !(weights < 0),
              cat("cov: ", name, " must be ", are_counts ? "whole and " : "", "not negative"));
  return weights;
}

}  // namespace

Array ptp(const Array& a, const Axes& axes, bool keepdims) {
  return max(a, axes, keepdims) - min(a, axes, keepdims);
}

Average average(const Array& a, const std::optional<Array>& weights, const Axes& axes, bool keepdims) {
  if (!weights) {
    const Array plain = mean(a, axes, keepdims);
    const std::int64_t count = plain.size() ? a.size() / plain.size() : 0;
    return {plain, constant_array(count, plain.shape(), plain.dtype(), a.device()).astype(plain.dtype())};
  }
  const DType dtype = promote_types(as_inexact(a).dtype(), weights->dtype());
  const Array each = in_dtype_of(weights_beside(a, *weights, axes), dtype), total = sum(each, axes, keepdims);
  const Array result = sum(a * each, axes, keepdims) / total;
  return {result, broadcast_to(total, result.shape()).astype(dtype)};
}

Array cov(const Array& rows, const CovOptions& options) {
  if (rows.ndim() > 2)
    throw ValueError(cat("cov takes a vector or a matrix, not shape ", to_string(rows.shape())));
  const Array x =
      as_inexact(in_dtype_of(atleast_2d(rows), options.dtype.value_or(promote_types(rows.dtype(), float64))));
  std::optional<Array> weights, importance;
  if (options.fweights) weights = observation_weights("fweights", *options.fweights, x, true);
  if (options.aweights) {
    importance = observation_weights("aweights", *options.aweights, x, false);
    weights = weights ? *weights * *importance : *importance;
  }
  const Array apart = x - average(x, weights, 1, true).average;
  const Array right = weights ? apart * *weights : apart;
  const Array products = matmul(apart, (x.dtype().is_complex() ? conj(right) : right).transpose());
  if (!weights) return squeeze(products * (1 / std::max(double(x.shape()[1]) - options.ddof, 0.0)));
  const Array total = sum(*weights);
  const Array freedom =
      importance ? total - options.ddof * sum(*weights * *importance) / total : total - options.ddof;
  return squeeze(products * (1 / maximum(freedom, 0)));
}

Array corrcoef(const Array& rows, std::optional<DType> dtype) {
  const Array c = cov(rows, {.dtype = dtype});
  if (c.ndim() == 0) return c / c;
  const Array deviations = sqrt(diagonal(c).real());
  Array ratios = c / expand_dims(deviations, 1) / deviations;
  if (!c.dtype().is_complex()) return clip(ratios, -1, 1);
  assign({{ratios.real(), clip(ratios.real(), -1, 1)}, {ratios.imag(), clip(ratios.imag(), -1, 1)}});
  return ratios;
}

}  // namespace isokern
