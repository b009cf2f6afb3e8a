// Transforms and spectra.
#include "grid.hpp"

namespace isokern::python {
namespace {

using namespace grid;

// The binding of a transform. It takes host data too, and a list of arrays as their stack.
template <class Result, class... Others>
auto of_values(Result (Spectral::*method)(const Array&, Others...) const) {
  return [method](const Spectral& self, nb::handle given, Others... others) {
    return computed(
        [&, values = to_array_on(given, self.grid().device())] { return (self.*method)(values, others...); });
  };
}

nb::object power_spectrum(const Spectral& self, nb::handle values, std::optional<double> width) {
  const PowerSpectrum found = released(
      [&, array = to_array_on(values, self.grid().device())] { return self.power_spectrum(array, width); });
  return nb::module_::import_("isokern._grid_results")
      .attr("PowerSpectrum")(*wrap({found.wavenumbers, found.power, found.counts}));
}

nb::object random_field(const Spectral& self, random::Generator& generator, nb::handle power,
                        nb::handle components) {
  const auto at = [&](const Array& k) {
    const nb::gil_scoped_acquire acquire;
    return to_array_on(PyCallable_Check(power.ptr()) ? power(wrap(k)) : nb::borrow(power), k.device());
  };
  return computed([&, shape = to_shape(components)] { return self.random_field(generator, at, shape); });
}

}  // namespace

void bind_grid_spectral(nb::module_& module) {
  nb::class_<Spectral> type(module, "Spectral",
                            "Fourier transforms over a periodic grid. All that take values are collective.");
  bind_whole_reductions<Spectral>(
      type, [](const Spectral& self) { return self.grid().device(); },
      "Over values at all modes, or along some axes, with the same bits on any ranks.");
  type.def(
          "__init__",
          [](Spectral* self, const Grid& grid, nb::handle dtype) {
            new (self) Spectral(grid, to_field_dtype(dtype));
          },
          "grid"_a, "dtype"_a = nb::none())
      .def_prop_ro("mode_shape", [](const Spectral& self) { return on_axes(self.grid(), self.mode_shape()); })
      .def_prop_ro("local_mode_shape",
                   [](const Spectral& self) { return on_axes(self.grid(), self.local_mode_shape()); })
      .def_prop_ro("local_mode_start",
                   [](const Spectral& self) { return on_axes(self.grid(), self.local_mode_start()); })
      .def_prop_ro("grid", &Spectral::grid)
      .def(
          "wavenumbers",
          [](const Spectral& self, std::optional<int> axis) {
            return axis ? self.wavenumbers(*axis) : self.wavenumber_lengths();
          },
          Released(), "axis"_a = nb::none(),
          "Of this rank's modes, in a shape that broadcasts. Without an axis, the wave vectors' lengths.")
      .def("multiplicity", &Spectral::multiplicity, Released(),
           "2 where a mode also stands for its conjugate, which a real transform leaves out, and else 1.")
      .def("power_spectrum", power_spectrum, "values"_a, "width"_a = nb::none(),
           "The means of `|mode|^2 * volume / points^2` over shells of this width, by default the least "
           "wavenumber.")
      .def("random_field", random_field, "generator"_a, "power"_a, "components"_a = nb::tuple(),
           "Gaussian values with no mean, whose expected power spectrum is `power(wavenumbers())`.")
      .def("forward", of_values(&Spectral::forward), "values"_a,
           "This rank's part of NumPy's rfftn, or for complex values fftn.")
      .def("inverse", of_values(&Spectral::inverse), "modes"_a)
      .def("derivative", of_values(&Spectral::derivative), "values"_a, "axis"_a)
      .def(
          "gradient",
          [](const Spectral& self, nb::handle values) {
            return from_gradient(released(
                [&, array = to_array_on(values, self.grid().device())] { return self.gradient(array); }));
          },
          "values"_a)
      .def("divergence", of_values(&Spectral::divergence), "values"_a)
      .def("laplacian", of_values(&Spectral::laplacian), "values"_a)
      .def("solve_poisson", of_values(&Spectral::solve_poisson), "source"_a, "mass_squared"_a = 0.0,
           "order"_a = nb::none(),
           "The f with `lap f - mass_squared * f = source`; with an order, for that centred difference.");
}

}  // namespace isokern::python
