// Order statistics, with NumPy's names and results. Long rows are not sorted: their items are selected.
// A result of zero is +0.
#pragma once

#include <string_view>
#include <vector>

#include "isokern/reductions.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// NaN for a row that has one, or no items.
Array median(const Array& a, const Axes& axes = {}, bool keepdims = false);
/// `q` lies in [0, 1], and `method` is one of NumPy's 13. Reals keep their dtype.
Array quantile(const Array& a, double q, const Axes& axes = {}, bool keepdims = false,
               std::string_view method = "linear");
/// With a first axis for `q`. The methods that interpolate give float64.
Array quantile(const Array& a, const std::vector<double>& q, const Axes& axes = {}, bool keepdims = false,
               std::string_view method = "linear");

/// The same, of the items that are not NaN.
Array nanmedian(const Array& a, const Axes& axes = {}, bool keepdims = false);
Array nanquantile(const Array& a, double q, const Axes& axes = {}, bool keepdims = false,
                  std::string_view method = "linear");
Array nanquantile(const Array& a, const std::vector<double>& q, const Axes& axes = {}, bool keepdims = false,
                  std::string_view method = "linear");

/// With `q` in [0, 100].
template <class... Rest>
Array percentile(const Array& a, double q, const Axes& axes = {}, const Rest&... rest) {
  return quantile(a, q / 100, axes, rest...);
}
template <class... Rest>
Array nanpercentile(const Array& a, double q, const Axes& axes = {}, const Rest&... rest) {
  return nanquantile(a, q / 100, axes, rest...);
}

/// int64 indices that put the items of the ranks `kth` in their sorted places. The items below, equal to and
/// between those each keep their order. With more than 8 distinct ranks, it is `argsort`.
Array argpartition(const Array& a, const Shape& kth, std::optional<std::int64_t> axis = -1);

}  // namespace isokern
ISOKERN_API_END
