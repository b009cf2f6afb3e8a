// What the binding files share: one bind function a topic, and conversions that raise clear errors.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <optional>
#include <string>
#include <vector>

#include "isokern/array.hpp"
#include "isokern/detail/laziness.hpp"

namespace isokern::python {

namespace nb = nanobind;
using namespace nb::literals;
using ArrayClass = nb::class_<Array>;

void bind_errors(nb::module_& module);
void bind_dtypes(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_profiler(nb::module_& module);
ArrayClass bind_array(nb::module_& module);
void bind_elementwise(nb::module_& module);
void bind_reductions(nb::module_& module, ArrayClass& array);
void bind_creation(nb::module_& module);
void bind_views(nb::module_& module, ArrayClass& array);
void bind_composed(nb::module_& module);
void bind_scatter(nb::module_& module);
void bind_segments(nb::module_& module);
void bind_everyday(nb::module_& module);
void bind_interop(nb::module_& module);
void bind_io(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_program(nb::module_& module);
void bind_quantiles(nb::module_& module);
void bind_random(nb::module_& module);
void bind_scan_sort(nb::module_& module, ArrayClass& array);
void bind_fft(nb::module_& module);
void bind_jit(nb::module_& module);
void bind_journal(nb::module_& module);
void bind_strict(nb::module_& module);
void bind_translated(nb::module_& module);
/// These two fill the module `isokern._grid`.
void bind_grid(nb::module_& module);
void bind_grid_calculus(nb::module_& module);
/// From now on, the functions, methods and properties of a module say which argument they refuse, and why.
void explain_arguments(nb::handle scope);

/// Any call into the core may wait or compile, so it goes through here. `work` must not touch Python.
template <class Work>
decltype(auto) released(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

/// The same, for calls that may be short, where giving up the GIL costs as much as the work. It is kept if
/// there is no other Python thread and the work is on the CPU, which waits for nobody's callback.
template <class Work>
decltype(auto) released(const Array* near, const Work& work) {
  const PyThreadState* const own = PyThreadState_Get();
  if (near && !own->prev && !own->next && near->device().kind() == DeviceKind::cpu) return work();
  return released(work);
}

/// The same, for work that only makes views of these arrays, or lazy operations on them. Null ones are
/// numbers.
template <class Work>
decltype(auto) lazily(std::initializer_list<const Array*> arrays, const Work& work) {
  const Array* near = nullptr;
  bool at_once = true;
  for (const Array* array : arrays) {
    if (array) near = array, at_once = at_once && detail::builds_at_once(*array);
  }
  return near && at_once ? work() : released(near, work);
}

/// In a catch block: turns the C++ exception into the pending Python one.
void set_python_error() noexcept;

/// The body of a type slot, which reports an exception by returning `failure`.
template <class Result, class Body>
Result guarded(Result failure, const Body& body) noexcept {
  try {
    return body();
  } catch (...) {
    set_python_error();
    return failure;
  }
}

inline nb::object checked(PyObject* result) {
  if (!result) throw nb::python_error();
  return nb::steal(result);
}

/// In a catch block: rethrows, so that the message will name the argument that is or holds `given`.
[[noreturn]] void blame(nb::handle given);

/// `convert()`, whose failure is the fault of `given`.
template <class Convert>
decltype(auto) converting(nb::handle given, const Convert& convert) try {
  return convert();
} catch (...) {
  blame(given);
}

/// Throws TypeError, "`wanted`, not float", and blames `given`.
[[noreturn]] void refuse(std::string_view wanted, nb::handle given);

extern PyTypeObject* array_type;
/// The number slots and comparisons, without the closing entry.
std::vector<PyType_Slot> operator_slots();

inline const Array* array_in(nb::handle object) {
  const PyTypeObject* type = Py_TYPE(object.ptr());
  const bool is_array =
      type == array_type || (type->tp_base == array_type && nb::inst_ready(object));  // a grid's Field
  return is_array ? nb::inst_ptr<Array>(object) : nullptr;
}
nb::object wrap(Array array);
nb::tuple wrap(ListOf<Array> arrays);

/// `wrap(released(work))`
template <class Work>
nb::object computed(const Work& work) {
  return wrap(released(work));
}
/// Stores the result in `out` and returns that, unless `out` is None.
nb::object deliver(Array result, nb::handle out);

/// An Array as it is. Anything else goes through `asarray`, to the device of `near` if there is one.
Array to_array(nb::handle object, const Array* near = nullptr);
std::vector<Array> to_arrays(nb::handle sequence);
/// A Python number is weak; a NumPy scalar or 0-d array is not.
std::optional<Scalar> scalar_in(nb::handle object, const Array* near = nullptr);
Scalar to_scalar(nb::handle object);
Argument to_argument(nb::handle object, const Array* near = nullptr);
nb::object from_scalar(const Scalar& value);

/// Whatever `numpy.dtype` takes, or a name of the kernel language.
DType to_dtype(nb::handle object);
inline std::optional<DType> to_optional_dtype(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional(to_dtype(object));
}
nb::object from_dtype(DType dtype);
/// The dtype of a NumPy scalar type that has one.
std::optional<DType> dtype_of_type(PyTypeObject* type);

/// A Device, a name, or None for the default.
Device to_device(nb::handle object);
inline std::optional<Device> to_optional_device(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional(to_device(object));
}

std::int64_t to_integer(nb::handle object);
inline std::optional<std::int64_t> to_optional_integer(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional(to_integer(object));
}
/// An integer, or a sequence of them.
Shape to_shape(nb::handle object);
inline std::optional<Shape> to_optional_shape(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional(to_shape(object));
}
nb::object from_shape(const Shape& shape);
/// What stands between the brackets of `indexed[key]`.
std::vector<Index> to_indices(nb::handle key, const Array& indexed);
Slice to_slice(nb::handle object);
std::string to_text(nb::handle object);
/// The items of a list, or of anything else that can be iterated.
nb::list to_list(nb::handle object);
/// A str, bytes or os.PathLike.
std::string to_path(nb::handle path);

/// The memory of a contiguous host object, for as long as this lives.
class HostBytes {
 public:
  explicit HostBytes(nb::handle object, bool writable = false);
  HostBytes(const HostBytes&) = delete;
  ~HostBytes() { PyBuffer_Release(&view_); }
  void* data() const { return view_.buf; }
  std::size_t size() const { return view_.len; }

 private:
  Py_buffer view_{};
};

/// Objects of NumPy's, looked up once and never freed.
struct NumPy {
  nb::handle empty, generic, ndarray, axis_error;
};
extern NumPy numpy;

}  // namespace isokern::python
