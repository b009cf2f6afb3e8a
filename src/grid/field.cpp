#include "isokern/grid/field.hpp"

#include <cmath>

#include "core/text.hpp"
#include "grid/partition.hpp"
#include "isokern/creation.hpp"
#include "isokern/views.hpp"

namespace isokern::grid {
namespace {

constexpr std::int64_t line_bytes = 64, shortest_aligned_row = 8 * line_bytes;

// Only the ranks at a face fill it, so an edge that the items cannot follow must be refused before.
void check_edge(const Edge& edge, DType dtype) {
  if (edge.kind == Edge::Kind::periodic) return;
  if (!std::isfinite(edge.value)) throw ValueError(cat("Field: an edge's value is ", edge.value));
  if (dtype.element().is_real() || (edge.kind == Edge::Kind::neumann && edge.value == 0)) return;
  if (edge.kind == Edge::Kind::neumann || dtype.element().kind() != DType::Kind::signed_int)
    throw TypeError(
        cat("Field: items of ", dtype.name(), " cannot follow this edge: use reals, or a slope of 0"));
  if (Scalar(2 * edge.value).to(dtype.element()).as<double>() != 2 * edge.value)
    throw ValueError(
        cat("Field: items of ", dtype.name(), " cannot have the mean ", edge.value, " on a face"));
}

// It looks at no rank's own share, so that every rank throws the same.
void check(const Grid& grid, const Field::Options& options) {
  if (options.dtype == float16) throw TypeError("Field: grids do not compute in float16: use float32");
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t width = options.halo[axis], share = grid.shape()[axis] / grid.ranks()[axis];
    if (width < 0) throw ValueError(cat("Field: the halo ", text_of(options.halo), " is negative"));
    if (width > share)
      throw ValueError(cat("Field: a halo of ", width, " along ", "xyz"[axis],
                           " is wider than a rank's share of ", share, " points"));
    const Edges& edges = options.edges[axis];
    if ((edges.low.kind == Edge::Kind::periodic) != (edges.high.kind == Edge::Kind::periodic))
      throw ValueError(cat("Field: only one of the two edges along ", "xyz"[axis], " is periodic"));
    for (const Edge& edge : {edges.low, edges.high}) check_edge(edge, options.dtype);
  }
}

// Long rows are padded so that each one's interior starts a cache line, which allows wide loads and stores.
Array allocate(const Grid& grid, const Field::Options& options) {
  Shape shape = options.components;
  for (int axis = 0; axis < 3; ++axis) shape.push_back(grid.local_shape()[axis] + 2 * options.halo[axis]);
  const auto item = std::int64_t(options.dtype.size());
  const std::int64_t row = shape.back(), halo = options.halo[2];
  const std::int64_t unit =
      halo && line_bytes % item == 0 && row * item >= shortest_aligned_row ? line_bytes / item : 1;
  Shape pitched = shape;
  pitched.back() = (row + unit - 1) / unit * unit;
  const std::int64_t lead = (unit - halo % unit) % unit;
  const Array memory = eval(zeros({lead + checked_size(pitched, item)}, options.dtype, grid.device()));
  return as_strided(memory, shape, Layout::contiguous(pitched).strides, lead);
}

}  // namespace

Field::Field(const Grid& grid, const Options& options) : grid_(grid), options_(options) {
  check(grid, options);
  with_halos_ = allocate(grid, options);
  Array::operator=(shifted(0, 0, 0));
}

Array Field::shifted(std::int64_t dx, std::int64_t dy, std::int64_t dz) const {
  const Triple shift = {dx, dy, dz};
  Box window;
  for (int axis = 0; axis < 3; ++axis) {
    if (shift[axis] < -halo()[axis] || shift[axis] > halo()[axis])
      throw ValueError(
          cat("the shift ", text_of(shift), " reaches past the field's halo of ", text_of(halo())));
    window.low.push_back(halo()[axis] + shift[axis]);
    window.high.push_back(window.low[axis] + grid_.local_shape()[axis]);
  }
  return part_of(with_halos_, window);
}

Field Field::component(std::int64_t index) const {
  if (options_.components.empty()) throw IndexError("component: the field has no component axes");
  Field part = *this;
  part.with_halos_ = with_halos_[index];
  part.options_.components = components_of(part.with_halos_.shape());
  part.Array::operator=(part.shifted(0, 0, 0));
  return part;
}

Field add_halos(const Grid& grid, const Array& values, const Triple& halo,
                const std::array<Edges, 3>& edges) {
  const Shape shape = checked_shape("add_halos", values, as_shape(grid.local_shape()));
  Field field(grid, {values.dtype(), halo, components_of(shape), edges});
  field.assign(values);
  field.exchange_halos();
  return field;
}

}  // namespace isokern::grid
