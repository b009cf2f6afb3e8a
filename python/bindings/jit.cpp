// The object that `jit` returns. isokern/_jit.py finds what its function reads from outside.
#include "jit_values.hpp"

#include <structmember.h>

namespace isokern::python {
namespace {

struct JitState {
  KeyMaker keys;
  detail::Recordings recordings;
};

struct JitObject {
  PyObject head;
  PyObject *function, *attributes, *weak_references;
  JitState* state;
};

JitObject& jit_in(PyObject* self) { return *reinterpret_cast<JitObject*>(self); }

// In a frame, this stands for the next array.
nb::handle array_mark() { return reinterpret_cast<PyObject*>(array_type); }

// Equal for two trees exactly if they hold the same objects in the same way.
nb::object addresses_in(nb::handle tree) {
  return rebuilt(tree,
                 [](nb::handle leaf) { return nb::int_(reinterpret_cast<std::uintptr_t>(leaf.ptr())); });
}

class PythonFunction final : public detail::JitFunction {
 public:
  PythonFunction(const JitObject& jit, nb::handle positional, nb::handle named)
      : jit_(jit), positional_(positional), named_(named) {}

  detail::JitOutcome run(std::vector<Array> arrays) override {
    const nb::gil_scoped_acquire gil;
    std::size_t count = 0;
    // They stay alive, so that their addresses stay theirs. One that is given twice stays one.
    std::unordered_map<PyObject*, nb::object> leaves;
    const nb::object given =
        rebuilt(nb::make_tuple(positional_, named_.is_valid() ? nb::borrow(named_) : nb::dict()),
                [&](nb::handle leaf) {
                  nb::object own = leaf.type().is(array_mark()) ? wrap(arrays.at(count++)) : nb::borrow(leaf);
                  return leaves.try_emplace(leaf.ptr(), std::move(own)).first->second;
                });
    const nb::object before = addresses_in(given);
    const nb::object result =
        checked(PyObject_Call(jit_.function, nb::object(given[0]).ptr(), nb::object(given[1]).ptr()));
    if (!addresses_in(given).equal(before)) {
      throw ValueError(
          "jit: the function changed a list or a dict that it was given, and a replay could not: return a "
          "new one, or write to its arrays in place, as in `params[k] -= step`");
    }
    detail::JitOutcome outcome;
    nb::object frame = rebuilt(result, [&](nb::handle leaf) {
      detail::JitKey unused;
      if (try_to_add_value(leaf, unused)) return nb::borrow(leaf);
      if (!leaf.type().is(array_mark())) {
        throw TypeError(std::string("jit: the function returned a ") + nb::inst_name(leaf).c_str() +
                        ": return arrays, numbers, strings or None, in tuples, lists or dicts");
      }
      outcome.arrays.push_back(*nb::inst_ptr<Array>(leaf));
      return nb::borrow(array_mark());
    });
    outcome.frame.reset(frame.release().ptr(), [](PyObject* object) {
      const nb::gil_scoped_acquire own_gil;
      Py_DECREF(object);
    });
    return outcome;
  }

  bool has_changed_surroundings(const detail::JitCall& call) override {
    const nb::gil_scoped_acquire gil;
    detail::JitCall now;
    jit_.state->keys.describe(jit_.function, positional_, named_, now);
    return now.surroundings.view() != call.surroundings.view();
  }

  void collect_garbage() override {
    const nb::gil_scoped_acquire gil;
    nb::module_::import_("gc").attr("collect")();
  }

 private:
  const JitObject& jit_;
  nb::handle positional_, named_;
};

PyObject* call_jit(PyObject* self, PyObject* positional, PyObject* named) {
  const JitObject& jit = jit_in(self);
  if (detail::Recordings::is_recording()) return PyObject_Call(jit.function, positional, named);
  return guarded<PyObject*>(nullptr, [&] {
    detail::JitCall call;
    jit.state->keys.describe(jit.function, positional, named, call);
    PythonFunction function(jit, positional, named);
    detail::JitOutcome outcome = released(call.arrays.empty() ? nullptr : call.arrays.data(),
                                          [&] { return jit.state->recordings.run(call, function); });
    std::size_t count = 0;
    const auto fill = [&](nb::handle leaf) {
      return leaf.is(array_mark()) ? wrap(std::move(outcome.arrays[count++])) : nb::borrow(leaf);
    };
    return rebuilt(static_cast<const PyObject*>(outcome.frame.get()), fill).release().ptr();
  });
}

PyObject* as_method(PyObject* self, PyObject* instance, PyObject*) {
  return instance && instance != Py_None ? PyMethod_New(self, instance) : Py_NewRef(self);
}

int traverse_jit(PyObject* self, visitproc visit, void* arg) {
  const JitObject& jit = jit_in(self);
  for (PyObject* part : {jit.function, jit.attributes, reinterpret_cast<PyObject*>(Py_TYPE(self))})
    Py_VISIT(part);
  return 0;
}

void free_jit(PyObject* self) {
  const JitObject& jit = jit_in(self);
  PyTypeObject* const type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  if (jit.weak_references) PyObject_ClearWeakRefs(self);
  delete jit.state;
  for (PyObject* part : {jit.function, jit.attributes}) Py_XDECREF(part);
  type->tp_free(self);
  Py_DECREF(type);
}

}  // namespace

void bind_jit(nb::module_& module) {
  static PyMemberDef members[] = {
      {"__dictoffset__", T_PYSSIZET, offsetof(JitObject, attributes), READONLY},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(JitObject, weak_references), READONLY},
      {}};
  static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict}, {}};
  PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(call_jit)},
                         {Py_tp_descr_get, reinterpret_cast<void*>(as_method)},
                         {Py_tp_traverse, reinterpret_cast<void*>(traverse_jit)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(free_jit)},
                         {Py_tp_members, members},
                         {Py_tp_getset, properties},
                         {}};
  PyType_Spec spec{"isokern.Jit", sizeof(JitObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  auto* const type = reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
  module.def(
      "_make_jit",
      [type](nb::object function, nb::object reads) {
        nb::object self = checked(type->tp_alloc(type, 0));
        JitObject& jit = jit_in(self.ptr());
        jit.function = function.release().ptr();
        jit.state = new JitState{KeyMaker(std::move(reads))};
        return self;
      },
      "function"_a, "reads"_a);
}

}  // namespace isokern::python
