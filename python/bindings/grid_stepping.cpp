// Time steps.
#include <nanobind/stl/pair.h>

#include "grid.hpp"

namespace isokern::python {
namespace {

using namespace grid;

Scheme to_scheme(const std::string& name) {
  const char* const names[] = {"rk54", "rk3", "rk4", "ssp_rk3"};
  for (int scheme = 0; scheme < 4; ++scheme) {
    if (name == names[scheme]) return Scheme(scheme);
  }
  throw ValueError("the scheme must be 'rk54', 'rk3', 'rk4' or 'ssp_rk3', not '" + name + "'");
}

Formula::Function to_function(const nb::callable& function, Device device) {
  return [&function, device](const std::vector<Array>& variables) {
    return to_array_on(function(*wrap(variables)), device);
  };
}

Unknowns to_unknowns(nb::handle given) try {
  const char* const wanted = "the unknowns must be a list of fields and isokern arrays";
  if (!PySequence_Check(given.ptr()) || array_in(given)) refuse(wanted, given);
  std::vector<Array> arrays;
  for (const nb::handle entry : given) {
    if (!array_in(entry)) refuse(wanted, entry);
    arrays.push_back(*array_in(entry));
  }
  return arrays;
} catch (...) {
  blame(given);
}

Stepper::Rates to_rates(const nb::callable& rates, const Unknowns& unknowns) {
  return [function = kept_function(rates),
          device = unknowns.arrays.empty() ? Device() : unknowns.arrays[0].device()](double time) {
    const nb::gil_scoped_acquire acquire;
    const nb::object given = (*function)(time);
    if (array_in(given)) return std::vector{*array_in(given)};
    if (!nb::isinstance<nb::iterable>(given))
      refuse("rates(time) must give a list, with a rate for each field", given);
    std::vector<Array> arrays;
    for (const nb::handle rate : given) arrays.push_back(to_array_on(rate, device));
    return arrays;
  };
}

Stepper::Version version_of(const nb::callable& rates) {
  return [watcher = kept_function(nb::module_::import_("isokern._watcher").attr("Watcher")(rates))] {
    const nb::gil_scoped_acquire acquire;
    return nb::cast<std::optional<std::uint64_t>>(watcher->attr("version")());
  };
}

void bind_steppers(nb::module_& module) {
  nb::class_<Stepper>(module, "Stepper",
                      "Advances fields and small arrays in time, with one kernel for each stage.")
      .def(
          "__init__",
          [](Stepper* self, nb::handle fields, const nb::callable& rates, const std::string& scheme,
             bool replay) {
            const Unknowns unknowns = to_unknowns(fields);
            const Stepper::Version version = replay ? version_of(rates) : nullptr;
            released([&, call = to_rates(rates, unknowns)] {
              (new (self) Stepper(unknowns, call, to_scheme(scheme)))->allow_replay(version);
            });
          },
          "fields"_a, "rates"_a, "scheme"_a = "rk54", nb::kw_only(), "replay"_a = true,
          "`rates(time)` gives the time derivatives, as expressions over the unknowns.")
      .def("step", &Stepper::step, Released(), "time"_a, "dt"_a, "From `time` to `time + dt`. Collective.");

  nb::class_<AdaptiveStepper>(
      module, "AdaptiveStepper",
      "Dormand and Prince's pair of orders 5 and 4. Its steps are the same on any ranks.")
      .def(
          "__init__",
          [](AdaptiveStepper* self, nb::handle fields, const nb::callable& rates, double rtol, double atol) {
            const Unknowns unknowns = to_unknowns(fields);
            released([&, call = to_rates(rates, unknowns)] {
              new (self) AdaptiveStepper(unknowns, call, rtol, atol);
            });
          },
          "fields"_a, "rates"_a, nb::kw_only(), "rtol"_a = 1e-6, "atol"_a = 1e-9,
          "A step's estimated error stays below `atol + rtol * abs(y)` in every item.")
      .def("step", &AdaptiveStepper::step, Released(), "time"_a, "dt"_a,
           "One step of at most `dt`, whose length it gives. Collective.")
      .def("advance", &AdaptiveStepper::advance, Released(), "start"_a, "end"_a, "dt"_a = nb::none(),
           "Up to `end` exactly, trying `dt` first. It gives the time after each step. Collective.")
      .def_prop_ro("next_dt", &AdaptiveStepper::next_dt, "What the last step suggests for the next.")
      .def_prop_ro("rejected", &AdaptiveStepper::rejected, "Tries that were too long, so far.");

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

void bind_grid_stepping(nb::module_& module) {
  bind_steppers(module);
  bind_scalar_fields(module);
}

}  // namespace isokern::python
