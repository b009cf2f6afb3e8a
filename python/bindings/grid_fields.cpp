// Edges and fields.
#include "grid.hpp"

namespace isokern::python {
namespace {

using namespace grid;
using GridField = grid::Field;

Edge to_edge(nb::handle object) {
  if (!nb::isinstance<Edge>(object)) refuse("an edge must be an Edge", object);
  return nb::cast<Edge>(object);
}

Argument to_edge_values(nb::handle given) {
  const char* const wanted =
      "an edge's value must be a number, an array over the face, or a function of the time";
  if (double number = 0;
      (PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr())) && nb::try_cast(given, number))
    return number;
  if (!PyNumber_Check(given.ptr()) && !PySequence_Check(given.ptr())) refuse(wanted, given);
  const Array values = to_array_on(given, Device("cpu"));
  if (!values.dtype().is_number()) refuse(wanted, given);
  return values;
}

Edge with_value(Edge edge, nb::handle given) {
  if (PyCallable_Check(given.ptr())) {
    edge.varying = [function = kept_function(given)](double time) {
      const nb::gil_scoped_acquire acquire;
      return to_edge_values((*function)(time));
    };
    return edge;
  }
  const Argument value = to_edge_values(given);
  if (value.array() && (value.array()->ndim() > 0 || value.dtype().is_complex())) {
    edge.varying = *value.array();
  } else {
    edge.value = (value.array() ? value.array()->scalar() : *value.scalar()).as<double>();
  }
  return edge;
}

void report_stale_halos() {
  detail::set_stale_halo_reporter(
      [] {
        const nb::gil_scoped_acquire acquire;
        return to_text(nb::module_::import_("isokern._stale").attr("users_line")());
      },
      [](const std::string& message) {
        const nb::gil_scoped_acquire acquire;
        nb::module_::import_("isokern._stale").attr("warn")(message);
      });
}

}  // namespace

std::array<Edges, 3> to_edges(nb::handle object, int ndim) try {
  std::array<Edges, 3> edges{};
  if (object.is_none()) return edges;
  const bool is_one = nb::isinstance<Edge>(object);
  const char* const wanted[] = {"edges must be an Edge, or a list of one, or a pair",
                                "edges must be an Edge, or a list of two, for x and y",
                                "edges must be an Edge, or a list of three, for x, y and z"};
  const bool is_list = !is_one && PySequence_Check(object.ptr());
  const bool is_whole = is_one || (is_list && ndim == 1 && nb::len(object) == 2);
  if (!is_whole && (!is_list || int(nb::len(object)) != ndim)) refuse(wanted[ndim - 1], object);
  for (int axis = 0; axis < ndim; ++axis) {
    const nb::object entry = is_whole ? nb::borrow(object) : object[axis];
    const bool is_pair = PySequence_Check(entry.ptr()) && nb::len(entry) == 2;
    edges[axis] = is_pair ? Edges(to_edge(entry[0]), to_edge(entry[1])) : Edges(to_edge(entry));
  }
  return edges;
} catch (...) {
  blame(object);
}

void bind_grid_fields(nb::module_& module) {
  report_stale_halos();
  nb::class_<Edge>(module, "Edge",
                   "What lies past a face, which is half a spacing beyond the outermost points. A value is a "
                   "number, an array over the face, or a function of the time that gives either.")
      .def_static("periodic", &Edge::periodic)
      .def_static(
          "dirichlet", [](nb::handle value) { return with_value(Edge::dirichlet(), value); }, "value"_a = 0.0,
          "The field has this value on the face.")
      .def_static(
          "neumann", [](nb::handle slope) { return with_value(Edge::neumann(), slope); }, "slope"_a = 0.0,
          "It has this derivative along the axis there.")
      .def_static(
          "robin", [](double a, double b, nb::handle value) { return with_value(Edge::robin(a, b), value); },
          "a"_a, "b"_a, "value"_a = 0.0, "`a f + b f' = value` there, with the derivative along the axis.");

  nb::class_<GridField, Array>(module, "Field", nb::is_final(),
                               "An array of this rank's points with a halo around it. It starts as zeros.")
      .def(
          "__init__",
          [](GridField* self, const Grid& grid, nb::handle dtype, nb::handle halo, nb::handle components,
             nb::handle edges) {
            const GridField::Options options{to_field_dtype(dtype), to_triple(halo, grid.ndim(), "halo"),
                                             to_shape(components), to_edges(edges, grid.ndim())};
            released([&] { new (self) GridField(grid, options); });
          },
          "grid"_a, "dtype"_a = nb::none(), nb::kw_only(), "halo"_a = 0, "components"_a = nb::tuple(),
          "edges"_a = nb::none())
      .def_prop_ro("grid", &GridField::grid)
      .def_prop_ro("halo", [](const GridField& self) { return on_axes(self.grid(), self.halo()); })
      .def_prop_ro("with_halos", [](const GridField& self) { return wrap(self.with_halos()); })
      .def("shifted", &GridField::shifted, "dx"_a = 0, "dy"_a = 0, "dz"_a = 0,
           "At each point, the value this many points further on.")
      .def("component", &GridField::component, "index"_a,
           "A view along the first axis that is still a Field.")
      .def(
          "exchange_halos",
          [](const GridField& self, std::optional<double> time) {
            time ? self.exchange_halos_at(*time) : self.exchange_halos();
          },
          Released(), "time"_a = nb::none(),
          "Fill the halo. The next expression overlaps with it. Edges take `time`, or else the last. "
          "Collective.");

  module.def(
      "add_halos",
      [](const Grid& grid, nb::handle values, nb::handle halo, nb::handle edges) {
        return released(
            [&, array = to_array_on(values, grid.device()), halo = to_triple(halo, grid.ndim(), "halo"),
             edges = to_edges(edges, grid.ndim())] { return add_halos(grid, array, halo, edges); });
      },
      "grid"_a, "values"_a, "halo"_a, "edges"_a = nb::none(),
      "A new field of these values, with its halo filled. Collective.");
  module.def("strip_halos", strip_halos, Released(), "field"_a, "A contiguous copy of the interior.");
}

}  // namespace isokern::python
