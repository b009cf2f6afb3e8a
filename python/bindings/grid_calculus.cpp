// Stencils and multigrid.
#include "grid.hpp"
#include "kernels.hpp"

namespace isokern::python {
namespace {

using namespace grid;
using GridField = grid::Field;

// An array, or a list of them such as a gradient.
Array to_differentiated(nb::handle given) {
  if (const Array* array = array_in(given)) return *array;
  const bool is_list = (PyTuple_Check(given.ptr()) || PyList_Check(given.ptr())) && nb::len(given) > 0;
  if (!is_list || !array_in(given[0]))
    refuse("a difference needs a Field, such as add_halos makes, or an expression over fields", given);
  return converting(given, [&] { return stack(to_arrays(given)); });
}

// The binding of a difference.
template <class... Others>
auto of_field(Array (*function)(const GridField&, Others...)) {
  return [function](nb::handle given, Others... others) {
    return computed([&, field = to_differentiated(given)] { return function(field, others...); });
  };
}

void bind_stencils(nb::module_& module) {
  module.def("derivative", of_field(derivative), "field"_a, "axis"_a, "order"_a = 2,
             "A centred difference of order 2, 4, 6 or 8. It reads the halo as it is.");
  module.def("second_derivative", of_field(second_derivative), "field"_a, "axis"_a, "order"_a = 2,
             "A centred second difference.");
  module.def(
      "gradient",
      [](nb::handle given, int order) {
        return from_gradient(
            released([&, field = to_differentiated(given)] { return grid::gradient(field, order); }));
      },
      "field"_a, "order"_a = 2, "The derivatives along the axes.");
  module.def("divergence", of_field(divergence), "field"_a, "order"_a = 2,
             "Of a field, an expression or a gradient with a component for each axis.");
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

void bind_multigrid(nb::module_& module) {
  nb::class_<Multigrid>(module, "Multigrid",
                        "Solves `div(k grad f) = rho`, with the same bits on any ranks. All is collective.")
      .def(
          "__init__",
          [](Multigrid* self, const Grid& grid, nb::handle edges, nb::handle coefficient) {
            released([&, walls = to_edges(edges, grid.ndim()),
                      k = to_optional_array_on(coefficient, grid.device())] {
              new (self) Multigrid(grid, walls, k);
            });
          },
          "grid"_a, "edges"_a = nb::none(), "coefficient"_a = nb::none(),
          "The coefficient `k` is copied. It must be positive, and is 1 by default.")
      .def(
          "solve",
          [](Multigrid& self, nb::handle rho, double tolerance, int max_cycles, nb::handle guess,
             double time) {
            const Device device = self.grid().device();
            const Multigrid::Options options{tolerance, max_cycles, to_optional_array_on(guess, device),
                                             time};
            return released([&, array = to_array_on(rho, device)] { return self.solve(array, options); });
          },
          "rho"_a, "tolerance"_a = 1e-10, nb::kw_only(), "max_cycles"_a = 100, "guess"_a = nb::none(),
          "time"_a = 0.0,
          "A new field whose residual, over that of `f = 0`, is within the tolerance. Else ConvergenceError.")
      .def(
          "apply",
          [](const Multigrid& self, nb::handle f, double time) {
            return computed(
                [&, array = to_array_on(f, self.grid().device())] { return self.apply(array, time); });
          },
          "f"_a, "time"_a = 0.0, "`div(k grad f)`, with the solver's edges.")
      .def_prop_ro("residuals", &Multigrid::residuals,
                   "Of the last solve: at the start, and after each cycle.");
}

}  // namespace

nb::object from_gradient(const std::array<Array, 3>& slopes) {
  const auto count =
      std::size_t(std::ranges::count_if(slopes, [](const Array& a) { return bool(a.handle()); }));
  return nb::module_::import_("isokern._grid_results")
      .attr("Gradient")(wrap(std::span(slopes.data(), count)));
}

void bind_grid_calculus(nb::module_& module) {
  bind_stencils(module);
  bind_multigrid(module);
  bind_grid_spectral(module);
  bind_grid_stepping(module);
}

}  // namespace isokern::python
