#include "isokern/histogram.hpp"

#include <bit>
#include <cmath>

#include "core/text.hpp"
#include "graph/capture.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/reductions.hpp"
#include "isokern/views.hpp"
#include "ops/scatter.hpp"

namespace isokern {

using namespace detail;

namespace {

// Each value's bin, or -1.
struct Binned {
  Array bins, edges;
  std::int64_t count() const { return edges.size() - 1; }
};

std::pair<double, double> range_of(const char* name, const Array& x, const Binning& binning) {
  auto [low, high] = binning.range.value_or(std::pair(0.0, 1.0));
  if (!binning.range && x.size() > 0) {
    const Array least = min(x), greatest = max(x);
    preview({least, greatest});
    low = least.item<double>(), high = greatest.item<double>();
  }
  if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
    throw ValueError(cat(name, ": the ", binning.range ? "" : "values' ", "range [", to_string(Scalar(low)),
                         ", ", to_string(Scalar(high)), "] ",
                         low > high ? "ends below its start" : "is not finite"));
  }
  return low == high ? std::pair(low - 0.5, high + 0.5) : std::pair(low, high);
}

// NumPy spaces the edges in the precision of their ends.
template <class T>
std::vector<double> spaced(T low, T high, std::int64_t count) {
  std::vector<double> edges(count + 1, high);
  const T step = (high - low) / T(count);
  for (std::int64_t k = 0; k < count; ++k)
    edges[k] = (step == 0 ? T(k) / T(count) * (high - low) : T(k) * step) + low;
  return edges;
}

// An estimate, which the edges beside it correct.
Binned by_equal_bins(const char* name, const Array& given, const Array& extremes, const Binning& binning,
                     DType dtype) {
  const std::int64_t count = binning.count;
  if (count < 1) throw ValueError(cat(name, ": there must be at least one bin, not ", count));
  const auto [low, high] = range_of(name, extremes, binning);
  const std::vector<double> wide = given.dtype() == float32 && !binning.range
                                       ? spaced(float(low), float(high), count)
                                       : spaced(low, high, count);
  const std::vector<float> narrow(wide.begin(), wide.end());
  const auto stall = [](const auto& list) {
    return std::ranges::adjacent_find(list, std::greater_equal()) != list.end();
  };
  if (dtype == float32 ? stall(narrow) : stall(wide)) {
    throw ValueError(cat(name, ": the range [", to_string(Scalar(low)), ", ", to_string(Scalar(high)),
                         "] is too narrow for ", count, " bins of ", dtype.name()));
  }
  const Array edges = dtype == float32 ? asarray(narrow, given.device()) : asarray(wide, given.device());
  const Array x = given.astype(dtype), ratio = (x / 2 - low / 2) / (high / 2 - low / 2);
  const Array guess =
      clip((ratio * double(count)).astype(count < INT32_MAX ? int32 : int64), 0, count - 1).astype(int64);
  const Array bins =
      guess - (x < lazy_gather(edges, guess)) + ((x >= lazy_gather(edges, guess + 1)) & (guess != count - 1));
  return {where((x >= wide.front()) & (x <= wide.back()), bins, -1), edges};
}

Binned by_edges(const char* name, const Array& x, const Array& given) {
  if (given.ndim() != 1 || given.size() == 0 || given.dtype().is_complex())
    throw ValueError(cat(name, ": the edges must be a vector of reals, not ", to_string(given.shape()),
                         " of ", given.dtype().name()));
  const Array edges = eval(given.copy(x.device()));
  read_back({any(edges[Slice{0, -1}] > edges[Slice{1}])}, [name](std::span<const Scalar> falls) {
    if (falls[0].as<bool>()) throw ValueError(cat(name, ": the edges must not fall"));
  });
  const std::int64_t last = edges.size() - 2;
  Array bins = lazy_number(x.device().context(), Scalar(0).to(int64));
  for (auto step = std::int64_t(std::bit_floor(std::uint64_t(std::max<std::int64_t>(last, 0)))); step > 0;
       step /= 2) {
    const Array further = minimum(bins + step, last);
    bins = where(x >= lazy_gather(edges, further), further, bins);
  }
  return {where((x >= edges[0]) & (x <= edges[-1]), bins, -1), edges};
}

Binned binned(const char* name, const Array& x, const Array& extremes, const Binning& binning,
              bool keeps_float32) {
  if (!x.dtype().is_number() || x.dtype().is_complex())
    throw TypeError(cat(name, ": the values must be integers or reals, not ", x.dtype().name()));
  if (x.dtype() == float16) return binned(name, x.astype(float32), extremes, binning, keeps_float32);
  if (binning.edges) return by_edges(name, x, *binning.edges);
  const bool is_narrow = x.dtype().is_real() && x.dtype() != float64 && (keeps_float32 || !binning.range);
  return by_equal_bins(name, x, extremes, binning,
                       is_narrow || !x.device().info().has_double ? float32 : float64);
}

// The result has the bins in place of `axis`.
Array totals(const char* name, const Array& bins, std::int64_t count, const std::optional<Array>& weights,
             DType dtype, std::optional<std::int64_t> axis) {
  if (weights && weights->shape() != bins.shape()) {
    throw ValueError(cat(name, ": the weights have shape ", to_string(weights->shape()), ", and the values ",
                         to_string(bins.shape())));
  }
  const Argument values = weights ? Argument(*weights) : 1;
  check_terms(name, dtype, values);
  if (!axis) return binned_totals(bins, values, count, dtype);
  const std::size_t d = checked_axis(*axis, bins.ndim());
  Shape shape = bins.shape();
  shape[d] = count;
  Layout starts = Layout::contiguous(shape);
  starts.shape[d] = 1;
  const Array flat =
      where(bins < 0, -1, bins * starts.strides[d] + lazy_positions(bins.device().context(), starts));
  return binned_totals(flat, values, checked_size(shape, dtype.size()), dtype).reshape(shape);
}

DType wide_total(const std::optional<Array>& weights) {
  return !weights ? int64 : weights->dtype().is_complex() ? complex128 : float64;
}

Array widths_along(const Array& edges, std::size_t axis, std::size_t rank) {
  Shape line(rank, 1);
  line[axis] = edges.size() - 1;
  return diff(edges).reshape(line);
}

}  // namespace

Array bincount(const Array& x, const std::optional<Array>& weights, std::int64_t minlength,
               std::optional<std::int64_t> axis) {
  if (!x.dtype().is_integer() && x.dtype() != bool_ && x.size() > 0)
    throw TypeError(cat("bincount: the items must be integers, not ", x.dtype().name()));
  if (!axis && x.ndim() != 1)
    throw ValueError(
        cat("bincount: the items have shape ", to_string(x.shape()), ": give a vector, or an axis"));
  if (minlength < 0) throw ValueError(cat("bincount: minlength must not be negative, and is ", minlength));
  const auto count = std::make_shared<std::int64_t>(minlength);
  if (x.size() > 0) {
    const Array bounds[] = {min(x), max(x)};
    preview(bounds);
    read_back(
        bounds, [count, is_recorded = runtime::current_tape() != nullptr](std::span<const Scalar> ends) {
          if (ends[0].as<double>() < 0)
            throw ValueError(cat("bincount: the item ", to_string(ends[0]), " is negative"));
          if (ends[1].as<double>() < double(*count)) return;
          if (is_recorded || ends[1].as<double>() > 0x1p58) {
            throw ValueError(
                cat("bincount: the item ", to_string(ends[1]),
                    is_recorded ? " is not below minlength, as it must be under jit" : " is too large"));
          }
          *count = ends[1].as<std::int64_t>() + 1;
        });
  }
  return totals("bincount", x.astype(int64), *count, weights, wide_total(weights), axis);
}

std::pair<Array, Array> detail::histogram_bins(const Array& x, const Binning& bins, const Array& extremes) {
  const Binned found = binned("histogram", x, extremes, bins, true);
  return {found.bins, found.edges};
}

Histogram histogram(const Array& x, const Binning& bins, const HistogramOptions& options) {
  const Binned found = binned("histogram", x, x, bins, true);
  Array counts = totals("histogram", found.bins, found.count(), options.weights,
                        options.weights ? options.weights->dtype() : int64, options.axis);
  if (options.density) {
    const std::size_t axis = checked_axis(options.axis.value_or(0), counts.ndim());
    counts =
        counts / widths_along(found.edges, axis, counts.ndim()).astype(float64) / sum(counts, axis, true);
  }
  return {counts, {found.edges}};
}

Histogram histogramdd(ListOf<Array> coordinates, ListOf<Binning> bins, const HistogramOptions& options) {
  if (coordinates.empty() || (bins.size() != 1 && bins.size() != coordinates.size()))
    throw ValueError(
        cat("histogramdd: there are ", coordinates.size(), " coordinates, and bins for ", bins.size()));
  if (options.axis) throw ValueError("histogramdd: it takes no axis");
  Histogram result;
  Shape shape;
  Array flat;
  for (const Array& x : coordinates) {
    if (x.shape() != coordinates[0].shape()) {
      throw ValueError(cat("histogramdd: the coordinates have shapes ", to_string(coordinates[0].shape()),
                           " and ", to_string(x.shape())));
    }
    const Binned found = binned("histogramdd", x, x, bins[shape.size() % bins.size()], false);
    flat = shape.empty() ? found.bins : where((flat | found.bins) < 0, -1, flat * found.count() + found.bins);
    shape.push_back(found.count());
    result.edges.push_back(found.edges);
  }
  const Array counts =
      totals("histogramdd", flat, checked_size(shape, 16), options.weights, wide_total(options.weights), {});
  result.counts = (options.weights ? counts : counts.astype(float64)).reshape(shape);
  if (!options.density) return result;
  for (std::size_t d = 0; d < shape.size(); ++d)
    result.counts = result.counts / widths_along(result.edges[d], d, shape.size());
  result.counts = result.counts / sum(counts);
  return result;
}

}  // namespace isokern
