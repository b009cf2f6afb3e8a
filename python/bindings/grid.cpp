// Ranks and grids.
#include "grid.hpp"

#include <nanobind/stl/pair.h>

namespace isokern::python {
namespace {

using namespace grid;

std::optional<std::array<double, 3>> to_box(nb::handle object, std::size_t ndim) {
  std::array<double, 3> box{};
  if (object.is_none()) return {};
  if (std::vector<double> given; nb::try_cast(object, given) && given.size() == ndim) {
    std::ranges::copy(given, box.begin());
    return box;
  }
  const char* const wanted[] = {"box must be one length", "box must be one length, or two for x and y",
                                "box must be one length, or three for x, y and z"};
  if (!nb::try_cast(object, box[0])) refuse(wanted[ndim - 1], object);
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

void make_grid(Grid* self, nb::handle given, nb::handle ranks, nb::handle box, nb::handle device,
               nb::handle comm, bool loopback) {
  Shape shape = to_shape(given);
  if (!PySequence_Check(given.ptr())) shape.resize(3, shape[0]);
  if (shape.empty() || shape.size() > 3)
    throw ValueError("Grid: the shape needs one, two or three entries, not " + to_string(shape));
  const Grid::Options options{to_triple(ranks, int(shape.size()), "ranks"), to_box(box, shape.size()),
                              to_device_name(device),
                              comm.is_none() ? std::nullopt : std::optional(to_communicator(comm)), loopback};
  released([&] { new (self) Grid(shape, options); });
}

Binning to_grid_binning(nb::handle bins, nb::handle range, Device device) {
  const nb::object ndim = nb::module_::import_("numpy").attr("ndim");
  if (converting(bins, [&] { return to_integer(ndim(bins)); }) > 0) return to_array_on(bins, device);
  std::pair<double, double> ends;
  if (!range.is_none() && !nb::try_cast(range, ends)) refuse("a range is two numbers", range);
  return {to_integer(bins), range.is_none() ? std::nullopt : std::optional(ends)};
}

Cloud to_cloud(const std::string& name) {
  const char* const names[] = {"nearest", "linear", "quadratic"};
  for (int cloud = 0; cloud < 3; ++cloud) {
    if (name == names[cloud]) return Cloud(cloud);
  }
  throw ValueError("the cloud must be 'nearest', 'linear' or 'quadratic', not '" + name + "'");
}

void bind_global_results(nb::class_<Grid>& type) {
  bind_whole_reductions<Grid>(
      type, [](const Grid& self) { return self.device(); },
      "Over the whole grid or some of its axes, for each component, with the same bits on any ranks. "
      "Collective.");
  for (const auto& [name, method] :
       {std::pair("argmin", &Grid::argmin), std::pair("argmax", &Grid::argmax)}) {
    type.def(
        name,
        [find = method](const Grid& self, nb::handle values) {
          return computed([&, array = to_array_on(values, self.device())] { return (self.*find)(array); });
        },
        "values"_a, "For each component, the point's number in C order over the whole grid. Collective.");
  }
  type.def(
          "bincount",
          [](const Grid& self, nb::handle index, nb::handle weights, nb::handle minlength) {
            return computed([&, array = to_array_on(index, self.device()), least = to_integer(minlength),
                             terms = to_optional_array_on(weights, self.device())] {
              return self.bincount(array, terms, least);
            });
          },
          "index"_a, "weights"_a = nb::none(), "minlength"_a = 0,
          "Counts, or exact sums of weights, over all ranks' items. Collective.")
      .def(
          "histogram",
          [](const Grid& self, nb::handle values, nb::handle bins, nb::handle range, bool density,
             nb::handle weights) {
            const Histogram found = released([&, array = to_array_on(values, self.device()),
                                              binning = to_grid_binning(bins, range, self.device()),
                                              terms = to_optional_array_on(weights, self.device())] {
              return self.histogram(array, binning, terms, density);
            });
            return wrap({found.counts, found.edges[0]});
          },
          "values"_a, "bins"_a = 10, "range"_a = nb::none(), "density"_a = false, "weights"_a = nb::none(),
          "NumPy's counts and edges, over all ranks' items. Collective.")
      .def(
          "deposit",
          [](const Grid& self, nb::handle positions, nb::handle weights, const std::string& cloud,
             double offset) {
            return computed([&, rows = to_array_on(positions, self.device()),
                             terms = to_array_on(weights, self.device())] {
              return self.deposit(rows, terms, to_cloud(cloud), offset);
            });
          },
          "positions"_a, "weights"_a = 1.0, nb::kw_only(), "cloud"_a = "linear", "offset"_a = 0.0,
          "The exact sums, at this rank's points, of all ranks' particles. The box wraps. Collective.");
}

nb::object gather(const Grid& grid, nb::handle values, int root) {
  const auto whole =
      released([&, array = to_array_on(values, grid.device())] { return grid.gather(array, root); });
  return whole ? from_host_array(*whole) : nb::none();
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
  type.def("__init__", make_grid, "shape"_a, nb::kw_only(), "ranks"_a = nb::none(), "box"_a = nb::none(),
           "device"_a = nb::none(), "communicator"_a = nb::none(), "loopback"_a = false,
           "Of one to three axes; a number gives a cube. Ranks that are 0 or not given are chosen. By "
           "default the "
           "points lie 1 apart. Collective.")
      .def_prop_ro("ndim", &Grid::ndim)
      .def_prop_ro("shape", [](const Grid& self) { return on_axes(self, self.shape()); })
      .def_prop_ro("ranks", [](const Grid& self) { return on_axes(self, self.ranks()); })
      .def_prop_ro("local_shape", [](const Grid& self) { return on_axes(self, self.local_shape()); })
      .def_prop_ro("local_start", [](const Grid& self) { return on_axes(self, self.local_start()); })
      .def_prop_ro("box", [](const Grid& self) { return on_axes(self, self.box()); })
      .def_prop_ro("spacing",
                   [](const Grid& self) {
                     std::array<double, 3> spacings{};
                     for (int axis = 0; axis < self.ndim(); ++axis) spacings[axis] = self.spacing(axis);
                     return on_axes(self, spacings);
                   })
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
  bind_global_results(type);
}

}  // namespace

grid::Triple to_triple(nb::handle object, int ndim, const std::string& what) {
  Shape given = object.is_none() ? Shape{0} : to_shape(object);
  if (!PySequence_Check(object.ptr())) return {given[0], given[0], given[0]};
  const char* const wanted[] = {"one entry", "two entries, for x and y", "three entries, for x, y and z"};
  if (std::ssize(given) != ndim)
    throw ValueError(what + " needs " + wanted[ndim - 1] + ", not " + to_string(given));
  given.resize(3, 0);
  return {given[0], given[1], given[2]};
}

Reduce to_reduce(const std::string& name) {
  const char* const names[] = {"sum", "mean", "prod", "min", "max"};
  for (int kind = 0; kind < 5; ++kind) {
    if (name == names[kind]) return Reduce(kind);
  }
  throw ValueError("a reduction must be 'sum', 'mean', 'prod', 'min' or 'max', not '" + name + "'");
}

std::vector<Reduction> to_reductions(const nb::kwargs& given, Device device) {
  std::vector<Reduction> reductions;
  for (const auto [name, pair] : given) {
    if (!nb::isinstance<nb::tuple>(pair) || nb::len(pair) != 2)
      refuse("each reduction is a pair such as ('sum', values)", pair);
    reductions.push_back({to_text(name), to_reduce(nb::str(pair[0]).c_str()), to_array_on(pair[1], device)});
  }
  return reductions;
}

void bind_grid(nb::module_& module) {
  const nb::exception<ConvergenceError> error(module, "ConvergenceError", PyExc_RuntimeError);
  error.attr("__doc__") = "A solver or a step-size control has given up.";
  bind_communicator(module);
  bind_grid_class(module);
  bind_grid_fields(module);
  bind_grid_files(module);
}

}  // namespace isokern::python
