#include "grid/pencils.hpp"

#include "fft/transform.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/storage.hpp"
#include "grid/shipment.hpp"
#include "isokern/creation.hpp"
#include "isokern/views.hpp"
#include "primitives/map/map.hpp"

namespace isokern::grid {
namespace {

struct Pass {
  Triple ranks;
  Shape axes;  // counted from the end
};

// Slabs need one transposition, and pencils two. In each, a rank trades only within its row or its column.
std::vector<Pass> passes_of(const Grid& grid) {
  const std::int64_t rows = grid.ranks()[0], columns = grid.ranks()[1] * grid.ranks()[2];
  if (rows * columns == 1) return {{{1, 1, 1}, {-3, -2, -1}}};
  if (columns == 1) return {{{rows, 1, 1}, {-2, -1}}, {{1, rows, 1}, {-3}}};
  if (rows == 1) return {{{1, columns, 1}, {-1}}, {{1, 1, columns}, {-3, -2}}};
  return {{{rows, columns, 1}, {-1}}, {{rows, 1, columns}, {-2}}, {{1, rows, columns}, {-3}}};
}

// What two boxes share, counted from the first one's corner.
Box shared(const Box& mine, const Box& other) {
  Box both;
  for (int axis = 0; axis < 3; ++axis) {
    both.low.push_back(std::max(mine.low[axis], other.low[axis]) - mine.low[axis]);
    both.high.push_back(std::min(mine.high[axis], other.high[axis]) - mine.low[axis]);
  }
  return both;
}

// An array whose given axes lie last in memory, so that transforming them takes no further copy.
Array allocate(const Shape& shape, const Shape& last, DType dtype, Device device) {
  const auto rank = std::int64_t(shape.size());
  Shape stored, back = shape;
  for (const bool is_last : {false, true}) {
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      if ((std::find(last.begin(), last.end(), axis - rank) != last.end()) != is_last) continue;
      back[axis] = std::int64_t(stored.size());
      stored.push_back(shape[axis]);
    }
  }
  return empty(stored, dtype, device).transpose(back);
}

Array redistributed(const Grid& grid, const Array& values, const Triple& shape, const Triple& from_ranks,
                    const Pass& to) {
  if (from_ranks == to.ranks) return values;
  const Partition before{shape, from_ranks}, after{shape, to.ranks};
  const Box had = before.box_of(grid.rank()), gets = after.box_of(grid.rank());
  Array result = allocate(joined(components_of(values.shape()), gets.extents()), to.axes, values.dtype(),
                          values.device());
  detail::ExportGuard exports;
  exports.add(*detail::handle_of(values).storage);
  std::vector<Parcel> sends, receives;
  for (int peer = 0; peer < grid.communicator().size(); ++peer) {
    const Box out = shared(had, after.box_of(peer)), in = shared(gets, before.box_of(peer));
    if (peer == grid.rank()) continue;
    if (!out.empty()) sends.push_back({peer, 0, detail::readable(part_of(values, out))});
    if (!in.empty()) receives.push_back({peer, 0, detail::readable(part_of(result, in))});
  }
  Shipment shipment(grid.communicator().transport(), detail::Purpose::transposing, values.device().context(),
                    sends, std::move(receives));
  if (!shared(had, gets).empty())
    primitives::copy(detail::readable(part_of(result, shared(gets, had))),
                     detail::readable(part_of(values, shared(had, gets))));
  shipment.finish();
  return result;
}

Shape counted_from_start(Shape axes, const Array& array) {
  for (std::int64_t& axis : axes) axis += std::int64_t(array.ndim());
  return axes;
}

}  // namespace

Partition mode_partition(const Grid& grid, bool is_real) {
  Triple shape = grid.shape();
  if (is_real) shape[2] = shape[2] / 2 + 1;
  return {shape, passes_of(grid).back().ranks};
}

Array to_modes(const Grid& grid, const Array& values) {
  Array data = values;
  Partition now = Partition::of(grid);
  for (const Pass& pass : passes_of(grid)) {
    data = redistributed(grid, data, now.shape, now.ranks, pass);
    data = fft::transform(data, data.dtype().is_real() ? fft::Kind::from_real : fft::Kind::forward,
                          counted_from_start(pass.axes, data));
    now = {mode_partition(grid, values.dtype().is_real()).shape, pass.ranks};
  }
  return data;
}

Array from_modes(const Grid& grid, const Array& modes, bool is_real) {
  Array data = modes;
  Partition now = mode_partition(grid, is_real);
  const std::vector<Pass> passes = passes_of(grid);
  for (std::size_t k = passes.size(); k-- > 0; now.ranks = passes[k].ranks) {
    data = redistributed(grid, data, now.shape, now.ranks, passes[k]);
    data = fft::transform(data, is_real && k == 0 ? fft::Kind::to_real : fft::Kind::backward,
                          counted_from_start(passes[k].axes, data), grid.shape()[2]);
  }
  return redistributed(grid, data, grid.shape(), now.ranks, {grid.ranks(), {}});
}

}  // namespace isokern::grid
