// Ranks, grids, fields and checkpoints.
#include "grid.hpp"

#include <nanobind/stl/array.h>

namespace isokern::python {
namespace {

using namespace grid;
using GridField = grid::Field;

/// One integer for all three axes, or three. None is 0.
Triple to_triple(nb::handle object, const std::string& what) {
  const Shape given = object.is_none() ? Shape{0} : to_shape(object);
  if (!PySequence_Check(object.ptr())) return {given[0], given[0], given[0]};
  if (given.size() != 3)
    throw ValueError(what + " needs three entries, for x, y and z, not " + to_string(given));
  return {given[0], given[1], given[2]};
}

std::optional<std::array<double, 3>> to_box(nb::handle object) {
  std::array<double, 3> box{};
  if (object.is_none()) return {};
  if (nb::try_cast(object, box)) return box;
  if (!nb::try_cast(object, box[0])) refuse("box must be one length, or three for x, y and z", object);
  return std::array{box[0], box[0], box[0]};
}

Communicator to_communicator(nb::handle object) {
  if (object.is_none()) return released(Communicator::world);
  if (nb::isinstance<Communicator>(object)) return nb::cast<Communicator>(object);
  if (!nb::hasattr(object, "py2f")) refuse("the communicator must be isokern's or mpi4py's", object);
  return released(
      [handle = int(to_integer(object.attr("py2f")()))] { return Communicator::from_mpi(handle); });
}

std::string to_device_name(nb::handle device) {
  return device.is_none() ? "" : nb::isinstance<nb::str>(device) ? to_text(device) : to_device(device).name();
}

Edge to_edge(nb::handle object) {
  if (!nb::isinstance<Edge>(object)) refuse("an edge must be an Edge", object);
  return nb::cast<Edge>(object);
}

/// One Edge for all six faces, or for each axis an Edge or a pair.
std::array<Edges, 3> to_edges(nb::handle object) try {
  std::array<Edges, 3> edges{};
  if (object.is_none()) return edges;
  const bool is_one = nb::isinstance<Edge>(object);
  if (!is_one && (!PySequence_Check(object.ptr()) || nb::len(object) != 3))
    refuse("edges must be an Edge, or a list of three, for x, y and z", object);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const nb::object entry = is_one ? nb::borrow(object) : object[axis];
    const bool is_pair = PySequence_Check(entry.ptr()) && nb::len(entry) == 2;
    edges[axis] = is_pair ? Edges(to_edge(entry[0]), to_edge(entry[1])) : Edges(to_edge(entry));
  }
  return edges;
} catch (...) {
  blame(object);
}

Reduce to_reduce(const std::string& name) {
  const char* const names[] = {"sum", "mean", "prod", "min", "max"};
  for (int kind = 0; kind < 5; ++kind) {
    if (name == names[kind]) return Reduce(kind);
  }
  throw ValueError("a reduction must be 'sum', 'mean', 'prod', 'min' or 'max', not '" + name + "'");
}

nb::dict reduce_named(const Grid& grid, const nb::kwargs& given) {
  std::vector<Reduction> reductions;
  for (const auto [name, pair] : given) {
    if (!nb::isinstance<nb::tuple>(pair) || nb::len(pair) != 2)
      refuse("each reduction is a pair such as ('sum', values)", pair);
    reductions.push_back(
        {to_text(name), to_reduce(nb::str(pair[0]).c_str()), to_array_on(pair[1], grid.device())});
  }
  const auto results = released([&] { return grid.reduce(reductions); });
  nb::dict named;
  for (const Reduction& reduction : reductions)
    named[reduction.name.c_str()] = wrap(results.at(reduction.name));
  return named;
}

nb::object gather(const Grid& grid, nb::handle values, int root) {
  const auto whole =
      released([&, array = to_array_on(values, grid.device())] { return grid.gather(array, root); });
  if (!whole) return nb::none();
  nb::object host = numpy.empty(from_shape(whole->shape), from_dtype(whole->dtype));
  std::copy(whole->bytes.begin(), whole->bytes.end(), static_cast<char*>(HostBytes(host, true).data()));
  return host;
}

nb::object scatter(const Grid& grid, nb::handle given, int root) {
  std::optional<HostArray> whole;
  if (grid.rank() == root && !given.is_none()) {
    const nb::module_ np = nb::module_::import_("numpy");
    const nb::object any = converting(given, [&] { return np.attr("asarray")(given); });
    const DType dtype =
        converting(given, [&] { return to_dtype(any.attr("dtype").attr("newbyteorder")("=")); });
    const nb::object host = np.attr("ascontiguousarray")(any, from_dtype(dtype));
    const HostBytes bytes(host);
    const char* first = static_cast<const char*>(bytes.data());
    whole = HostArray{dtype, to_shape(host.attr("shape")), {first, first + bytes.size()}};
  }
  return computed([&] { return grid.scatter(whole ? &*whole : nullptr, root); });
}

void bind_communicator(nb::module_& module) {
  nb::class_<Communicator>(module, "Communicator", "The ranks that share a grid.")
      .def(
          "__init__",
          [](Communicator* self, nb::handle comm) { new (self) Communicator(to_communicator(comm)); },
          "comm"_a = nb::none(), "From an mpi4py communicator; by default the world. Collective.")
      .def_static("world", &Communicator::world, Released(),
                  "Under mpirun all its ranks, else this process alone.")
      .def_static("self", &Communicator::self, "This process alone.")
      .def_prop_ro("rank", &Communicator::rank)
      .def_prop_ro("size", &Communicator::size)
      .def_prop_ro("node_rank", &Communicator::node_rank, "Among the ranks on this machine.")
      .def_prop_ro("node_size", &Communicator::node_size)
      .def(
          "pick_device",
          [](const Communicator& self, nb::handle device) {
            return self.pick_device(to_device_name(device));
          },
          "device"_a = nb::none(),
          "This rank's device. A kind alone deals a machine's devices out among its ranks.")
      .def("barrier", &Communicator::barrier, Released())
      .def("abort", &Communicator::abort, "status"_a = 1, "End every rank.");
}

void bind_grid_class(nb::module_& module) {
  nb::class_<Grid> type(module, "Grid", "Which points of a box each rank holds.");
  type.def(
          "__init__",
          [](Grid* self, nb::handle shape, nb::handle ranks, nb::handle box, nb::handle device,
             nb::handle comm) {
            const Grid::Options options{to_triple(ranks, "ranks"), to_box(box), to_device_name(device),
                                        to_communicator(comm)};
            released([&, points = to_triple(shape, "shape")] { new (self) Grid(points, options); });
          },
          "shape"_a, nb::kw_only(), "ranks"_a = nb::none(), "box"_a = nb::none(), "device"_a = nb::none(),
          "communicator"_a = nb::none(),
          "Ranks that are 0 or not given are chosen. By default the points lie 1 apart. Collective.")
      .def_prop_ro("shape", [](const Grid& self) { return from_triple(self.shape()); })
      .def_prop_ro("ranks", [](const Grid& self) { return from_triple(self.ranks()); })
      .def_prop_ro("local_shape", [](const Grid& self) { return from_triple(self.local_shape()); })
      .def_prop_ro("local_start", [](const Grid& self) { return from_triple(self.local_start()); })
      .def_prop_ro(
          "box", [](const Grid& self) { return nb::make_tuple(self.box()[0], self.box()[1], self.box()[2]); })
      .def_prop_ro(
          "spacing",
          [](const Grid& self) { return nb::make_tuple(self.spacing(0), self.spacing(1), self.spacing(2)); })
      .def("__repr__",
           [](nb::handle self) {
             return nb::str("Grid({0.shape}, ranks={0.ranks}, box={0.box}, device={0.device.name!r})")
                 .format(self);
           })
      .def_prop_ro("size", &Grid::size)
      .def_prop_ro("rank", &Grid::rank)
      .def_prop_ro("device", &Grid::device)
      .def_prop_ro("communicator", &Grid::communicator)
      .def(
          "coordinates",
          [](const Grid& self, int axis, nb::handle dtype, double offset) {
            return wrap(self.coordinates(axis, to_field_dtype(dtype), offset));
          },
          "axis"_a, "dtype"_a = nb::none(), "offset"_a = 0.0,
          "`(index + offset) * spacing` for this rank's points, in a shape that broadcasts.")
      .def(
          "local_part",
          [](const Grid& self, nb::handle whole) {
            return computed(
                [&, array = to_array_on(whole, self.device())] { return self.local_part(array); });
          },
          "whole"_a,
          "This rank's part of an array over the whole grid. Of a random draw, only that part is made.")
      .def("reduce", reduce_named,
           "Named reductions in one pass, as in `reduce(mass=('sum', rho))`. Collective.")
      .def(
          "statistics",
          [](const Grid& self, nb::handle values) {
            const Statistics all =
                released([&, array = to_array_on(values, self.device())] { return self.statistics(array); });
            return nb::module_::import_("isokern").attr("Statistics")(
                all.count, *wrap({all.min, all.max, all.sum, all.mean, all.variance}));
          },
          "values"_a, "Over the whole grid, for each component. Collective.")
      .def("gather", gather, "values"_a, "root"_a = 0,
           "The whole NumPy array on the root, and None elsewhere. Collective.")
      .def("scatter", scatter, "whole"_a.none(), "root"_a = 0,
           "Each rank's part of the root's array. Collective.");
  for (const char* name : {"sum", "mean", "prod", "min", "max"}) {
    type.def(
        name,
        [kind = to_reduce(name)](const Grid& self, nb::handle values) {
          return computed(
              [&, array = to_array_on(values, self.device())] { return self.reduce(kind, array); });
        },
        "values"_a, "Over the whole grid, for each component, with the same bits on any ranks. Collective.");
  }
}

void bind_field(nb::module_& module) {
  nb::class_<Edge>(module, "Edge",
                   "What lies past a face, which is half a spacing beyond the outermost points.")
      .def_static("periodic", &Edge::periodic)
      .def_static("dirichlet", &Edge::dirichlet, "value"_a = 0.0, "The field has this value on the face.")
      .def_static("neumann", &Edge::neumann, "slope"_a = 0.0, "It has this derivative along the axis there.");

  nb::class_<GridField, Array>(module, "Field", nb::is_final(),
                               "An array of this rank's points with a halo around it. It starts as zeros.")
      .def(
          "__init__",
          [](GridField* self, const Grid& grid, nb::handle dtype, nb::handle halo, nb::handle components,
             nb::handle edges) {
            const GridField::Options options{to_field_dtype(dtype), to_triple(halo, "halo"),
                                             to_shape(components), to_edges(edges)};
            released([&] { new (self) GridField(grid, options); });
          },
          "grid"_a, "dtype"_a = nb::none(), nb::kw_only(), "halo"_a = 0, "components"_a = nb::tuple(),
          "edges"_a = nb::none())
      .def_prop_ro("grid", &GridField::grid)
      .def_prop_ro("halo", [](const GridField& self) { return from_triple(self.halo()); })
      .def_prop_ro("with_halos", [](const GridField& self) { return wrap(self.with_halos()); })
      .def("shifted", &GridField::shifted, "dx"_a = 0, "dy"_a = 0, "dz"_a = 0,
           "At each point, the value this many points further on.")
      .def("component", &GridField::component, "index"_a,
           "A view along the first axis that is still a Field.")
      .def("exchange_halos", &GridField::exchange_halos, Released(),
           "Fill the halo. The next expression overlaps with it. Collective.");

  module.def(
      "add_halos",
      [](const Grid& grid, nb::handle values, nb::handle halo, nb::handle edges) {
        return released([&, array = to_array_on(values, grid.device()), halo = to_triple(halo, "halo"),
                         edges = to_edges(edges)] { return add_halos(grid, array, halo, edges); });
      },
      "grid"_a, "values"_a, "halo"_a, "edges"_a = nb::none(),
      "A new field of these values, with its halo filled. Collective.");
  module.def("strip_halos", strip_halos, Released(), "field"_a, "A contiguous copy of the interior.");
}

template <class Fields>
void bind_checkpoints(nb::module_& module) {
  module.def(
      "save",
      [](nb::handle path, const Fields& fields) {
        released([&, name = to_path(path)] { grid::save(name, fields); });
      },
      "path"_a, "fields"_a,
      "Write a field, or a list of them stacked, as one .npy file of the whole grid. Collective.");
  module.def(
      "load",
      [](nb::handle path, const Fields& fields) {
        released([&, name = to_path(path)] { grid::load(name, fields); });
      },
      "path"_a, "fields"_a, "Fill fields from what any number of ranks saved. Collective.");
}

}  // namespace

void bind_grid(nb::module_& module) {
  bind_communicator(module);
  bind_grid_class(module);
  bind_field(module);
  bind_checkpoints<GridField>(module);
  bind_checkpoints<std::vector<GridField>>(module);
}

}  // namespace isokern::python
