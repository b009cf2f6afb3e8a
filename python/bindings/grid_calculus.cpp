// Stencils, transforms and time steps on a grid.
#include <nanobind/stl/pair.h>

#include "grid.hpp"
#include "kernels.hpp"

namespace isokern::python {
namespace {

using namespace grid;
using GridField = grid::Field;

Scheme to_scheme(const std::string& name) {
  const char* const names[] = {"rk54", "rk3", "rk4", "ssp_rk3"};
  for (int scheme = 0; scheme < 4; ++scheme) {
    if (name == names[scheme]) return Scheme(scheme);
  }
  throw ValueError("the scheme must be 'rk54', 'rk3', 'rk4' or 'ssp_rk3', not '" + name + "'");
}

/// A Python function that the core may keep, copy and drop without the GIL.
std::shared_ptr<nb::callable> kept(const nb::callable& function) {
  return {new nb::callable(function), [](nb::callable* held) {
            const nb::gil_scoped_acquire acquire;
            delete held;
          }};
}

Formula::Function to_function(const nb::callable& function, Device device) {
  return [&function, device](const std::vector<Array>& variables) {
    return to_array_on(function(*wrap(variables)), device);
  };
}

const GridField& to_field(nb::handle object) {
  if (!nb::isinstance<GridField>(object))
    refuse("a difference reads a halo, so it needs a Field, such as add_halos makes", object);
  return nb::cast<const GridField&>(object);
}

// The binding of a function of a field.
template <class Result, class... Others>
auto of_field(Result (*function)(const GridField&, Others...)) {
  return [function](nb::handle given, Others... others) {
    return computed([&, &field = to_field(given)] { return function(field, others...); });
  };
}

// The binding of a transform. It takes host data too, and a list of arrays as their stack.
template <class Result, class... Others>
auto of_values(Result (Spectral::*method)(const Array&, Others...) const) {
  return [method](const Spectral& self, nb::handle given, Others... others) {
    return computed(
        [&, values = to_array_on(given, self.grid().device())] { return (self.*method)(values, others...); });
  };
}

void bind_stencils(nb::module_& module) {
  module.def("derivative", of_field(derivative), "field"_a, "axis"_a, "order"_a = 2,
             "A centred difference of order 2, 4, 6 or 8. It reads the halo as it is.");
  module.def("second_derivative", of_field(second_derivative), "field"_a, "axis"_a, "order"_a = 2,
             "A centred second difference.");
  module.def("gradient", of_field(gradient), "field"_a, "order"_a = 2, "The three derivatives.");
  module.def("divergence", of_field(divergence), "field"_a, "order"_a = 2,
             "Of a field with three components.");
  module.def("laplacian", of_field(laplacian), "field"_a, "order"_a = 2,
             "The sum of the second derivatives.");
  module.def("derivative_eigenvalue", derivative_eigenvalue, "k"_a, "spacing"_a, "order"_a = 2,
             "`derivative` multiplies exp(ikx) by i times this.");
  module.def("second_derivative_eigenvalue", second_derivative_eigenvalue, "k"_a, "spacing"_a, "order"_a = 2,
             "`second_derivative` multiplies exp(ikx) by this.");

  using Text = const std::string&;
  nb::class_<StencilKernel>(
      module, "StencilKernel",
      "An elementwise kernel in whose text `f[dx, dy, dz]` is a neighbour in the field `f`.")
      .def(
          "__init__",
          [](StencilKernel* self, Text arguments, Text operation, Text preamble, Text name,
             nb::handle options, Text math, nb::handle language) {
            new (self) StencilKernel({arguments, operation, preamble, name, to_options(options),
                                      to_math(math), to_language(language)});
          },
          "arguments"_a, "operation"_a, "preamble"_a = "", nb::kw_only(), "name"_a = "stencil",
          "options"_a = nb::none(), "math"_a = "same_bits", "language"_a = nb::none())
      .def("__call__", [](const StencilKernel& self, const nb::args& given) {
        std::vector<StencilKernel::Operand> operands;
        for (const nb::handle argument : given) {
          if (nb::isinstance<GridField>(argument)) {
            operands.emplace_back(nb::cast<const GridField&>(argument));
          } else {
            operands.emplace_back(to_kernel_argument(argument));
          }
        }
        released([&] { self.run(operands); });
      });
}

void bind_spectral(nb::module_& module) {
  nb::class_<Spectral>(module, "Spectral",
                       "Fourier transforms over a periodic grid. All that take values are collective.")
      .def(
          "__init__",
          [](Spectral* self, const Grid& grid, nb::handle dtype) {
            new (self) Spectral(grid, to_field_dtype(dtype));
          },
          "grid"_a, "dtype"_a = nb::none())
      .def_prop_ro("mode_shape", [](const Spectral& self) { return from_triple(self.mode_shape()); })
      .def_prop_ro("local_mode_shape",
                   [](const Spectral& self) { return from_triple(self.local_mode_shape()); })
      .def_prop_ro("local_mode_start",
                   [](const Spectral& self) { return from_triple(self.local_mode_start()); })
      .def("wavenumbers", &Spectral::wavenumbers, Released(), "axis"_a,
           "Of this rank's modes, in a shape that broadcasts.")
      .def("forward", of_values(&Spectral::forward), "values"_a,
           "This rank's part of NumPy's rfftn, or for complex values fftn.")
      .def("inverse", of_values(&Spectral::inverse), "modes"_a)
      .def("derivative", of_values(&Spectral::derivative), "values"_a, "axis"_a)
      .def("gradient", of_values(&Spectral::gradient), "values"_a)
      .def("divergence", of_values(&Spectral::divergence), "values"_a)
      .def("laplacian", of_values(&Spectral::laplacian), "values"_a)
      .def("solve_poisson", of_values(&Spectral::solve_poisson), "source"_a, "mass_squared"_a = 0.0,
           "order"_a = nb::none(),
           "The f with `lap f - mass_squared * f = source`; with an order, for that centred difference.");
}

void bind_stepping(nb::module_& module) {
  nb::class_<Stepper>(module, "Stepper", "Advances fields in time, with one kernel for each stage.")
      .def(
          "__init__",
          [](Stepper* self, const std::vector<GridField>& fields, const nb::callable& rates,
             const std::string& scheme) {
            const auto call = [function = kept(rates),
                               device = fields.empty() ? Device() : fields[0].device()](double time) {
              const nb::gil_scoped_acquire acquire;
              const nb::object given = (*function)(time);
              if (array_in(given)) return std::vector{*array_in(given)};
              if (!nb::isinstance<nb::iterable>(given))
                refuse("rates(time) must give a list, with a rate for each field", given);
              std::vector<Array> arrays;
              for (const nb::handle rate : given) arrays.push_back(to_array_on(rate, device));
              return arrays;
            };
            released([&] { new (self) Stepper(fields, call, to_scheme(scheme)); });
          },
          "fields"_a, "rates"_a, "scheme"_a = "rk54",
          "`rates(time)` gives the fields' time derivatives, as expressions over them.")
      .def("step", &Stepper::step, Released(), "time"_a, "dt"_a, "From `time` to `time + dt`. Collective.");

  nb::class_<Formula>(module, "Formula", "An elementwise function of real arrays, with symbolic derivatives.")
      .def(
          "__init__",
          [](Formula* self, const nb::callable& function, std::size_t variables, nb::handle dtype,
             nb::handle device) {
            new (self) Formula(to_function(function, to_device(device)), variables, to_field_dtype(dtype),
                               to_device(device));
          },
          "function"_a, "variables"_a, "dtype"_a = nb::none(), "device"_a = nb::none())
      .def("value",
           [](const Formula& self, const nb::args& at) {
             return computed([&, arrays = to_arrays(at)] { return self.value(arrays); });
           })
      .def(
          "derivative",
          [](const Formula& self, std::size_t variable, const nb::args& at) {
            return computed([&, arrays = to_arrays(at)] { return self.derivative(variable, arrays); });
          },
          nb::sig("def derivative(self, variable: int, /, *args) -> object"));
}

void bind_scalar_fields(nb::module_& module) {
  using Energies = ScalarFields::Energies;
  nb::class_<Energies>(module, "Energies", "Means over the grid, summed over the fields.")
      .def_ro("kinetic", &Energies::kinetic)
      .def_ro("gradient", &Energies::gradient)
      .def_ro("potential", &Energies::potential)
      .def_prop_ro("total", &Energies::total)
      .def("__repr__", [](const Energies& self) {
        return nb::str("Energies(kinetic={}, gradient={}, potential={})")
            .format(self.kinetic, self.gradient, self.potential);
      });

  nb::class_<ScalarFields>(module, "ScalarFields",
                           "The system f'' = lap f - 2 H f' - a^2 dV/df on a periodic grid.")
      .def(
          "__init__",
          [](ScalarFields* self, const Grid& grid, std::size_t count, const nb::callable& potential,
             nb::handle dtype, int order, const std::string& scheme) {
            new (self) ScalarFields(grid, count, to_function(potential, grid.device()),
                                    {to_field_dtype(dtype), order, to_scheme(scheme)});
          },
          "grid"_a, "count"_a, "potential"_a, nb::kw_only(), "dtype"_a = nb::none(), "order"_a = 2,
          "scheme"_a = "rk54")
      .def_prop_ro("values", &ScalarFields::values)
      .def_prop_ro("velocities", &ScalarFields::velocities)
      .def(
          "step",
          [](ScalarFields& self, double time, double dt, nb::handle given) {
            std::function<ScalarFields::Background(double)> background;
            if (!given.is_none()) {
              if (!PyCallable_Check(given.ptr())) refuse("expected a function of the time", given);
              background = [given](double at) {
                const nb::gil_scoped_acquire acquire;
                const nb::object result = given(at);
                std::pair<double, double> pair;
                if (!nb::try_cast(result, pair))
                  refuse("the background must give the two numbers a and H", result);
                return ScalarFields::Background{pair.first, pair.second};
              };
            }
            released([&] { self.step(time, dt, background); });
          },
          "time"_a, "dt"_a, "background"_a = nb::none(),
          "`background(time)` gives a and H; by default they are 1 and 0. Collective.")
      .def("energies", &ScalarFields::energies, Released(), "scale_factor"_a = 1.0,
           "In one pass. Collective.");
}

}  // namespace

void bind_grid_calculus(nb::module_& module) {
  bind_stencils(module);
  bind_spectral(module);
  bind_stepping(module);
  bind_scalar_fields(module);
}

}  // namespace isokern::python
