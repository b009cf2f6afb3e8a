// C++ exceptions become Python's, and a refused argument gets its name.
#include <array>

#include "bindings.hpp"
#include "isokern/strict.hpp"

namespace isokern::python {
namespace {

PyObject *compile_error, *device_error, *strict_error;

PyObject* python_kind(const Error& error) {
  if (dynamic_cast<const AxisError*>(&error)) return numpy.axis_error.ptr();
  if (dynamic_cast<const OverflowError*>(&error)) return PyExc_OverflowError;
  if (dynamic_cast<const ValueError*>(&error)) return PyExc_ValueError;
  if (dynamic_cast<const TypeError*>(&error)) return PyExc_TypeError;
  if (dynamic_cast<const IndexError*>(&error)) return PyExc_IndexError;
  if (dynamic_cast<const MemoryError*>(&error)) return PyExc_MemoryError;
  if (dynamic_cast<const CompileError*>(&error)) return compile_error;
  if (dynamic_cast<const DeviceError*>(&error)) return device_error;
  if (dynamic_cast<const StrictError*>(&error)) return strict_error;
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

// isokern/_arguments.py finds the words, and isokern/_further.py takes the calls with NumPy's rarer
// arguments.
[[gnu::cold]] PyObject* after_failure(PyObject* function, PyObject* const* arguments, std::size_t count,
                                      PyObject* keywords) noexcept {
  if (!PyErr_ExceptionMatches(PyExc_Exception)) return nullptr;
  nb::python_error failure;
  try {
    nb::list given;
    nb::dict named;
    for (std::size_t k = 0; k < count; ++k) given.append(nb::handle(arguments[k]));
    for (Py_ssize_t k = 0; keywords && k < PyTuple_GET_SIZE(keywords); ++k)
      named[PyTuple_GET_ITEM(keywords, k)] = nb::handle(arguments[count + k]);
    nb::module_::import_("isokern._arguments")
        .attr("explain")(failure.value(), nb::handle(function), given, named);
    const nb::object call = nb::module_::import_("isokern._further")
                                .attr("second_try")(failure.value(), nb::handle(function), given, named);
    if (!call.is_none()) return PyObject_CallNoArgs(call.ptr());
  } catch (nb::python_error& error) {
    // As Python shuts down, nothing can be imported. The failure then keeps its own words.
    if (!error.matches(PyExc_Exception)) {
      error.restore();
      return nullptr;
    }
  }
  failure.restore();
  return nullptr;
}

// nanobind has a few entry points, each for some form of signature. A function's is replaced by the twin
// that calls it, so a call that succeeds costs one more test.
constexpr std::size_t most_entries = 16;
std::array<vectorcallfunc, most_entries> entries{};

template <std::size_t k>
PyObject* call_entry(PyObject* function, PyObject* const* arguments, std::size_t count, PyObject* keywords) {
  PyObject* const result = entries[k](function, arguments, count, keywords);
  if (!result) [[unlikely]]
    return after_failure(function, arguments, std::uint32_t(count), keywords);  // The high bits are flags.
  return result;
}

template <std::size_t... k>
constexpr std::array<vectorcallfunc, most_entries> twins_for(std::index_sequence<k...>) {
  return {call_entry<k>...};
}

void explain_function(nb::handle function) {
  static constexpr auto twins = twins_for(std::make_index_sequence<most_entries>());
  const Py_ssize_t offset = Py_TYPE(function.ptr())->tp_vectorcall_offset;
  if (offset <= 0 || !nb::hasattr(function, "__nb_signature__")) return;
  auto& entry = *reinterpret_cast<vectorcallfunc*>(reinterpret_cast<char*>(function.ptr()) + offset);
  for (std::size_t k = 0; k < most_entries && entry != twins[k]; ++k) {
    if (!entries[k]) entries[k] = entry;
    if (entries[k] == entry) {
      entry = twins[k];
      return;
    }
  }
}

}  // namespace

void bind_errors(nb::module_& module) {
  compile_error = PyErr_NewExceptionWithDoc("isokern.CompileError", "Kernel text that does not compile.",
                                            PyExc_RuntimeError, nullptr);
  device_error = PyErr_NewExceptionWithDoc(
      "isokern.DeviceError", "A device that is unknown, absent or has failed.", PyExc_RuntimeError, nullptr);
  strict_error = PyErr_NewExceptionWithDoc(
      "isokern.StrictError", "Something that strict mode does not allow.", PyExc_RuntimeError, nullptr);
  module.attr("StrictError") = nb::handle(strict_error);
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

void set_python_error() noexcept {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const IoError& error) {
    raise(PyExc_OSError, error.what(), error.code);
  } catch (const Error& error) {
    raise(python_kind(error), error.what());
  } catch (const nb::cast_error&) {
    raise(PyExc_TypeError, "it has the wrong type or value");
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    raise(PyExc_RuntimeError, error.what());
  }
}

void blame(nb::handle given) {
  set_python_error();
  nb::python_error error;
  if (error.matches(PyExc_Exception) && !error.matches(PyExc_MemoryError) && !error.matches(device_error))
    error.value().attr("_refused") = reinterpret_cast<std::uintptr_t>(given.ptr());
  error.restore();
  throw nb::python_error();
}

void refuse(std::string_view wanted, nb::handle given) {
  try {
    throw TypeError(std::string(wanted) + ", not " + nb::inst_name(given).c_str());
  } catch (...) {
    blame(given);
  }
}

void explain_arguments(nb::handle scope) {
  for (const nb::handle member : scope.attr("__dict__").attr("values")()) {
    if (PyType_Check(member.ptr()) && nb::type_check(member)) {
      explain_arguments(member);
    } else if (PyObject_TypeCheck(member.ptr(), &PyProperty_Type)) {
      explain_function(member.attr("fget"));
      explain_function(member.attr("fset"));
    } else {
      explain_function(member);
    }
  }
}

}  // namespace isokern::python
