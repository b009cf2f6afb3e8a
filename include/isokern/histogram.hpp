// Counts and exact sums of weights by bin, with NumPy's edges and dtypes.
#pragma once

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern {

/// How often each whole number occurs, or with `weights` their sum as float64 or complex128. With an axis,
/// each line along it has its own bins there. It waits for the greatest number.
Array bincount(const Array& x, const std::optional<Array>& weights = {}, std::int64_t minlength = 0,
               std::optional<std::int64_t> axis = {});

/// Equal bins over a range, by default that of the values; or rising edges. The last bin includes its end.
struct Binning {
  Binning(std::int64_t count = 10, std::optional<std::pair<double, double>> range = {})
      : count(count), range(range) {}
  Binning(Array edges) : edges(std::move(edges)) {}

  std::int64_t count = 0;
  std::optional<std::pair<double, double>> range;
  std::optional<Array> edges;
};

struct HistogramOptions {
  std::optional<Array> weights{};
  bool density = false;
  std::optional<std::int64_t> axis{};  ///< For `histogram`: as for `bincount`, with one set of edges.
};

struct Histogram {
  Array counts;
  std::vector<Array> edges;  ///< For each coordinate.
};

/// The counts are int64, or of the weights' dtype.
Histogram histogram(const Array& x, const Binning& bins = {}, const HistogramOptions& options = {});
/// Of points, given by their coordinates. One binning serves for all. The counts are float64 or complex128.
Histogram histogramdd(ListOf<Array> coordinates, ListOf<Binning> bins, const HistogramOptions& options = {});
inline Histogram histogram2d(const Array& x, const Array& y, ListOf<Binning> bins,
                             const HistogramOptions& options = {}) {
  return histogramdd({x, y}, bins, options);
}

namespace detail {
/// Each value's bin in `histogram`, or -1, and the edges. Without a range, it is that of `extremes`.
std::pair<Array, Array> histogram_bins(const Array& x, const Binning& bins, const Array& extremes);
}  // namespace detail

}  // namespace isokern
ISOKERN_API_END
