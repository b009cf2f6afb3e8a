// Scatters, the Accumulator and histograms.
#include "isokern/scatter.hpp"

#include "define.hpp"
#include "isokern/histogram.hpp"

namespace isokern::python {
namespace {

// Calls `scatter` with an index, or with one array and an axis.
template <class Scatter>
void scatter_into(const Array& target, nb::handle key, nb::handle given, nb::handle axis,
                  const Scatter& scatter) {
  const std::vector<Index> index = converting(key, [&] { return to_indices(key, target); });
  const Argument values = to_argument(given, &target);
  const std::optional<std::int64_t> along = to_optional_integer(axis);
  if (!along) return released(&target, [&] { scatter(ListOf<Index>(index), values); });
  const Array indices = index.size() == 1 && std::holds_alternative<Array>(index[0])
                            ? std::get<Array>(index[0])
                            : to_array(key, &target);
  released(&target, [&] { scatter(indices, values, *along); });
}

template <class Scatter>
void define_scatter(nb::module_& module, const char* name, Scatter scatter, const char* doc) {
  module.def(
      name,
      [scatter](const Array& a, nb::handle index, nb::handle values, nb::handle axis) {
        scatter_into(a, index, values, axis, [&](const auto&... rest) { scatter(a, rest...); });
      },
      "a"_a, "index"_a.none(), "values"_a, "axis"_a = nb::none(), doc);
}

// Edges as an array, or (count,) or (count, low, high).
Binning to_binning(nb::handle given) {
  if (const Array* edges = array_in(given)) return *edges;
  if (nb::len(given) == 1) return to_integer(given[0]);
  return {to_integer(given[0]),
          std::pair(from_python<double>(given[1], nullptr), from_python<double>(given[2], nullptr))};
}

void bind_accumulator(nb::module_& module) {
  nb::class_<Accumulator>(
      module, "Accumulator",
      "Exact sums that last over many calls. A kernel declares it as `accumulator_double *bins` "
      "or the like, and adds with `accumulate(&bins[j], value)`.")
      .def(
          "__init__",
          [](Accumulator* self, nb::handle shape, nb::handle dtype, nb::handle device) {
            const Shape extents = to_shape(shape);
            const DType type = to_optional_dtype(dtype).value_or(float64);
            const Device place = to_device(device);
            new (self) Accumulator(released([&] { return Accumulator(extents, type, place); }));
          },
          "shape"_a, "dtype"_a = nb::none(), "device"_a = nb::none())
      .def_static(
          "from_bins", [](nb::handle bins) { return Accumulator::from_bins(to_array(bins)); }, "bins"_a,
          "An Accumulator over what `bins` gave, or a view or a copy of that.")
      .def(
          "add",
          [](const Accumulator& self, nb::handle index, nb::handle values, nb::handle axis) {
            scatter_into(self.bins(), index, values, axis, [&](const auto&... rest) { self.add(rest...); });
          },
          "index"_a.none(), "values"_a, "axis"_a = nb::none(),
          "As `scatter_add`. The values are first converted to the dtype.")
      .def("merge", &Accumulator::merge, "other"_a, nb::call_guard<nb::gil_scoped_release>(),
           "Adds all of the other's terms. It has the same shape and dtype, on any device.")
      .def("clear", &Accumulator::clear, nb::call_guard<nb::gil_scoped_release>(), "Sets every sum to zero.")
      .def("result", &Accumulator::result, nb::call_guard<nb::gil_scoped_release>(),
           "Each sum, rounded to nearest.")
      .def_prop_ro(
          "bins", [](const Accumulator& self) { return self.bins(); }, "The unrounded sums, as structs.")
      .def_prop_ro("shape", [](const Accumulator& self) { return from_shape(self.shape()); })
      .def_prop_ro("dtype", [](const Accumulator& self) { return from_dtype(self.dtype()); })
      .def_prop_ro("device", &Accumulator::device)
      .def("__getstate__",
           [](const Accumulator& self) {
             return nb::make_tuple(released([&] { return self.bins().copy(); }));
           })
      .def("__setstate__", [](Accumulator& self, const nb::tuple& state) {
        new (&self) Accumulator(Accumulator::from_bins(to_array(state[0])));
      });
}

}  // namespace

void bind_scatter(nb::module_& module) {
  define_scatter(
      module, "scatter_add", [](const auto&... all) { scatter_add(all...); },
      "`a[index] += values`, where every repeat of an index counts. Each sum is exact, and rounded once.");
  define_scatter(
      module, "scatter_min", [](const auto&... all) { scatter_min(all...); },
      "Keeps the least of each item of `a[index]` and all its values. NaN wins.");
  define_scatter(
      module, "scatter_max", [](const auto&... all) { scatter_max(all...); },
      "Keeps the greatest of each item of `a[index]` and all its values. NaN wins.");
  bind_accumulator(module);
  define_function(module, "bincount", bincount, "x"_a, "weights"_a = nb::none(), "minlength"_a = 0,
                  nb::kw_only(), "axis"_a = nb::none(),
                  "How often each whole number occurs, or the exact sum of its weights.");
  module.def(
      "_histogram",
      [](nb::handle arrays, const nb::list& each, nb::handle weights, bool density, nb::handle axis,
         bool of_points) {
        const std::vector<Array> coordinates = to_arrays(arrays);
        std::vector<Binning> bins;
        for (const nb::handle given : each) bins.push_back(to_binning(given));
        const HistogramOptions options{from_python<std::optional<Array>>(weights, coordinates.data()),
                                       density, to_optional_integer(axis)};
        const Histogram result = released([&] {
          return of_points ? histogramdd(coordinates, bins, options)
                           : histogram(coordinates.at(0), bins.at(0), options);
        });
        return nb::make_tuple(result.counts, wrap(result.edges));
      },
      "arrays"_a, "bins"_a, "weights"_a.none(), "density"_a, "axis"_a.none(), "of_points"_a);
}

}  // namespace isokern::python
