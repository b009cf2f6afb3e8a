#include "jit_values.hpp"

namespace isokern::python {
bool is_sequence(nb::handle object) {
  PyObject* const own = object.ptr();
  return PyTuple_CheckExact(own) || PyList_CheckExact(own) ||
         (PyTuple_Check(own) && nb::hasattr(object.type(), "_make"));
}

std::span<PyObject*> items_in(nb::handle sequence) {
  return {PySequence_Fast_ITEMS(sequence.ptr()), std::size_t(PySequence_Fast_GET_SIZE(sequence.ptr()))};
}

void check_nesting(int depth) {
  if (depth > 64) throw ValueError("jit: a container holds itself, or is nested more than 64 deep");
}

bool try_to_add_value(nb::handle object, detail::JitKey& key) {
  PyObject* const own = object.ptr();
  const auto add = [&](const auto& value) {
    key.add_bytes(Py_TYPE(own));
    key.add_bytes(value);
    return true;
  };
  const auto add_text = [&](std::string_view text) {
    key.add_bytes(Py_TYPE(own));
    key.add(text);
    return true;
  };
  if (PyFloat_CheckExact(own)) return add(PyFloat_AS_DOUBLE(own));
  if (own == Py_None || own == Py_Ellipsis || PyBool_Check(own)) return add(own);
  if (PyLong_CheckExact(own)) {
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(own, &overflow);
    add(overflow);
    return overflow ? add_text(nb::str(checked(PyNumber_ToBase(own, 16))).c_str()) : add(number);
  }
  if (PyComplex_CheckExact(own)) return add(PyComplex_AsCComplex(own));
  if (PyUnicode_CheckExact(own)) {
    add(int(PyUnicode_KIND(own)));
    return add_text({static_cast<const char*>(PyUnicode_DATA(own)),
                     std::size_t(PyUnicode_GET_LENGTH(own)) * PyUnicode_KIND(own)});
  }
  if (PyBytes_CheckExact(own)) return add_text({PyBytes_AS_STRING(own), std::size_t(PyBytes_GET_SIZE(own))});
  if (PySlice_Check(own) || PyRange_Check(own)) {
    return try_to_add_value(object.attr("start"), key) && try_to_add_value(object.attr("stop"), key) &&
           try_to_add_value(object.attr("step"), key) && add(0);
  }
  if (PyObject_TypeCheck(own, reinterpret_cast<PyTypeObject*>(numpy.generic.ptr()))) {
    const HostBytes bytes(object);
    return add_text({static_cast<const char*>(bytes.data()), bytes.size()});
  }
  static const nb::handle device_type = nb::type<Device>();
  return object.type().is(device_type) && add(*nb::inst_ptr<Device>(object));
}

nb::object rebuilt(nb::handle tree, const std::function<nb::object(nb::handle)>& change, int depth) {
  check_nesting(depth);
  if (PyDict_CheckExact(tree.ptr())) {
    nb::dict copy;
    for (const auto& [name, item] : nb::borrow<nb::dict>(tree)) copy[name] = rebuilt(item, change, depth + 1);
    return copy;
  }
  if (!is_sequence(tree)) return change(tree);
  nb::list items;
  for (PyObject* item : items_in(tree)) items.append(rebuilt(item, change, depth + 1));
  if (PyList_CheckExact(tree.ptr())) return items;
  return PyTuple_CheckExact(tree.ptr()) ? nb::tuple(items) : tree.type().attr("_make")(items);
}

}  // namespace isokern::python
