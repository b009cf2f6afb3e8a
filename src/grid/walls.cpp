#include "grid/walls.hpp"

#include <cmath>

#include "core/text.hpp"
#include "grid/site.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"
#include "runtime/tape.hpp"

namespace isokern::grid {
namespace {

using EdgeKind = Edge::Kind;

// From a halo point's mirror image in the face to the point.
double distance_across(const Grid& grid, int axis, int side, std::int64_t depth) {
  return double(side * (2 * depth + 1)) * grid.spacing(axis);
}

// This rank's part of an edge's values, with all of the field's axes.
Array on_face(const Grid& grid, const Field::Options& options, int axis, Array values) {
  const auto refuse = [&, given = values.shape()] {
    Triple face = grid.shape();
    face[axis] = 1;
    throw ValueError(cat("an edge along ", "xyz"[axis], " has values of shape ", to_string(given),
                         ", which do not fit its face of ", text_of(grid, face),
                         " or a rank's part of that"));
  };
  if (values.dtype().is_complex() && !options.dtype.is_complex())
    throw TypeError(cat("an edge has complex values, but its field is ", options.dtype.name()));
  const std::size_t ndim = grid.ndim();
  if (values.ndim() == ndim - 1) values = expand_dims(values, axis);
  while (values.ndim() < ndim) values = expand_dims(values, 0);
  const Shape components = components_of(values.shape(), ndim);
  if (components.size() > options.components.size() || !broadcasts_to(components, options.components))
    refuse();
  Box part = grid.partition().box_of(grid.rank());
  for (std::size_t k = 0; k < ndim; ++k) {
    const std::int64_t extent = values.shape()[components.size() + k];
    if (extent != 1 && (int(k) == axis || (extent != grid.shape()[k] && extent != grid.local_shape()[k])))
      refuse();
    if (extent != grid.shape()[k] || extent == 1) part.low[k] = 0, part.high[k] = extent;
  }
  values = part_of(values, part).to_device(grid.device());
  return values.dtype() == options.dtype ? values : values.astype(options.dtype);
}

void check_edge(const Grid& grid, const Field::Options& options, int axis, int side) {
  const Edge& edge = side < 0 ? options.edges[axis].low : options.edges[axis].high;
  const DType dtype = options.dtype;
  if (edge.kind == EdgeKind::periodic) return;
  for (const double number : {edge.value, edge.a, edge.b}) {
    if (!std::isfinite(number)) throw ValueError(cat("Field: an edge's value is ", number));
  }
  for (std::int64_t depth = 0; edge.kind == EdgeKind::robin && depth < options.halo[axis]; ++depth) {
    if (edge.a / 2 + edge.b / distance_across(grid, axis, side, depth) == 0)
      throw ValueError(cat("Field: a Robin edge with a = ", edge.a, " and b = ", edge.b,
                           " does not determine the halo at a spacing of ", grid.spacing(axis)));
  }
  if (const Array* values = edge.varying ? std::get_if<Array>(&*edge.varying) : nullptr)
    on_face(grid, options, axis, *values);
  if (dtype.element().is_real() || (edge.kind == EdgeKind::neumann && edge.value == 0 && !edge.varying))
    return;
  if (edge.kind != EdgeKind::dirichlet || edge.varying || dtype.element().kind() != DType::Kind::signed_int)
    throw TypeError(
        cat("Field: items of ", dtype.name(), " cannot follow this edge: use reals, or a slope of 0"));
  if (Scalar(2 * edge.value).to(dtype.element()).as<double>() != 2 * edge.value)
    throw ValueError(
        cat("Field: items of ", dtype.name(), " cannot have the mean ", edge.value, " on a face"));
}

// Where two walls meet, the later one's values are mirrored too.
Array stretched_over(const Field& field, const Box& filled, Array values) {
  const int ndim = field.grid().ndim();
  for (int axis = 0; axis < ndim; ++axis) {
    const std::int64_t at = axis - ndim, width = field.halo()[axis], count = field.grid().local_shape()[axis];
    if (values.shape()[values.ndim() + at] == 1 || filled.high[axis] - filled.low[axis] == count) continue;
    const auto mirrored = [&](std::int64_t first) {
      return flip(slice_axis(values, at, {first, first + width}), Shape{at});
    };
    std::vector<Array> parts;
    if (filled.low[axis] == 0) parts.push_back(mirrored(0));
    parts.push_back(values);
    if (filled.high[axis] > width + count) parts.push_back(mirrored(count - width));
    values = concatenate(parts, at);
  }
  return values;
}

// Every rank asks for the values, since that may be collective, and so that all refuse wrong ones.
Argument value_of(const Field& field, int axis, const Edge& edge) {
  if (!edge.varying) return edge.value;
  const Array* values = std::get_if<Array>(&*edge.varying);
  // A stepper cannot tell what the function reads, so it must not replay. Under `jit` the user vouches for
  // it.
  if (!values && !runtime::current_tape()) runtime::refuse_if_taping("an edge that is a function");
  const Argument given = values ? *values : std::get<1>(*edge.varying)(Site::of(field).time);
  if (given.scalar()) return given.scalar()->to(promote_types(field.dtype(), float64));
  Array face = on_face(field.grid(), *Site::of(field).options, axis, *given.array());
  const Layout& whole = Site::of(field).padded;
  if (field.ndim() == whole.rank() || int(face.ndim()) == field.grid().ndim()) return face;
  // A component takes its own values.
  const int ndim = field.grid().ndim();
  const Shape points(face.shape().end() - ndim, face.shape().end());
  face = broadcast_to(face, joined(components_of(whole.shape, ndim), points)).reshape(joined({-1}, points));
  const auto window = window_in(whole, ndim, detail::handle_of(field).layout).value_or(Window{});
  const auto [first, end] = window.components.bounds();
  return slice_axis(face, 0, {first, end}).reshape(joined(window.components.shape, points));
}

// Each halo point follows from its mirror image in the face.
void reflect(const Field& field, const Box& filled, int axis, int side) {
  const Edge& edge = side < 0 ? field.options().edges[axis].low : field.options().edges[axis].high;
  Argument value = value_of(field, axis, edge);
  if (!is_at_wall(field, axis, side)) return;
  if (value.array()) value = stretched_over(field, filled, *value.array());
  const auto times = [&](double factor) -> Argument {
    if (value.array()) return *value.array() * factor;
    return (value.dtype().is_complex() ? Scalar(value.scalar()->as<std::complex<double>>() * factor)
                                       : Scalar(value.scalar()->as<double>() * factor))
        .to(field.dtype());
  };
  const auto layer = [&](std::int64_t index) {
    Box box = filled;
    box.low[axis] = index, box.high[axis] = index + 1;
    return part_of(field.with_halos(), box);
  };
  const std::int64_t width = field.halo()[axis];
  const std::int64_t outermost = side < 0 ? width : width + field.grid().local_shape()[axis] - 1;
  for (std::int64_t depth = 0; depth < width; ++depth) {
    const Array mirror = layer(outermost - side * depth), halo = layer(outermost + side * (depth + 1));
    const double distance = distance_across(field.grid(), axis, side, depth);
    if (edge.kind == EdgeKind::robin) {
      const double weight = edge.a / 2 + edge.b / distance;
      halo.assign(times(1 / weight) + (edge.b / distance - edge.a / 2) / weight * mirror);
    } else {
      halo.assign(edge.kind == EdgeKind::dirichlet   ? times(2) - mirror
                  : edge.value == 0 && !edge.varying ? mirror
                                                     : times(distance) + mirror);
    }
  }
}

}  // namespace

void check_edges(const Grid& grid, const Field::Options& options, int axis) {
  const Edges& edges = options.edges[axis];
  if ((edges.low.kind == EdgeKind::periodic) != (edges.high.kind == EdgeKind::periodic))
    throw ValueError(cat("Field: only one of the two edges along ", "xyz"[axis], " is periodic"));
  for (const int side : {-1, 1}) check_edge(grid, options, axis, side);
}

bool is_at_wall(const Field& field, int axis, int side) {
  const Grid& grid = field.grid();
  return !Site::of(field).is_periodic(axis) &&
         grid.local_start()[axis] == (side < 0 ? 0 : grid.shape()[axis] - grid.local_shape()[axis]);
}

void fill_walls(const Field& field) {
  Box filled{on_axes(field.grid(), field.halo()), local_points(field.grid())};
  for (int axis = 0; axis < field.grid().ndim(); ++axis) filled.high[axis] += filled.low[axis];
  for (int axis = 0; axis < field.grid().ndim(); ++axis) {
    if (field.halo()[axis] == 0 || Site::of(field).is_periodic(axis)) continue;
    for (const int side : {-1, 1}) reflect(field, filled, axis, side);
    if (is_at_wall(field, axis, -1)) filled.low[axis] = 0;
    if (is_at_wall(field, axis, 1)) filled.high[axis] += field.halo()[axis];
  }
}

bool has_edge_in_time(const Field& field) {
  const auto is_in_time = [](const Edge& edge) { return edge.varying && edge.varying->index() == 1; };
  return std::ranges::any_of(field.options().edges, [&](const Edges& both) {
    return is_in_time(both.low) || is_in_time(both.high);
  });
}

}  // namespace isokern::grid
