#include "bindings.hpp"

namespace isokern::python {

NumPy numpy;

namespace {

nb::handle kept(const char* module, const char* name) {
  return nb::object(nb::module_::import_(module).attr(name)).release();
}

}  // namespace

}  // namespace isokern::python

NB_MODULE(_core, module) {
  using namespace isokern::python;
  // Arrays and kernels in other modules' globals may rightly outlive this one.
  nb::set_leak_warnings(false);
  numpy = {kept("numpy", "empty"), kept("numpy", "generic"), kept("numpy", "ndarray"),
           kept("numpy.exceptions", "AxisError")};
  module.attr("__version__") = std::string(isokern::version());
  isokern::set_interrupt_check([] {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
  bind_errors(module);
  bind_dtypes(module);
  bind_devices(module);
  bind_profiler(module);
  ArrayClass array = bind_array(module);
  bind_elementwise(module);
  bind_reductions(module, array);
  bind_creation(module);
  bind_views(module, array);
  bind_composed(module);
  bind_scatter(module);
  bind_segments(module);
  bind_everyday(module);
  bind_interop(module);
  bind_io(module);
  bind_kernels(module);
  bind_program(module);
  bind_quantiles(module);
  bind_random(module);
  bind_scan_sort(module, array);
  bind_fft(module);
  bind_jit(module);
  bind_journal(module);
  bind_strict(module);
  bind_translated(module);
  auto grid = nb::borrow<nb::module_>(PyImport_AddModule("isokern._grid"));
  bind_grid(grid);
  bind_grid_calculus(grid);
  explain_arguments(module);
  explain_arguments(grid);
}
