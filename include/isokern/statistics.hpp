// Statistics of chosen or weighted items, with NumPy's names and dtypes. All are summed by the tree.
#pragma once

#include "isokern/ufuncs.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// Of the items where `options.where` holds. They take no `initial`. The variance takes two passes, the first
/// of which finds the mean unless it is given.
Array mean_where(const Array& a, const ReduceOptions& options);
Array var_where(const Array& a, const ReduceOptions& options, double ddof = 0,
                const std::optional<Argument>& mean = {});

/// These leave NaNs out. Where nothing is left, a sum is 0, a product is 1 and the others are NaN.
Array nansum(const Array& a, const ReduceOptions& options = {});
Array nanprod(const Array& a, const ReduceOptions& options = {});
Array nanmin(const Array& a, const ReduceOptions& options = {});
Array nanmax(const Array& a, const ReduceOptions& options = {});
Array nanmean(const Array& a, const ReduceOptions& options = {});
Array nanvar(const Array& a, const ReduceOptions& options = {}, double ddof = 0,
             const std::optional<Argument>& mean = {});
Array nanstd(const Array& a, const ReduceOptions& options = {}, double ddof = 0,
             const std::optional<Argument>& mean = {});
Array nancumsum(const Array& a, std::optional<std::int64_t> axis = {}, std::optional<DType> dtype = {});
Array nancumprod(const Array& a, std::optional<std::int64_t> axis = {}, std::optional<DType> dtype = {});
/// These two wait for the device, and throw ValueError where nothing is left.
Array nanargmin(const Array& a, const Axes& axes = {}, bool keepdims = false);
Array nanargmax(const Array& a, const Axes& axes = {}, bool keepdims = false);

/// The greatest item less the least.
Array ptp(const Array& a, const Axes& axes = {}, bool keepdims = false);

struct Average {
  Array average, sum_of_weights;
};
/// The weights have the shape of `a`, or its extents along the axes.
Average average(const Array& a, const std::optional<Array>& weights = {}, const Axes& axes = {},
                bool keepdims = false);

struct CovOptions {
  double ddof = 1;
  /// For each observation: how often it was made, and how much it matters. Checking them waits for the
  /// device.
  std::optional<Array> fweights{}, aweights{};
  std::optional<DType> dtype{};  ///< By default of double precision.
};
/// Each row is a variable, and each column an observation. One variable gives a 0-d array.
Array cov(const Array& rows, const CovOptions& options = {});
Array corrcoef(const Array& rows, std::optional<DType> dtype = {});

}  // namespace isokern
ISOKERN_API_END
