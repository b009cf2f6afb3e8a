// What selects a recording: the arguments, and the host's state that the function can read.
#include "jit_values.hpp"

namespace isokern::python {
namespace {

constexpr int deepest_surrounding = 12;
constexpr std::size_t most_known_objects = 1024, most_walked_objects = 512, most_compared_arrays = 32;
constexpr Py_ssize_t most_watched_bytes = 4096, most_watched_items = 1024;

bool allows_weak_references(nb::handle object) { return Py_TYPE(object.ptr())->tp_weaklistoffset != 0; }

}  // namespace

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

nb::handle KeyMaker::reads_of(PyObject* thing, PyObject* cached_as, Walk& walk) {
  auto found = known_reads_.find(cached_as);
  if (found == known_reads_.end()) {
    const nb::object reads = reads_(nb::handle(thing));
    found = known_reads_.try_emplace(cached_as, nb::borrow(cached_as), reads).first;
    for (PyObject* name :
         PyTuple_Check(reads.ptr()) ? items_in(PyTuple_GET_ITEM(reads.ptr(), 2)) : std::span<PyObject*>()) {
      if (std::ranges::find(attributes_, name, &nb::object::ptr) == attributes_.end())
        attributes_.push_back(nb::borrow(name));
    }
  }
  const nb::handle reads = found->second.second;
  if (reads.is(Py_True)) walk.key.add_bytes(++numbers_);  // No two calls are alike.
  return PyTuple_Check(reads.ptr()) ? reads : nb::handle();
}

void KeyMaker::add_function(PyObject* function, Walk& walk, int depth) {
  walk.key.add_bytes(PyFunction_GET_CODE(function));
  const nb::handle reads = reads_of(function, PyFunction_GET_CODE(function), walk);
  if (!reads) return;
  for (PyObject* name : items_in(PyTuple_GET_ITEM(reads.ptr(), 0)))
    add_surrounding(PyDict_GetItem(PyFunction_GET_GLOBALS(function), name), walk, depth);
  for (PyObject* number : items_in(PyTuple_GET_ITEM(reads.ptr(), 1)))
    add_surrounding(PyCell_GET(PyTuple_GetItem(PyFunction_GET_CLOSURE(function), PyLong_AsSsize_t(number))),
                    walk, depth);
  for (PyObject* defaults : {PyFunction_GET_DEFAULTS(function), PyFunction_GET_KW_DEFAULTS(function)})
    add_surrounding(defaults, walk, depth);
}

// It runs none of the user's code: a property counts as its function.
void KeyMaker::add_attributes(PyObject* object, Walk& walk, int depth) {
  const bool is_type = PyType_Check(object), is_module = PyModule_Check(object);
  PyObject* const kind = is_type || is_module ? object : reinterpret_cast<PyObject*>(Py_TYPE(object));
  const bool is_users = reads_of(kind, kind, walk).is_valid();
  if (!is_users && kind == object) return;
  const nb::object own = is_module ? nb::borrow(PyModule_GetDict(object))
                         : !is_type && Py_TYPE(object)->tp_dictoffset != 0
                             ? checked(PyObject_GenericGetDict(object, nullptr))
                             : nb::object();
  for (std::size_t k = 0; k < attributes_.size() && (own || is_users); ++k) {  // The list may grow.
    PyObject* const name = attributes_[k].ptr();
    nb::object value = nb::borrow(own ? PyDict_GetItem(own.ptr(), name) : nullptr);
    if (!value && is_users && !is_module) {
      value = nb::borrow(_PyType_Lookup(reinterpret_cast<PyTypeObject*>(kind), name));
      const PyTypeObject* const type = value ? Py_TYPE(value.ptr()) : nullptr;
      if (type == &PyMemberDescr_Type) value = nb::getattr(object, name, nb::none());
      if (type == &PyProperty_Type) value = value.attr("fget");
      if (type == &PyStaticMethod_Type || type == &PyClassMethod_Type) value = value.attr("__func__");
    }
    if (!value) continue;
    walk.key.add_bytes(name);
    add_surrounding(value.ptr(), walk, depth);
  }
}

void KeyMaker::add_items(PyObject* container, Walk& walk, int depth) {
  const bool is_dict = PyDict_Check(container);
  const Py_ssize_t size = is_dict ? PyDict_GET_SIZE(container) : PySequence_Fast_GET_SIZE(container);
  walk.key.add_bytes(size);
  if (size > most_watched_items) return walk.key.add_bytes(container);
  const nb::object items = checked(is_dict ? PyDict_Values(container) : PySequence_Tuple(container));
  for (PyObject* item : items_in(items)) add_surrounding(item, walk, depth);
  if (!is_dict) return;
  const nb::object names = checked(PyDict_Keys(container));
  for (PyObject* name : items_in(names)) add_surrounding(name, walk, depth);
}

void KeyMaker::add_surrounding(PyObject* object, Walk& walk, int depth) {
  detail::JitKey& key = walk.key;
  if (!object) return key.add_bytes(object);
  if (const Array* array = array_in(object)) return key.add_bytes(array->handle().get());
  if (try_to_add_value(object, key)) return;
  const auto seen = std::ranges::find(walk.seen, object) - walk.seen.begin();
  if (seen < std::ssize(walk.seen)) return key.add_bytes(seen);
  if (++depth > deepest_surrounding || walk.seen.size() == most_walked_objects) return key.add_bytes(object);
  if (PyTuple_Check(object)) return add_items(object, walk, depth);
  walk.seen.push_back(object);
  if (PyFunction_Check(object)) return add_function(object, walk, depth);
  if (PyDict_Check(object) || PyList_Check(object)) return add_items(object, walk, depth);
  if (PyMethod_Check(object)) {
    add_surrounding(PyMethod_GET_FUNCTION(object), walk, depth);
    return add_surrounding(PyMethod_GET_SELF(object), walk, depth);
  }
  allows_weak_references(object) ? add_identity(object, key) : key.add_bytes(object);
  add_attributes(object, walk, depth);
  const nb::handle host = object;
  if (host.type().is(numpy.ndarray) && nb::cast<Py_ssize_t>(host.attr("nbytes")) <= most_watched_bytes)
    try_to_add_value(host.attr("tobytes")(), key);
}

void KeyMaker::add_argument(nb::handle object, detail::JitCall& call, Walk& walk, int depth) {
  check_nesting(depth);
  PyObject* const own = object.ptr();
  if (Py_TYPE(own) == array_type) {
    const Array& array = *nb::inst_ptr<Array>(object);
    const auto few = std::span(call.arrays).first(std::min(call.arrays.size(), most_compared_arrays));
    const auto same = std::ranges::find(few, array.handle(), &Array::handle);  // for `a is b`
    call.key.add_bytes(std::pair(array_type, same - few.begin()));
    call.arrays.push_back(array);
  } else if (is_sequence(object)) {
    call.key.add_bytes(std::pair(Py_TYPE(own), items_in(object).size()));
    for (PyObject* item : items_in(object)) add_argument(item, call, walk, depth + 1);
  } else if (PyDict_CheckExact(own)) {
    call.key.add_bytes(std::pair(Py_TYPE(own), PyDict_GET_SIZE(own)));
    for (const auto& [name, item] : nb::borrow<nb::dict>(object)) {
      Walk of_name{call.key};
      add_surrounding(name.ptr(), of_name);
      add_argument(item, call, walk, depth + 1);
    }
  } else if (const Array* field = array_in(object)) {
    call.key.add_bytes(std::pair(Py_TYPE(own), field->handle().get()));  // It counts as captured.
  } else if (PyMethod_Check(own)) {
    add_identity(PyMethod_GET_FUNCTION(own), call.key);
    add_surrounding(own, walk);
  } else if (!try_to_add_value(object, call.key)) {
    // Their content may change while they stay the same object.
    if (PyObject_CheckBuffer(own))
      throw TypeError(std::string("jit: an argument is a ") + nb::inst_name(object).c_str() +
                      ": convert it with isokern.asarray first");
    if (PyDict_Check(own) || PyList_Check(own) || PyTuple_Check(own) || PySet_Check(own))
      throw TypeError(std::string("jit: an argument is a ") + nb::inst_name(object).c_str() +
                      ": pass a plain tuple, list or dict, or a named tuple");
    add_identity(object, call.key);
    add_surrounding(own, walk);
  }
}

// A function that is met for the first time may name attributes of objects that came before it.
void KeyMaker::describe(nb::handle function, nb::handle positional, nb::handle named, detail::JitCall& call) {
  for (std::size_t known = 0; std::exchange(known, attributes_.size()) != attributes_.size();) {
    call = {};
    call.arrays.reserve(8);
    Walk walk{call.surroundings};
    add_surrounding(function.ptr(), walk);
    add_argument(positional, call, walk);
    if (named.is_valid()) add_argument(named, call, walk);
  }
}

}  // namespace isokern::python
