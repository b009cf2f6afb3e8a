#include <limits>

#include "bindings.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::python {

PyTypeObject* array_type = nullptr;

namespace {

bool is_a(nb::handle object, nb::handle type) {
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()));
}

Scalar integer_scalar(nb::handle object, const Array* near) try {
  int beyond = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &beyond);
  if (!beyond) return value;
  const std::uint64_t large = PyLong_AsUnsignedLongLong(object.ptr());
  if (!PyErr_Occurred()) return large;
  PyErr_Clear();
  if (!near || !near->dtype().element().is_real())
    throw OverflowError("the integer is out of bounds for 64 bits: convert it to a float");
  const double real = PyLong_AsDouble(object.ptr());
  if (PyErr_Occurred()) throw nb::python_error();
  return real;
} catch (...) {
  blame(object);
}

}  // namespace

HostBytes::HostBytes(nb::handle object, bool writable) try {
  if (PyObject_GetBuffer(object.ptr(), &view_, writable ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0)
    throw nb::python_error();
} catch (...) {
  blame(object);
}

nb::object wrap(Array array) {
  nb::object object = nb::inst_alloc(reinterpret_cast<PyObject*>(array_type));
  new (nb::inst_ptr<Array>(object)) Array(std::move(array));
  nb::inst_mark_ready(object);
  return object;
}

nb::tuple wrap(ListOf<Array> arrays) {
  nb::list list;
  for (const Array& array : arrays) list.append(wrap(array));
  return nb::tuple(list);
}

nb::object deliver(Array result, nb::handle out) {
  if (out.is_none()) return wrap(std::move(result));
  const Array* target = array_in(out);
  if (!target) refuse("out must be an isokern array", out);
  released([&] { assign_result(*target, std::move(result)); });
  return nb::borrow(out);
}

Array to_array(nb::handle object, const Array* near) try {
  if (const Array* array = array_in(object)) return *array;
  const nb::object device = near ? nb::cast(near->device()) : nb::none();
  return nb::cast<Array>(nb::module_::import_("isokern").attr("asarray")(object, "device"_a = device));
} catch (...) {
  blame(object);
}

std::vector<Array> to_arrays(nb::handle sequence) {
  const nb::list items = to_list(sequence);
  const Array* near = nullptr;
  for (const nb::handle item : items) near = near ? near : array_in(item);
  std::vector<Array> arrays;
  for (const nb::handle item : items) arrays.push_back(to_array(item, near));
  return arrays;
}

std::optional<Scalar> scalar_in(nb::handle object, const Array* near) {
  PyObject* const raw = object.ptr();
  if (PyFloat_CheckExact(raw)) return Scalar(PyFloat_AS_DOUBLE(raw));
  if (PyBool_Check(raw)) return Scalar(raw == Py_True);
  if (PyLong_Check(raw)) return integer_scalar(object, near);
  if (const std::optional<DType> dtype = dtype_of_type(Py_TYPE(raw)))
    return Scalar(*dtype, HostBytes(object).data());
  if (is_a(object, numpy.generic) || (is_a(object, numpy.ndarray) && to_integer(object.attr("ndim")) == 0)) {
    const nb::object dtype = object.attr("dtype");
    const DType own = to_dtype(dtype);
    const nb::object native = from_dtype(own);
    const nb::object value = dtype.equal(native) ? nb::borrow(object) : object.attr("astype")(native);
    return Scalar(own, HostBytes(value.attr("tobytes")()).data());
  }
  if (PyFloat_Check(raw)) return Scalar(PyFloat_AS_DOUBLE(raw));
  if (PyComplex_Check(raw))
    return Scalar(std::complex<double>(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw)));
  return std::nullopt;
}

Scalar to_scalar(nb::handle object) try {
  if (const Array* array = array_in(object)) return released([&] { return array->scalar(); });
  if (std::optional<Scalar> scalar = scalar_in(object)) return *scalar;
  refuse("expected a number", object);
} catch (...) {
  blame(object);
}

Argument to_argument(nb::handle object, const Array* near) {
  if (const Array* array = array_in(object)) return *array;
  if (const std::optional<Scalar> scalar = scalar_in(object, near)) return *scalar;
  return to_array(object, near);
}

nb::object from_scalar(const Scalar& value) {
  switch (value.dtype().kind()) {
    case DType::Kind::boolean: return nb::bool_(value.as<bool>());
    case DType::Kind::signed_int: return nb::int_(value.as<std::int64_t>());
    case DType::Kind::unsigned_int: return nb::int_(value.as<std::uint64_t>());
    case DType::Kind::real: return nb::float_(value.as<double>());
    case DType::Kind::complex: {
      const auto number = value.as<std::complex<double>>();
      return checked(PyComplex_FromDoubles(number.real(), number.imag()));
    }
    default: {
      const nb::object item = numpy.empty(1, from_dtype(value.dtype()));
      std::memcpy(HostBytes(item, true).data(), value.data(), value.dtype().size());
      return item[nb::int_(0)];
    }
  }
}

Device to_device(nb::handle object) {
  if (nb::isinstance<Device>(object)) return nb::cast<Device>(object);
  if (object.is_none()) return released([] { return Device(); });
  if (!nb::isinstance<nb::str>(object)) refuse("a device is a name such as 'cpu', or a Device", object);
  const auto name = to_text(object);
  return released([&] { return Device(name); });
}

std::int64_t to_integer(nb::handle object) try {
  const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), PyExc_OverflowError);
  if (value == -1 && PyErr_Occurred()) throw nb::python_error();
  return value;
} catch (...) {
  blame(object);
}

Shape to_shape(nb::handle object) try {
  const bool is_list = PyTuple_Check(object.ptr()) || PyList_Check(object.ptr());
  const Array* array = array_in(object);
  if (!is_list && (PyLong_Check(object.ptr()) || !(array ? array->ndim() : PySequence_Check(object.ptr()))))
    return {to_integer(object)};
  Shape shape;
  for (const nb::handle item : object) shape.push_back(to_integer(item));
  return shape;
} catch (...) {
  blame(object);
}

std::string to_text(nb::handle object) {
  std::string text;
  if (!nb::isinstance<nb::str>(object)) refuse("expected a str", object);
  if (!nb::try_cast(object, text))
    converting(object, [] { throw ValueError("the text is not valid Unicode"); });
  return text;
}

nb::list to_list(nb::handle object) {
  return converting(object, [&] { return nb::list(object); });
}

nb::object from_shape(const Shape& shape) {
  nb::object tuple = checked(PyTuple_New(Py_ssize_t(shape.size())));
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    PyTuple_SET_ITEM(tuple.ptr(), axis, nb::int_(shape[axis]).release().ptr());
  return tuple;
}

Slice to_slice(nb::handle object) try {
  if (!PySlice_Check(object.ptr())) refuse("expected a slice", object);
  const auto part = [](PyObject* value) -> std::optional<std::int64_t> {
    if (value == Py_None) return std::nullopt;
    const Py_ssize_t clipped = PyNumber_AsSsize_t(value, nullptr);
    if (clipped == -1 && PyErr_Occurred()) throw nb::python_error();
    return std::max(clipped, -std::numeric_limits<Py_ssize_t>::max());
  };
  const auto* slice = reinterpret_cast<PySliceObject*>(object.ptr());
  return {part(slice->start), part(slice->stop), part(slice->step).value_or(1)};
} catch (...) {
  blame(object);
}

}  // namespace isokern::python
