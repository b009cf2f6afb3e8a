#include "grid/pencils.hpp"

#include "fft/transform.hpp"
#include "graph/evaluate.hpp"
#include "graph/exports.hpp"
#include "graph/storage.hpp"
#include "grid/shipment.hpp"
#include "isokern/creation.hpp"
#include "primitives/map/map.hpp"

namespace isokern::grid {
namespace {

struct Pass {
  Triple ranks;
  Shape axes;  // counted from the end
};

// Slabs need one transposition, and pencils two. In each, a rank trades only within its row or its column.
// A grid of one axis is transformed by the first rank, and its modes are then shared out again.
std::vector<Pass> passes_of(const Grid& grid) {
  const std::int64_t rows = grid.ranks()[0], columns = grid.ranks()[1] * grid.ranks()[2];
  if (grid.ndim() == 1) return {{{1, 1, 1}, {-1}}, {{rows, 1, 1}, {}}};
  if (grid.ndim() == 2 && rows * columns == 1) return {{{1, 1, 1}, {-2, -1}}};
  if (grid.ndim() == 2) return {{{rows * columns, 1, 1}, {-1}}, {{1, rows * columns, 1}, {-2}}};
  if (rows * columns == 1) return {{{1, 1, 1}, {-3, -2, -1}}};
  if (columns == 1) return {{{rows, 1, 1}, {-2, -1}}, {{1, rows, 1}, {-3}}};
  if (rows == 1) return {{{1, columns, 1}, {-1}}, {{1, 1, columns}, {-3, -2}}};
  return {{{rows, columns, 1}, {-1}}, {{rows, 1, columns}, {-2}}, {{1, rows, columns}, {-3}}};
}

// What two boxes share, counted from the first one's corner.
Box shared(const Box& mine, const Box& other) {
  Box both;
  for (std::size_t axis = 0; axis < mine.low.size(); ++axis) {
    both.low.push_back(std::max(mine.low[axis], other.low[axis]) - mine.low[axis]);
    both.high.push_back(std::min(mine.high[axis], other.high[axis]) - mine.low[axis]);
  }
  return both;
}

Array redistributed(const Grid& grid, const Array& values, const Triple& shape, const Triple& from_ranks,
                    const Triple& to_ranks) {
  if (from_ranks == to_ranks) return values;
  const Partition before(grid.ndim(), shape, from_ranks), after(grid.ndim(), shape, to_ranks);
  const Box had = before.box_of(grid.rank()), gets = after.box_of(grid.rank());
  Array result = empty(joined(components_of(values.shape(), grid.ndim()), gets.extents()), values.dtype(),
                       values.device());
  detail::ExportGuard exports;
  exports.add(*detail::handle_of(values).storage);
  struct Side {
    std::vector<Consignment> consignments;
    std::vector<runtime::View> views;

    void add(int peer, const Array& whole, const Box& box) {
      if (box.empty()) return;
      views.push_back(detail::readable(part_of(whole, box)));
      consignments.push_back({peer, 0, std::size_t(views.back().layout.size())});
    }
    void move(const runtime::BufferPtr& buffer, bool packs) const {
      std::int64_t offset = 0;
      for (const runtime::View& view : views) {
        const runtime::View packed{buffer, view.dtype, Layout::contiguous(view.layout.shape, offset)};
        packs ? primitives::copy(packed, view) : primitives::copy(view, packed);
        offset += view.layout.size();
      }
    }
  } out, in;
  for (int peer = 0; peer < grid.communicator().size(); ++peer) {
    if (peer == grid.rank()) continue;
    out.add(peer, values, shared(had, after.box_of(peer)));
    in.add(peer, result, shared(gets, before.box_of(peer)));
  }
  Shipment shipment(grid.communicator().transport(), detail::Purpose::transposing, values.device().context(),
                    out.consignments, in.consignments, values.dtype().size(),
                    [&](const runtime::BufferPtr& buffer) { out.move(buffer, true); });
  if (!shared(had, gets).empty())
    primitives::copy(detail::readable(part_of(result, shared(gets, had))),
                     detail::readable(part_of(values, shared(had, gets))));
  in.move(shipment.finish(), false);
  return result;
}

// `length` is that of the last axis among the points. A rank may hold nothing, even along the pass's axes.
Array transformed(const Array& data, fft::Kind kind, Shape axes, std::int64_t length, double scale) {
  if (axes.empty()) return data;
  if (data.size() == 0) {
    Shape shape = data.shape();
    if (shape.back() > 0 && kind == fft::Kind::from_real) shape.back() = length / 2 + 1;
    if (shape.back() > 0 && kind == fft::Kind::to_real) shape.back() = length;
    const DType real = data.dtype().element();
    return empty(shape, kind == fft::Kind::to_real ? real : promote_types(real, complex64), data.device());
  }
  for (std::int64_t& axis : axes) axis += std::int64_t(data.ndim());
  return fft::transform(data, kind, axes, length, scale);
}

}  // namespace

Partition mode_partition(const Grid& grid, bool is_real) {
  Triple shape = grid.shape();
  if (is_real) shape[grid.ndim() - 1] = shape[grid.ndim() - 1] / 2 + 1;
  return {grid.ndim(), shape, passes_of(grid).back().ranks};
}

Array to_modes(const Grid& grid, const Array& values) {
  Array data = values;
  Triple shape = grid.shape(), ranks = grid.ranks();
  for (const Pass& pass : passes_of(grid)) {
    data = redistributed(grid, data, shape, std::exchange(ranks, pass.ranks), pass.ranks);
    data = transformed(data, data.dtype().is_real() ? fft::Kind::from_real : fft::Kind::forward, pass.axes,
                       grid.shape()[grid.ndim() - 1], 1);
    shape = mode_partition(grid, values.dtype().is_real()).shape;
  }
  return data;
}

Array from_modes(const Grid& grid, const Array& modes, bool is_real) {
  Array data = modes;
  const Partition start = mode_partition(grid, is_real);
  Triple ranks = start.ranks;
  const std::vector<Pass> passes = passes_of(grid);
  for (std::size_t k = passes.size(); k-- > 0;) {
    data = redistributed(grid, data, start.shape, std::exchange(ranks, passes[k].ranks), passes[k].ranks);
    data = transformed(data, is_real && k == 0 ? fft::Kind::to_real : fft::Kind::backward, passes[k].axes,
                       grid.shape()[grid.ndim() - 1], k == 0 ? 1 / double(grid.size()) : 1);
  }
  return redistributed(grid, data, grid.shape(), ranks, grid.ranks());
}

}  // namespace isokern::grid
