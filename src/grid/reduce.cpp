// Reductions over the whole grid, one axis after another.
#include "grid/reduce.hpp"

#include <bit>
#include <cstring>

#include "core/text.hpp"
#include "graph/expression.hpp"
#include "grid/subtrees.hpp"
#include "grid/transport.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

using Bytes = std::vector<char>;

struct Partial {
  Reduce kind;
  Array values;  // With all of the grid's axes.

  Array along(const Axes& axes, const Array& part) const {
    switch (kind) {
      case Reduce::prod: return prod(part, axes, true);
      case Reduce::min: return min(part, axes, true);
      case Reduce::max: return max(part, axes, true);
      default: return sum(part, axes, true);
    }
  }
};

Partial start_reduction(const Reduction& reduction, const Shape& points) {
  const DType dtype = reduction.values.dtype();
  const bool is_order = reduction.kind == Reduce::min || reduction.kind == Reduce::max;
  if (!dtype.is_number() || dtype == float16 || (is_order && dtype.is_complex()))
    throw TypeError(cat("reduce: cannot take this reduction of ", dtype.name(), " items"));
  const DType wide =
      reduction.kind == Reduce::mean && !dtype.element().is_real() ? float64 : detail::total_type(dtype);
  return {reduction.kind, broadcast_to(wide == dtype ? reduction.values : reduction.values.astype(wide),
                                       checked_shape("reduce", reduction.values, points))};
}

// Every rank in the line along the axis sends its bytes to all the others. `bytes_at(place)` come from each.
template <class BytesAt>
std::vector<Bytes> traded_along(const Communicator& communicator, const Partition& partition, int axis,
                                Bytes sent, const BytesAt& bytes_at) {
  const Triple here = partition.place_of(communicator.rank());
  std::vector<Bytes> received(partition.ranks[axis]);
  std::vector<detail::Message> sends, receives;
  Triple there = here;
  for (there[axis] = 0; there[axis] < partition.ranks[axis]; ++there[axis]) {
    if (there == here) continue;
    Bytes& theirs = received[there[axis]] = Bytes(bytes_at(there[axis]));
    sends.push_back({partition.rank_at(there), 0, sent.data(), sent.size()});
    receives.push_back({partition.rank_at(there), 0, theirs.data(), theirs.size()});
  }
  communicator.transport().start(detail::Purpose::reducing, sends, receives);
  received[here[axis]] = std::move(sent);
  return received;
}

// Each rank reduces the subtrees in its range, each subtree in one pass, and all combine their roots.
void reduce_shared_axis(const Communicator& communicator, const Partition& partition, int axis,
                        std::span<Partial> partials) {
  const std::int64_t at = axis - partition.ndim, own = partition.place_of(communicator.rank())[axis];
  const auto spans_at = [&](std::int64_t place) {
    return subtrees_within({partition.start(axis, place), partition.start(axis, place + 1)},
                           partition.shape[axis]);
  };
  std::vector<Array> roots;
  for (const auto& [low, high] : spans_at(own)) {
    const std::int64_t first = partition.start(axis, own);
    for (const Partial& partial : partials)
      roots.push_back(partial.along(at, slice_axis(partial.values, at, {low - first, high - first})));
    eval(std::span(roots).last(partials.size()));
  }
  Bytes sent;
  for (const Array& root : roots) {
    sent.resize(sent.size() + root.nbytes());
    root.copy_to_host(sent.data() + sent.size() - root.nbytes());
  }
  std::vector<HostArray> forms;
  std::size_t span_bytes = 0, offset = 0;
  for (const Partial& partial : partials) {
    HostArray& form = forms.emplace_back(HostArray{partial.values.dtype(), partial.values.shape()});
    form.shape.end()[at] = 1;
    span_bytes += checked_size(form.shape, 1) * form.dtype.size();
  }
  const std::vector<Bytes> received =
      traded_along(communicator, partition, axis, std::move(sent),
                   [&](std::int64_t place) { return spans_at(place).size() * span_bytes; });
  for (std::size_t k = 0; k < partials.size(); ++k) {
    const std::size_t size = checked_size(forms[k].shape, 1) * forms[k].dtype.size();
    std::map<Span, HostArray> subtrees;
    for (std::size_t place = 0; place < received.size(); ++place) {
      std::size_t first = offset;
      for (const Span& span : spans_at(std::int64_t(place))) {
        const char* bytes = received[place].data() + std::exchange(first, first + span_bytes);
        subtrees[span] = {forms[k].dtype, forms[k].shape, {bytes, bytes + size}};
      }
    }
    partials[k].values =
        asarray(combine(partials[k].kind, subtrees, partition.shape[axis]), partials[k].values.device());
    offset += size;
  }
}

// The trees along two axes are the one tree over both, if the later axis has a power of two. After the first
// pass, a sum's is filled up to one with terms that change nothing. That saves launches.
void reduce_own_axes(Partial& partial, const Shape& axes) {
  const DType dtype = partial.values.dtype();
  const bool is_any_order = partial.kind >= Reduce::min || dtype.is_integer();
  const bool may_fill = partial.kind != Reduce::prod && dtype.is_real();
  Shape together;
  bool is_first_pass = true;
  for (const std::int64_t axis : axes) {
    together.push_back(axis);
    Shape missing = partial.values.shape();
    std::int64_t& extent = missing.end()[axis];
    extent = std::int64_t(std::bit_ceil(std::uint64_t(extent))) - extent;
    if (axis != axes.back() && (extent == 0 || (!is_first_pass && (is_any_order || may_fill)))) {
      if (extent == 0 || is_any_order) continue;
      const Array nothing = detail::lazy_number(partial.values.device().context(), Scalar(-0.0).to(dtype));
      partial.values = concatenate({partial.values, broadcast_to(nothing, missing)}, axis);
      continue;
    }
    partial.values = partial.along(std::exchange(together, {}), partial.values);
    is_first_pass = false;
  }
}

Array first_point_with(const Grid& grid, Reduce kind, const Array& values) {
  const Array best = grid.reduce(kind, values, {}, true);
  Array number = arange(1, int64, grid.device());
  for (int axis = 0; axis < grid.ndim(); ++axis) {
    const Array index = arange(grid.local_shape()[axis], int64, grid.device()) + grid.local_start()[axis];
    number = number * grid.shape()[axis] + along_axis(grid, axis, index);
  }
  return grid.reduce(Reduce::min, where((values == best) | (values != values), number, grid.size()));
}

}  // namespace

Array joined_along(const Communicator& communicator, const Partition& partition, int axis,
                   const Array& part) {
  if (partition.ranks[axis] == 1) return part;
  HostArray whole = to_host(part);
  const std::size_t at = whole.shape.size() - partition.ndim + axis;
  const std::int64_t rows = checked_size({whole.shape.begin(), whole.shape.begin() + at}, 1);
  const std::size_t slice =
      checked_size({whole.shape.begin() + at + 1, whole.shape.end()}, 1) * whole.dtype.size();
  const auto row_bytes = [&](std::int64_t place) {
    return (partition.start(axis, place + 1) - partition.start(axis, place)) * slice;
  };
  const std::vector<Bytes> received =
      traded_along(communicator, partition, axis, std::exchange(whole.bytes, {}),
                   [&](std::int64_t place) { return rows * row_bytes(place); });
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t place = 0; place < partition.ranks[axis]; ++place) {
      const char* first = received[place].data() + row * row_bytes(place);
      whole.bytes.insert(whole.bytes.end(), first, first + row_bytes(place));
    }
  }
  whole.shape[at] = partition.shape[axis];
  return asarray(whole, part.device());
}

std::map<std::string, Array> reduce_over(const Communicator& communicator, const Partition& partition,
                                         ListOf<Reduction> reductions, const Axes& axes, bool keepdims) {
  std::array<bool, 3> goes{};
  if (!axes.list()) goes.fill(true);
  for (const std::int64_t axis : axes.list().value_or(Shape())) {
    if (std::exchange(goes[checked_axis(axis, partition.ndim)], true))
      throw ValueError(cat("reduce: axis ", axis, " is given twice"));
  }
  std::map<std::string, Array> results;
  std::vector<Partial> partials;
  for (const Reduction& reduction : reductions) {
    if (!results.emplace(reduction.name, Array()).second)
      throw ValueError(cat("reduce: the name '", reduction.name, "' is given twice"));
    partials.push_back(start_reduction(reduction, partition.box_of(communicator.rank()).extents()));
  }
  Shape own, gone;
  const auto reduce_own = [&] {
    for (Partial& partial : partials) reduce_own_axes(partial, own);
    own.clear();
  };
  std::int64_t count = 1;
  for (int axis = partition.ndim; axis-- > 0 && !partials.empty();) {
    if (!goes[axis]) continue;
    count *= partition.shape[axis];
    gone.push_back(axis - partition.ndim);
    partition.ranks[axis] == 1 ? own.push_back(gone.back()) : reduce_own();
    if (partition.ranks[axis] > 1) reduce_shared_axis(communicator, partition, axis, partials);
  }
  reduce_own();
  for (std::size_t k = 0; k < partials.size(); ++k) {
    const auto& [name, kind, values] = reductions[k];
    Array total = partials[k].values;
    for (int axis = 0; axis < partition.ndim; ++axis) {
      if (!goes[axis]) total = joined_along(communicator, partition, axis, total);
    }
    if (!keepdims) total = squeeze(total, gone);
    if (kind == Reduce::mean) total = total / double(count);
    if (gone.empty() || (kind >= Reduce::min && total.dtype() != values.dtype()))
      total = total.astype(kind >= Reduce::min ? values.dtype() : total.dtype());
    detail::handle_of(total).storage->origin = nullptr;  // It is whole, and lies on no grid.
    results[name] = total;
  }
  return results;
}

std::map<std::string, Array> Grid::reduce(ListOf<Reduction> reductions, const Axes& axes,
                                          bool keepdims) const {
  return reduce_over(communicator_, *partition_, reductions, axes, keepdims);
}

Statistics Grid::statistics(const Array& values) const {
  auto first =
      reduce({{"min", Reduce::min, values}, {"max", Reduce::max, values}, {"sum", Reduce::sum, values}});
  const Array mean = first["sum"] / double(size());
  eval({first["min"], first["max"], first["sum"], mean});
  const Array deviations = values - mean.reshape(joined(mean.shape(), Shape(ndim_, 1)));
  return {size(), first["min"], first["max"], first["sum"], mean, reduce(Reduce::mean, square(deviations))};
}

Array Grid::argmin(const Array& values) const { return first_point_with(*this, Reduce::min, values); }
Array Grid::argmax(const Array& values) const { return first_point_with(*this, Reduce::max, values); }

}  // namespace isokern::grid
