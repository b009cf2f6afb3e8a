// Reductions over the whole grid, one axis after another.
#include "core/text.hpp"
#include "graph/folds.hpp"
#include "grid/partition.hpp"
#include "grid/subtrees.hpp"
#include "grid/transport.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/grid/grid.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

using namespace detail;

// The part of an expression, broadcast to `shape`, in a range of the last axis. It stays lazy.
Array lazy_part(const Array& values, const Shape& shape, Span range) {
  return slice_axis(broadcast_to(values, shape), -1, {range.first, range.second});
}

Array along_last(Reduce kind, const Array& values) {
  switch (kind) {
    case Reduce::prod: return prod(values, -1);
    case Reduce::min: return min(values, -1);
    case Reduce::max: return max(values, -1);
    default: return sum(values, -1);
  }
}

struct Partial {
  Reduce kind;
  Array values;
  Shape shape;  // that the values broadcast to
};

Partial start(const Grid& grid, const Reduction& reduction) {
  const DType dtype = reduction.values.dtype();
  const bool is_order = reduction.kind == Reduce::min || reduction.kind == Reduce::max;
  if (!dtype.is_number() || dtype == float16 || (is_order && dtype.is_complex()))
    throw TypeError(cat("reduce: cannot take this reduction of ", dtype.name(), " items"));
  const DType wide =
      reduction.kind == Reduce::mean && !dtype.element().is_real() ? float64 : total_type(dtype);
  return {reduction.kind, wide == dtype ? reduction.values : reduction.values.astype(wide),
          checked_shape("reduce", reduction.values, as_shape(grid.local_shape()))};
}

// The subtrees within a range, for all the reductions, each subtree in one pass.
std::vector<Array> reduce_spans(std::span<const Partial> partials, const std::vector<Span>& spans) {
  std::vector<Array> results;
  const std::int64_t first = spans[0].first;
  for (const Span& span : spans) {
    for (const Partial& partial : partials)
      results.push_back(along_last(
          partial.kind, lazy_part(partial.values, partial.shape, {span.first - first, span.second - first})));
    eval(std::span(results).last(partials.size()));
  }
  return results;
}

// Every rank in the line along the axis sends its subtrees to all the others, and each combines them.
void share(const Grid& grid, int axis, std::span<Partial> partials, const std::vector<Array>& mine) {
  const Partition partition = Partition::of(grid);
  const Triple here = partition.place_of(grid.rank());
  std::vector<HostArray> own;
  std::vector<char> sent;
  for (const Array& subtree : mine) {
    const HostArray& items = own.emplace_back(to_host(subtree));
    sent.insert(sent.end(), items.bytes.begin(), items.bytes.end());
  }
  const std::size_t span_bytes = sent.size() / (mine.size() / partials.size());
  std::vector<std::vector<Span>> spans(partition.ranks[axis]);
  std::vector<std::vector<char>> received(spans.size());
  std::vector<Message> sends, receives;
  Triple there = here;
  for (there[axis] = 0; there[axis] < partition.ranks[axis]; ++there[axis]) {
    const std::int64_t place = there[axis];
    spans[place] =
        subtrees_within({partition.start(axis, place), partition.start(axis, place + 1)}, grid.shape()[axis]);
    received[place] = there == here ? sent : std::vector<char>(spans[place].size() * span_bytes);
    if (there == here) continue;
    sends.push_back({partition.rank_at(there), 0, sent.data(), sent.size()});
    receives.push_back({partition.rank_at(there), 0, received[place].data(), received[place].size()});
  }
  grid.communicator().transport().start(Purpose::reducing, sends, receives);

  std::size_t offset = 0;
  for (std::size_t k = 0; k < partials.size(); offset += own[k++].bytes.size()) {
    std::map<Span, HostArray> subtrees;
    for (std::size_t place = 0; place < spans.size(); ++place) {
      for (std::size_t s = 0; s < spans[place].size(); ++s) {
        const char* bytes = received[place].data() + s * span_bytes + offset;
        subtrees[spans[place][s]] = {own[k].dtype, own[k].shape, {bytes, bytes + own[k].bytes.size()}};
      }
    }
    partials[k].values =
        asarray(combine(partials[k].kind, subtrees, grid.shape()[axis]), partials[k].values.device());
  }
}

}  // namespace

std::map<std::string, Array> Grid::reduce(ListOf<Reduction> reductions) const {
  std::map<std::string, Array> results;
  std::vector<Partial> partials;
  for (const Reduction& reduction : reductions) {
    if (!results.emplace(reduction.name, Array()).second)
      throw ValueError(cat("reduce: the name '", reduction.name, "' is given twice"));
    partials.push_back(start(*this, reduction));
  }
  for (int axis = 2; axis >= 0 && !partials.empty(); --axis) {
    const Span range = {local_start_[axis], local_start_[axis] + local_shape_[axis]};
    const std::vector<Array> mine = reduce_spans(partials, subtrees_within(range, shape_[axis]));
    for (std::size_t k = 0; k < partials.size(); ++k)
      partials[k] = {partials[k].kind, mine[k], mine[k].shape()};
    if (ranks_[axis] > 1) share(*this, axis, partials, mine);
  }
  for (std::size_t k = 0; k < partials.size(); ++k) {
    const auto& [name, kind, values] = reductions[k];
    const Array& total = partials[k].values;
    const bool was_widened = (kind == Reduce::min || kind == Reduce::max) && total.dtype() != values.dtype();
    results[name] = kind == Reduce::mean ? total / double(size())
                    : was_widened        ? total.astype(values.dtype())
                                         : total;
  }
  return results;
}

Statistics Grid::statistics(const Array& values) const {
  auto first =
      reduce({{"min", Reduce::min, values}, {"max", Reduce::max, values}, {"sum", Reduce::sum, values}});
  const Array mean = eval(first["sum"] / double(size()));
  const Array deviations = values - mean.reshape(joined(mean.shape(), {1, 1, 1}));
  return {size(), first["min"], first["max"], first["sum"], mean, reduce(Reduce::mean, square(deviations))};
}

}  // namespace isokern::grid
