// Counts and histograms. Each rank gathers exact sums, which merge in any order.
#include "grid/bins.hpp"

#include <bit>
#include <cmath>

#include "core/text.hpp"
#include "graph/journal.hpp"
#include "grid/collective.hpp"
#include "grid/site.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/scatter.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

// One round of a tree: the ranks at odd multiples of `distance` trade with those `distance` before them.
void pass_items(const Communicator& communicator, int distance, bool towards_root, const Array& own,
                const std::function<void(const Array&)>& use) {
  const int rank = communicator.rank();
  const bool is_leaf = rank % (2 * distance) == distance, sends = is_leaf == towards_root;
  const bool takes_part = is_leaf || (rank % (2 * distance) == 0 && rank + distance < communicator.size());
  HostArray items{own.dtype(), own.shape(), std::vector<char>(takes_part ? own.nbytes() : 0)};
  if (takes_part && sends) {
    const detail::journal::Quiet quiet;  // These may be an accumulator's words.
    own.copy_to_host(items.bytes.data());
  }
  const detail::Message message[] = {
      {rank + (is_leaf ? -distance : distance), 0, items.bytes.data(), items.bytes.size()}};
  communicator.transport().start(detail::Purpose::reducing, std::span(message, takes_part && sends),
                                 std::span(message, takes_part && !sends));
  if (takes_part && !sends) use(asarray(items, own.device()));
}

Array merged_result(const Communicator& communicator, const Accumulator& sums) {
  int distance = 1;
  for (; distance < communicator.size(); distance *= 2) {
    pass_items(communicator, distance, true, sums.bins(),
               [&](const Array& theirs) { sums.merge(Accumulator::from_bins(theirs)); });
  }
  Array result = sums.result();
  while ((distance /= 2) > 0)
    pass_items(communicator, distance, false, result, [&](const Array& rounded) { result = rounded; });
  return result;
}

bool is_on_a_grid(const Array& array) {
  return dynamic_cast<const GridOrigin*>(detail::handle_of(array).storage->origin.get()) != nullptr;
}

// Items to count. If they fit the points on every rank, they broadcast to those, and components stay apart.
struct Items {
  Items(const char* name, const Grid& grid, const Array& given, const std::optional<Array>& weights) {
    Shape shape;
    together(grid.communicator(), [&] {
      for (const DType dtype : {given.dtype(), weights.value_or(given).dtype()}) {
        if (!dtype.is_number() || dtype == float16)
          throw TypeError(cat(name, ": grids do not count items of ", dtype.name()));
      }
      try {
        shape = broadcast_shapes(given.shape(), weights.value_or(given).shape());
      } catch (const ValueError& error) {
        throw ValueError(cat(name, ": the weights do not fit the values: ", error.what()));
      }
    });
    const Shape points = local_points(grid);
    const bool fits = shape.empty() || (shape.size() >= points.size() && broadcasts_to(shape, points) &&
                                        (points.size() > 1 || shape.back() == points[0]));
    if (!std::ranges::count(from_all(grid.communicator(), char(fits)), 0)) {
      leading = components_of(shape, points.size()).size();
      const Shape whole = joined(components_of(shape, points.size()), points);
      together(grid.communicator(), [&] {
        if (shape.empty() || shape == whole || is_on_a_grid(given) || is_on_a_grid(weights.value_or(given)))
          return;
        throw ValueError(cat(name, ": an array of shape ", to_string(shape),
                             " may be items, or may be meant for all of the points ", to_string(points),
                             ". Flatten it, or broadcast it to them"));
      });
      shape = whole;
    }
    values = broadcast_to(given, shape);
    const std::string form = cat(given.dtype().name(), " ", weights ? weights->dtype().name() : "",
                                 to_string(Shape(shape.begin(), shape.begin() + leading)));
    if (!is_common(grid.communicator(), form))
      throw TypeError(cat(name, ": the ranks give values or weights of different dtypes or components"));
  }

  Array values;
  std::size_t leading = 0;
};

// Of all ranks' items, as a vector of the least and the greatest. It is empty if there are none.
Array extremes_of(const Communicator& communicator, const Array& values) {
  struct Ends {
    bool exist;
    char bytes[16];
  } own{values.size() > 0};
  const std::size_t bytes = 2 * values.dtype().size();
  if (own.exist) {
    const Array least = min(values), greatest = max(values);
    stack({least, greatest}).copy_to_host(own.bytes);
  }
  HostArray all{values.dtype(), {0}};
  for (const Ends& each : from_all(communicator, own)) {
    if (each.exist) all.bytes.insert(all.bytes.end(), each.bytes, each.bytes + bytes), all.shape[0] += 2;
  }
  return asarray(all, values.device());
}

}  // namespace

Array bin_totals(const Communicator& communicator, const Array& bins, const Argument& weights,
                 std::int64_t count, DType dtype, std::size_t leading) {
  const Device device = bins.device();
  Shape shape(bins.shape().begin(), bins.shape().begin() + leading), starts = shape;
  starts.resize(bins.ndim(), 1);
  const std::int64_t lines = checked_size(shape, 1);
  shape.push_back(count);
  const std::int64_t spare = checked_size(shape, 640);
  const Array flat = where(bins < 0, spare, bins + arange(lines, int64, device).reshape(starts) * count);
  const DType kept = dtype.element().is_real() ? dtype : int64;
  if (communicator.size() == 1) {  // That takes far less memory than an Accumulator.
    const Array totals = zeros({spare + 1}, kept, device);
    scatter_add(totals, {flat}, weights);
    return totals[Slice{0, spare}].reshape(shape).astype(dtype);
  }
  const Accumulator sums({spare + 1}, kept, device);
  if (kept != int64 && weights.dtype().is_integer() && weights.dtype().size() == 8) {
    const Array low = weights & 0xffffffffU;  // No real holds every such integer, but one holds each half.
    sums.add({flat}, low);
    sums.add({flat}, weights - low);
  } else {
    sums.add({flat}, weights);
  }
  return merged_result(communicator, sums)[Slice{0, spare}].reshape(shape).astype(dtype);
}

Array Grid::bincount(const Array& index, const std::optional<Array>& weights, std::int64_t minlength) const {
  together(communicator_, [&] {
    if (!index.dtype().is_integer() && index.dtype() != bool_ && index.size() > 0)
      throw TypeError(cat("bincount: the items must be integers, not ", index.dtype().name()));
    if (minlength < 0) throw ValueError(cat("bincount: minlength must not be negative, and is ", minlength));
  });
  const Items items("bincount", *this, index.astype(int64), weights);
  const Array& bins = items.values;
  std::int64_t count = minlength;
  for (const std::int64_t end : extremes_of(communicator_, bins).to_vector<std::int64_t>()) {
    if (end < 0 || end > std::int64_t(1) << 50)
      throw ValueError(cat("bincount: the item ", end, end < 0 ? " is negative" : " is too large"));
    count = std::max(count, end + 1);
  }
  count = std::ranges::max(from_all(communicator_, count));
  const DType dtype = !weights ? int64 : weights->dtype().is_complex() ? complex128 : float64;
  return bin_totals(communicator_, bins, weights ? Argument(*weights) : 1, count, dtype, items.leading);
}

Histogram Grid::histogram(const Array& values, const Binning& bins, const std::optional<Array>& weights,
                          bool density) const {
  const Items items("histogram", *this, values, weights);
  if (values.dtype().is_complex())
    throw TypeError(cat("histogram: the values must be integers or reals, not ", values.dtype().name()));
  const Array extremes = bins.range || bins.edges ? values : extremes_of(communicator_, items.values);
  const auto [numbers, edges] = detail::histogram_bins(items.values, bins, extremes);
  if (!is_common(communicator_, cat(edges.size())))
    throw ValueError("histogram: the ranks ask for different bins");
  Array counts = bin_totals(communicator_, numbers, weights ? Argument(*weights) : 1, edges.size() - 1,
                            weights ? weights->dtype() : int64, items.leading);
  if (density) counts = counts / diff(edges).astype(float64) / sum(counts, -1, true);
  return {counts, {edges}};
}

}  // namespace isokern::grid
