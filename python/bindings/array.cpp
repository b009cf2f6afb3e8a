// The Array class: attributes, indexing, host copies and evaluation.
#include "bindings.hpp"
#include "isokern/interop.hpp"

namespace isokern::python {
namespace {

Index to_index(nb::handle entry, const Array& indexed) {
  PyObject* const raw = entry.ptr();
  if (PySlice_Check(raw)) return to_slice(entry);
  if (raw == Py_None) return newaxis;
  if (raw == Py_Ellipsis) return ellipsis;
  if (const Array* array = array_in(entry)) return *array;
  if (PyBool_Check(raw) || dtype_of_type(Py_TYPE(raw)) == bool_ ||
      (PySequence_Check(raw) && !PyUnicode_Check(raw)))
    return nb::cast<Array>(
        nb::module_::import_("isokern._creation").attr("index_array")(entry, indexed.device()));
  if (!PyIndex_Check(raw)) {
    throw IndexError(
        std::string("an index holds integers, slices, ..., None, and arrays of integers or bools, not ") +
        nb::inst_name(entry).c_str());
  }
  const Py_ssize_t position = PyNumber_AsSsize_t(raw, PyExc_IndexError);
  if (position == -1 && PyErr_Occurred()) throw nb::python_error();
  return std::int64_t(position);
}

}  // namespace

std::vector<Index> to_indices(nb::handle key, const Array& indexed) {
  if (!PyTuple_Check(key.ptr())) return {to_index(key, indexed)};
  std::vector<Index> index;
  index.reserve(nb::len(key));
  for (const nb::handle entry : nb::borrow<nb::tuple>(key)) index.push_back(to_index(entry, indexed));
  return index;
}

namespace {

Array field_of(const Array& array, nb::handle name) {
  if (array.dtype().kind() != DType::Kind::vector) return array.field(to_text(name));
  const nb::object fields = from_dtype(array.dtype()).attr("fields");
  const nb::object field = fields.attr("get")(name);
  if (field.is_none()) throw ValueError(array.dtype().name() + " has no lane named '" + to_text(name) + "'");
  const DType lane = array.dtype().element();
  return array(ellipsis, newaxis).view(lane)(ellipsis, to_integer(field[1]) / std::int64_t(lane.size()));
}

PyObject* get_item(PyObject* self, PyObject* key) noexcept {
  return guarded<PyObject*>(nullptr, [&] {
    const Array& array = array_in(self) ? *array_in(self) : nb::cast<const Array&>(nb::handle(self));
    if (PyUnicode_Check(key)) return wrap(field_of(array, key)).release().ptr();
    const std::vector<Index> index = to_indices(key, array);
    const bool is_view =
        std::ranges::none_of(index, [](const Index& entry) { return std::holds_alternative<Array>(entry); });
    const auto work = [&] { return array.at(index); };
    return wrap(is_view ? lazily({&array}, work) : released(work)).release().ptr();
  });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) noexcept {
  return guarded(-1, [&] {
    if (!value) throw ValueError("cannot delete an array's items");
    const Array& whole = nb::cast<const Array&>(nb::handle(self));
    const bool is_field = PyUnicode_Check(key);
    const Array target = is_field ? field_of(whole, key) : whole;
    const std::vector<Index> index = to_indices(is_field ? Py_Ellipsis : key, target);
    // A tuple is one item of a struct, and a list's integers are checked against the target's range.
    const nb::object typed =
        PyTuple_Check(value) || PyList_Check(value)
            ? nb::module_::import_("numpy").attr("array")(nb::handle(value), from_dtype(target.dtype()))
            : nb::borrow(value);
    const Argument argument = to_argument(typed, &target);
    released([&] { target.set_at(index, argument); });
    return 0;
  });
}

Py_ssize_t length(PyObject* self) noexcept {
  return guarded<Py_ssize_t>(-1, [&] {
    const Array& array = nb::cast<const Array&>(nb::handle(self));
    if (array.ndim() == 0) throw TypeError("len() of a 0-d array");
    return array.shape()[0];
  });
}

nb::object item(const Array& array) {
  return from_scalar(released(&array, [&] { return array.scalar(); }));
}

nb::object number(const Array& array) {
  if (array.size() != 1 || !array.dtype().is_number()) {
    throw TypeError("only an array of one number converts to a Python scalar, and this has shape " +
                    to_string(array.shape()) + " and dtype " + array.dtype().name());
  }
  return item(array);
}

template <PyObject* (*convert)(PyObject*)>
PyObject* to_number(PyObject* self) noexcept {
  return guarded<PyObject*>(nullptr, [&] { return convert(number(*nb::inst_ptr<Array>(self)).ptr()); });
}

int truth(PyObject* self) noexcept {
  return guarded(-1, [&] {
    const Array& array = *nb::inst_ptr<Array>(self);
    if (array.size() != 1) {
      throw ValueError("the truth value of an array of shape " + to_string(array.shape()) +
                       " is ambiguous: use any() or all()");
    }
    return PyObject_IsTrue(number(array).ptr());
  });
}

void check_bytes(const Array& array, const HostBytes& host) {
  if (host.size() != array.nbytes()) {
    throw ValueError("the array has " + std::to_string(array.nbytes()) + " bytes, and the host's has " +
                     std::to_string(host.size()));
  }
}

void check_like(const Array& array, nb::handle host) try {
  if (!nb::hasattr(host, "dtype") || !nb::hasattr(host, "shape")) refuse("out must be a NumPy array", host);
  if (to_dtype(host.attr("dtype")) != array.dtype() || !nb::cast<bool>(host.attr("dtype").attr("isnative")))
    throw TypeError("get: out must have dtype " + array.dtype().name());
  if (!(to_shape(host.attr("shape")) == array.shape()))
    throw ValueError("get: out must have shape " + to_string(array.shape()));
} catch (...) {
  blame(host);
}

void read_bytes(const Array& array, nb::handle host) {
  const HostBytes bytes(host, true);
  check_bytes(array, bytes);
  released(&array, [&] { array.copy_to_host(bytes.data()); });
}

void write_bytes(const Array& array, nb::handle host) {
  const HostBytes bytes(host);
  check_bytes(array, bytes);
  released([&] { array.copy_from_host(bytes.data()); });
}

nb::object get(const Array& array, nb::handle out) {
  if (!out.is_none()) check_like(array, out);
  nb::object host =
      out.is_none() ? numpy.empty(from_shape(array.shape()), from_dtype(array.dtype())) : nb::borrow(out);
  read_bytes(array, host);
  return host;
}

// Arrays, or one sequence of them.
std::vector<Array> arrays_in(const char* function, const nb::args& given) {
  const bool is_list = given.size() == 1 && (PyList_Check(given[0].ptr()) || PyTuple_Check(given[0].ptr()));
  std::vector<Array> arrays;
  for (const nb::handle entry : is_list ? nb::handle(given[0]) : nb::handle(given)) {
    if (!array_in(entry)) refuse(std::string(function) + " takes isokern arrays", entry);
    arrays.push_back(*array_in(entry));
  }
  return arrays;
}

void assign_all(const nb::args& pairs) {
  std::vector<Assignment> assignments;
  for (const nb::handle pair : pairs) {
    if (!PyTuple_Check(pair.ptr()) || nb::len(pair) != 2) refuse("assign takes (target, value) tuples", pair);
    const Array* target = array_in(PyTuple_GET_ITEM(pair.ptr(), 0));
    if (!target) refuse("assign: a target must be an isokern array", pair[0]);
    assignments.push_back({*target, to_argument(pair[1], target)});
  }
  released([&] { assign(assignments); });
}

// Remembers lazy arrays without keeping them alive, so that those still wanted can be started later.
class LazySet {
 public:
  void add(const Array& array) {
    if (!array.is_lazy()) return;
    if (handles_.size() == handles_.capacity()) {
      std::erase_if(handles_, [](const auto& known) { return !is_pending(Array(known.lock())); });
      handles_.reserve(std::max<std::size_t>(16, 2 * handles_.size()));
    }
    handles_.push_back(array.handle());
  }

  void start() {
    std::vector<Array> arrays;
    for (const auto& known : handles_) {
      if (Array array(known.lock()); is_pending(array)) arrays.push_back(std::move(array));
    }
    handles_.clear();
    if (!arrays.empty()) released([&] { eval(arrays); });
  }

 private:
  static bool is_pending(const Array& array) { return array.handle() && array.is_lazy(); }
  std::vector<std::weak_ptr<const detail::Handle>> handles_;
};

void bind_evaluation(nb::module_& module) {
  module.def(
      "eval",
      [](const nb::args& given) -> nb::object {
        const std::vector<Array> arrays = arrays_in("eval", given);
        released([&] { eval(arrays); });
        return given.size() == 1 ? nb::borrow(given[0]) : nb::borrow(given);
      },
      "Start the work for lazy arrays, in as few kernels as may be, and return them. It does not wait.");
  module.def(
      "explain", [](const nb::args& given) { return explain(arrays_in("explain", given)); },
      "The kernels that `eval` would run, as text.");
  module.def("assign", assign_all,
             "Make `(target, value)` assignments at once: every value is read before any target changes.");
  module.def(
      "may_share_memory", [](const Array& a, const Array& b) { return may_share_memory(a, b); }, "a"_a, "b"_a,
      "False only where it is certain that no item lies under both.");
  nb::class_<LazySet>(module, "_LazySet")
      .def(nb::init<>())
      .def("add", &LazySet::add)
      .def("start", &LazySet::start);
}

void bind_attributes(ArrayClass& type) {
  type.def_prop_ro(
          "dtype", [](const Array& a) { return from_dtype(a.dtype()); }, "A NumPy dtype.")
      .def_prop_ro("device", &Array::device, "Where the items are.")
      .def_prop_ro(
          "shape", [](const Array& a) { return from_shape(a.shape()); }, "The extents.")
      .def_prop_ro(
          "strides",
          [](const Array& a) {
            Shape strides = a.strides();
            for (std::int64_t& stride : strides) stride *= std::int64_t(a.dtype().size());
            return from_shape(strides);
          },
          "In bytes, as in NumPy.")
      .def_prop_ro("ndim", &Array::ndim, "The number of axes.")
      .def_prop_ro("size", &Array::size, "The number of items.")
      .def_prop_ro(
          "itemsize", [](const Array& a) { return a.dtype().size(); }, "The bytes of one item.")
      .def_prop_ro("nbytes", &Array::nbytes, "The bytes of all items.")
      .def_prop_ro("is_contiguous", &Array::is_contiguous, "Whether it is in C order, with no gaps.")
      .def_prop_ro("is_lazy", &Array::is_lazy, "Whether its value is yet to be computed.")
      .def_prop_ro("is_read_only", is_read_only, "Whether it is broadcast, or another library's constant.");
}

}  // namespace

ArrayClass bind_array(nb::module_& module) {
  static std::vector<PyType_Slot> slots = operator_slots();
  slots.insert(slots.end(), {{Py_mp_subscript, reinterpret_cast<void*>(get_item)},
                             {Py_mp_ass_subscript, reinterpret_cast<void*>(set_item)},
                             {Py_mp_length, reinterpret_cast<void*>(length)},
                             {Py_nb_bool, reinterpret_cast<void*>(truth)},
                             {Py_nb_float, reinterpret_cast<void*>(to_number<PyNumber_Float>)},
                             {Py_nb_int, reinterpret_cast<void*>(to_number<PyNumber_Long>)},
                             {0, nullptr}});
  ArrayClass type(
      module, "Array", nb::type_slots(slots.data()), nb::is_weak_referenceable(),
      "An n-dimensional array on one device. Expressions run, fused, when their value is needed.");
  array_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  bind_attributes(type);
  type.def("get", get, "out"_a = nb::none(), "The items as a NumPy array. Waits for them.")
      .def("item", item, "The only item, as a Python number. Waits for it.")
      .def("_read_bytes", read_bytes)
      .def("_write_bytes", write_bytes)
      .def(
          "fill",
          [](const Array& a, nb::handle value) {
            const Argument argument = to_argument(value, &a);
            released([&] { a.assign(argument); });
          },
          "value"_a, "`a[...] = value`")
      .def(
          "astype",
          [](const Array& a, nb::handle dtype, bool copy) {
            const DType to = to_dtype(dtype);
            return wrap(lazily({&a}, [&] { return !copy && to == a.dtype() ? a : a.astype(to); }));
          },
          "dtype"_a, nb::kw_only(), "copy"_a = true,
          "The items as another dtype. A real becomes an integer truncated and saturated, and NaN gives 0.")
      .def(
          "copy", [](const Array& a) { return computed([&] { return a.copy(); }); }, "New items, in C order.")
      .def(
          "to_device",
          [](const Array& a, nb::handle device, nb::handle stream) {
            if (!stream.is_none()) throw ValueError("to_device: stream must be None: a device has one queue");
            const Device to = to_device(device);
            return computed([&] { return a.to_device(to); });
          },
          "device"_a, nb::kw_only(), "stream"_a = nb::none(),
          "These items if they are there already, else a copy.");
  bind_evaluation(module);
  return type;
}

}  // namespace isokern::python
