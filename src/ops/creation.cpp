#include "isokern/creation.hpp"

#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/expression.hpp"
#include "graph/journal.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"

namespace isokern {

using namespace detail;

namespace {

Array positions(const Layout& layout, Device device) { return lazy_positions(device.context(), layout); }

bool is_whole(const Scalar& value) { return value.dtype().is_integer() || value.dtype() == bool_; }

Scalar zero_of(DType dtype) { return {dtype, std::vector<char>(dtype.size()).data()}; }

Array above_diagonal(const Array& a) {
  if (a.ndim() == 0) throw ValueError("a 0-d array has no triangle");
  return positions({{a.shape()[a.ndim() - std::min<std::size_t>(a.ndim(), 2)], a.shape().back()}, {-1, 1}},
                   a.device());
}

Array unwritten(const Shape& shape, DType dtype, Device device) {
  free_overdue_orphans(dtype, checked_size(shape, dtype.size()));
  try {
    return array_of(runtime::View::allocate(device.context(), dtype, shape));
  } catch (const MemoryError&) {
    if (!free_orphans(/*all=*/true)) throw;
  }
  return array_of(runtime::View::allocate(device.context(), dtype, shape));
}

}  // namespace

Array empty(const Shape& shape, DType dtype, Device device) {
  Array array = unwritten(shape, dtype, device);
  if (journal::is_on) journal::clear(*handle_of(array).storage->buffer());
  return array;
}

Array full(const Shape& shape, const Scalar& value, DType dtype, Device device) {
  const Scalar item = value.to(dtype);
  Array array = unwritten(shape, dtype, device);
  // As unsigned words, one kernel fills every dtype of a size.
  const std::size_t bytes = dtype.size();
  const DType word = bytes == 1   ? uint8
                     : bytes == 2 ? uint16
                     : bytes == 4 ? uint32
                     : bytes == 8 ? uint64
                                  : dtype;
  array.view(word).assign(Scalar(word, item.data()));
  return array;
}

Array zeros(const Shape& shape, DType dtype, Device device) {
  return full(shape, zero_of(dtype), dtype, device);
}

Array ones(const Shape& shape, DType dtype, Device device) { return full(shape, 1, dtype, device); }

Array arange(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, Device device) {
  if (is_whole(start) && is_whole(stop) && is_whole(step)) {
    const Progression range =
        progression(start.as<std::int64_t>(), stop.as<std::int64_t>(), step.as<std::int64_t>());
    return positions({{range.count}, {range.step}, range.start}, device).astype(dtype);
  }
  const double first = start.as<double>(), count = std::ceil((stop.as<double>() - first) / step.as<double>());
  if (!(count < 0x1p62)) {
    throw ValueError(cat("arange: from ", to_string(start), " to ", to_string(stop), " by ", to_string(step),
                         " is no finite number of steps"));
  }
  // As NumPy does, take the step to be the distance between the first two items in the result's dtype.
  const Scalar origin = start.to(dtype);
  const DType working = compute_type(dtype);
  const Scalar distance =
      Scalar(Scalar(first + step.as<double>()).to(dtype).as<double>() - origin.as<double>()).to(working);
  const Array items = arange(std::int64_t(std::max(count, 0.0)), working, device) * distance + origin;
  return working == dtype ? items : items.astype(dtype);
}

Array linspace(double start, double stop, std::int64_t count, DType dtype, Device device, bool endpoint) {
  if (count < 0) throw ValueError(cat("linspace: the count must not be negative, and is ", count));
  const std::int64_t steps = std::max<std::int64_t>(1, count - endpoint);
  const Array index = arange(count, int64, device);
  const Array values =
      index.astype(device.info().has_double ? float64 : float32) * ((stop - start) / double(steps)) + start;
  const Array exact = where(index == steps, stop, values);
  return (dtype.is_integer() ? floor(exact) : exact).astype(dtype);
}

Array eye(std::int64_t rows, std::int64_t columns, DType dtype, Device device, std::int64_t k) {
  return (positions({{rows, columns}, {-1, 1}}, device) == k).astype(dtype);
}

Array tril(const Array& a, std::int64_t k) { return where(above_diagonal(a) <= k, a, zero_of(a.dtype())); }
Array triu(const Array& a, std::int64_t k) { return where(above_diagonal(a) >= k, a, zero_of(a.dtype())); }

std::vector<Array> meshgrid(ListOf<Array> vectors, std::string_view indexing, bool sparse) {
  if (indexing != "xy" && indexing != "ij")
    throw ValueError(cat("indexing must be 'xy' or 'ij', not '", indexing, "'"));
  std::vector<Array> lines;
  for (std::size_t k = 0; k < vectors.size(); ++k) {
    Shape shape(vectors.size(), 1);
    shape[indexing == "xy" && k < 2 && vectors.size() > 1 ? 1 - k : k] = vectors[k].size();
    lines.push_back(vectors[k].reshape(shape));
  }
  return sparse ? lines : broadcast_arrays(lines);
}

Array from_host(const void* items, const Shape& shape, DType dtype, Device device) {
  Array array = unwritten(shape, dtype, device);
  array.copy_from_host(items);
  return array;
}

}  // namespace isokern
