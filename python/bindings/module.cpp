#include "bindings.hpp"

namespace isokern::python {

NumPy numpy;

namespace {

PyObject *compile_error, *device_error;

PyObject* python_kind(const Error& error) {
  if (dynamic_cast<const AxisError*>(&error)) return numpy.axis_error.ptr();
  if (dynamic_cast<const OverflowError*>(&error)) return PyExc_OverflowError;
  if (dynamic_cast<const ValueError*>(&error)) return PyExc_ValueError;
  if (dynamic_cast<const TypeError*>(&error)) return PyExc_TypeError;
  if (dynamic_cast<const IndexError*>(&error)) return PyExc_IndexError;
  if (dynamic_cast<const MemoryError*>(&error)) return PyExc_MemoryError;
  if (dynamic_cast<const CompileError*>(&error)) return compile_error;
  if (dynamic_cast<const DeviceError*>(&error)) return device_error;
  return PyExc_RuntimeError;
}

// The subclass of OSError that Python has for an errno. The message keeps its words.
void raise_system_error(int code, nb::handle text) try {
  const nb::object error = nb::handle(PyExc_OSError)(code, "").type()(text);
  error.attr("errno") = code;
  PyErr_SetObject(error.type().ptr(), error.ptr());
} catch (nb::python_error& error) {
  error.restore();
}

void raise(PyObject* kind, std::string_view message, int code = 0) {
  // Ctrl-C also ends the compiler, whose failure is then beside the point.
  if (PyErr_Occurred() || PyErr_CheckSignals() != 0) return;
  const nb::object text =
      nb::steal(PyUnicode_DecodeUTF8(message.data(), Py_ssize_t(message.size()), "replace"));
  if (text.is_valid()) code ? raise_system_error(code, text) : PyErr_SetObject(kind, text.ptr());
}

void bind_errors(nb::module_& module) {
  compile_error = PyErr_NewExceptionWithDoc("isokern.CompileError", "Kernel text that does not compile.",
                                            PyExc_RuntimeError, nullptr);
  device_error = PyErr_NewExceptionWithDoc(
      "isokern.DeviceError", "A device that is unknown, absent or has failed.", PyExc_RuntimeError, nullptr);
  module.attr("CompileError") = nb::handle(compile_error);
  module.attr("DeviceError") = nb::handle(device_error);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error&) {
      set_python_error();
    }
  });
}

nb::handle kept(const char* module, const char* name) {
  return nb::object(nb::module_::import_(module).attr(name)).release();
}

}  // namespace

void set_python_error() noexcept {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const IoError& error) {
    raise(PyExc_OSError, error.what(), error.code);
  } catch (const Error& error) {
    raise(python_kind(error), error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    raise(PyExc_RuntimeError, error.what());
  }
}

}  // namespace isokern::python

NB_MODULE(_core, module) {
  using namespace isokern::python;
  // Arrays and kernels in other modules' globals may rightly outlive this one.
  nb::set_leak_warnings(false);
  numpy = {kept("numpy", "empty"), kept("numpy", "generic"), kept("numpy", "ndarray"),
           kept("numpy.exceptions", "AxisError")};
  module.attr("__version__") = std::string(isokern::version());
  bind_errors(module);
  bind_dtypes(module);
  bind_devices(module);
  bind_profiler(module);
  ArrayClass array = bind_array(module);
  bind_elementwise(module);
  bind_reductions(module, array);
  bind_creation(module);
  bind_views(module, array);
  bind_interop(module);
  bind_io(module);
  bind_kernels(module);
  bind_program(module);
  bind_random(module);
  bind_scan_sort(module, array);
  bind_fft(module);
  auto grid = nb::borrow<nb::module_>(PyImport_AddModule("isokern._grid"));
  bind_grid(grid);
  bind_grid_calculus(grid);
}
