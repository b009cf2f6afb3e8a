#include "jit_values.hpp"

namespace isokern::python {
namespace {

constexpr int deepest_nesting = 64, deepest_surrounding = 3;
constexpr std::size_t most_known_objects = 1024;
constexpr Py_ssize_t most_watched_bytes = 4096;

bool is_sequence(nb::handle object) {
  PyObject* const own = object.ptr();
  return PyTuple_CheckExact(own) || PyList_CheckExact(own) ||
         (PyTuple_Check(own) && nb::hasattr(object.type(), "_make"));
}

std::span<PyObject*> items_in(nb::handle sequence) {
  return {PySequence_Fast_ITEMS(sequence.ptr()), std::size_t(PySequence_Fast_GET_SIZE(sequence.ptr()))};
}

void check_nesting(int depth) {
  if (depth > deepest_nesting)
    throw ValueError("jit: a container holds itself, or is nested more than 64 deep");
}

bool allows_weak_references(nb::handle object) { return Py_TYPE(object.ptr())->tp_weaklistoffset != 0; }

}  // namespace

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

// An address may pass to another object. A number never does.
void KeyMaker::add_identity(nb::handle object, detail::JitKey& key) {
  const bool is_weak = allows_weak_references(object);
  auto found = known_.find(object.ptr());
  if (found == known_.end() || (is_weak && !found->second.reference().is(object)) ||
      (!is_weak && !found->second.reference.is(object))) {
    Known known{is_weak ? checked(PyWeakref_NewRef(object.ptr(), nullptr)) : nb::borrow(object), ++numbers_};
    if (known_.size() >= most_known_objects) std::exchange(known_, {});
    found = known_.insert_or_assign(object.ptr(), std::move(known)).first;
  }
  key.add_bytes(Py_TYPE(object.ptr()));
  key.add_bytes(found->second.number);
}

void KeyMaker::add_attributes(nb::handle object, detail::JitKey& key, int depth) {
  PyObject* const own = object.ptr();
  if (depth >= deepest_surrounding || Py_TYPE(own)->tp_dictoffset == 0 || PyModule_Check(own) ||
      PyType_Check(own) || PyFunction_Check(own))
    return;
  const nb::object all = checked(PyObject_GenericGetDict(own, nullptr));
  for (PyObject* name : items_in(attributes_))
    add_surrounding(PyDict_GetItem(all.ptr(), name), key, depth + 1);
}

void KeyMaker::add_items(nb::handle container, detail::JitKey& key, int depth) {
  PyObject* const own = container.ptr();
  for (PyObject* subscript : items_in(subscripts_)) {
    PyObject* item = PyDict_Check(own) ? PyDict_GetItem(own, subscript) : nullptr;
    if (PyList_Check(own) && PyLong_Check(subscript)) {
      const Py_ssize_t at = PyNumber_AsSsize_t(subscript, nullptr), size = PyList_GET_SIZE(own);
      if (at >= -size && at < size) item = PyList_GET_ITEM(own, at < 0 ? at + size : at);
    }
    add_surrounding(item, key, depth + 1);
  }
}

void KeyMaker::add_surrounding(nb::handle object, detail::JitKey& key, int depth) {
  if (!object.is_valid()) return key.add_bytes(object.ptr());
  if (const Array* array = array_in(object)) return key.add_bytes(array->handle().get());
  if (try_to_add_value(object, key)) return;
  if (PyTuple_Check(object.ptr()) && depth < deepest_surrounding) {
    key.add_bytes(items_in(object).size());
    for (PyObject* item : items_in(object)) add_surrounding(item, key, depth + 1);
    return;
  }
  allows_weak_references(object) ? add_identity(object, key) : key.add_bytes(object.ptr());
  add_attributes(object, key, depth);
  if ((PyDict_Check(object.ptr()) || PyList_Check(object.ptr())) && depth < deepest_surrounding)
    add_items(object, key, depth);
  if (object.type().is(numpy.ndarray) && nb::cast<Py_ssize_t>(object.attr("nbytes")) <= most_watched_bytes)
    try_to_add_value(object.attr("tobytes")(), key);
}

void KeyMaker::add_argument(nb::handle object, detail::JitCall& call, int depth) {
  check_nesting(depth);
  PyObject* const own = object.ptr();
  if (Py_TYPE(own) == array_type) {
    call.key.add_bytes(array_type);
    call.arrays.push_back(*nb::inst_ptr<Array>(object));
  } else if (is_sequence(object)) {
    call.key.add_bytes(std::pair(Py_TYPE(own), items_in(object).size()));
    for (PyObject* item : items_in(object)) add_argument(item, call, depth + 1);
  } else if (PyDict_CheckExact(own)) {
    call.key.add_bytes(std::pair(Py_TYPE(own), PyDict_GET_SIZE(own)));
    for (const auto& [name, item] : nb::borrow<nb::dict>(object)) {
      add_surrounding(name, call.key);
      add_argument(item, call, depth + 1);
    }
  } else if (const Array* field = array_in(object)) {
    call.key.add_bytes(std::pair(Py_TYPE(own), field->handle().get()));  // It counts as captured.
  } else if (PyMethod_Check(own)) {
    add_identity(PyMethod_GET_FUNCTION(own), call.key);
    add_surrounding(PyMethod_GET_SELF(own), call.surroundings);
  } else if (!try_to_add_value(object, call.key)) {
    // Their content may change while they stay the same object.
    if (PyObject_CheckBuffer(own))
      throw TypeError(std::string("jit: an argument is a ") + nb::inst_name(object).c_str() +
                      ": convert it with isokern.asarray first");
    if (PyDict_Check(own) || PyList_Check(own) || PyTuple_Check(own) || PySet_Check(own))
      throw TypeError(std::string("jit: an argument is a ") + nb::inst_name(object).c_str() +
                      ": pass a plain tuple, list or dict, or a named tuple");
    add_identity(object, call.key);
    add_attributes(object, call.surroundings, 0);
  }
}

}  // namespace isokern::python
