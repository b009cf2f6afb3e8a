// Functions of each item, and the operators. Those are type slots, which Python calls with no dispatch.
#include "isokern/elementwise.hpp"

#include <cmath>

#include "bindings.hpp"
#include "isokern/creation.hpp"
#include "isokern/reductions.hpp"
#include "isokern/selection.hpp"

namespace isokern::python {
namespace {

using Unary = Array (*)(const Argument&);
using Binary = Array (*)(const Argument&, const Argument&);
using Ternary = Array (*)(const Argument&, const Argument&, const Argument&);
using Twofold = std::pair<Array, Array> (*)(const Argument&);

Array matrix_product(const Argument& x, const Argument& y) {
  if (!x.array() || !y.array()) throw ValueError("matmul: a scalar has no axis to multiply along");
  return matmul(*x.array(), *y.array());
}

Array call(Binary function, nb::handle x, nb::handle y) {
  const Argument left = to_argument(x, array_in(y)), right = to_argument(y, array_in(x));
  const auto work = [&] { return function(left, right); };
  return function == matrix_product ? released(left.array(), work)
                                    : lazily({left.array(), right.array()}, work);
}

// Other types get their turn through NotImplemented.
bool is_operand(PyObject* object) {
  const auto is_a = [&](nb::handle type) {
    return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(type.ptr()));
  };
  return array_in(object) || PyLong_Check(object) || PyFloat_Check(object) || is_a(numpy.generic) ||
         PyComplex_Check(object) || is_a(numpy.ndarray) || PyList_Check(object) || PyTuple_Check(object) ||
         PyRange_Check(object);
}

PyObject* operate(Binary function, PyObject* x, PyObject* y, PyObject* out) noexcept {
  if (!is_operand(x) || !is_operand(y)) Py_RETURN_NOTIMPLEMENTED;
  return guarded<PyObject*>(nullptr, [&] { return deliver(call(function, x, y), out).release().ptr(); });
}

template <Binary function>
PyObject* binary(PyObject* x, PyObject* y) noexcept {
  return operate(function, x, y, Py_None);
}

template <Binary function>
PyObject* in_place(PyObject* x, PyObject* y) noexcept {
  return operate(function, x, y, x);
}

template <binaryfunc slot>
PyObject* without_modulus(PyObject* x, PyObject* y, PyObject* modulus) noexcept {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return slot(x, y);
}

template <Unary function>
PyObject* unary(PyObject* x) noexcept {
  return guarded<PyObject*>(nullptr, [&] {
    const Argument argument = *array_in(x);
    return wrap(lazily({argument.array()}, [&] { return function(argument); })).release().ptr();
  });
}

PyObject* compare(PyObject* x, PyObject* y, int relation) noexcept {
  static_assert(Py_LT == 0 && Py_LE == 1 && Py_EQ == 2 && Py_NE == 3 && Py_GT == 4 && Py_GE == 5);
  constexpr Binary relations[] = {less, less_equal, equal, not_equal, greater, greater_equal};
  if ((y == Py_None || PyUnicode_Check(y)) && (relation == Py_EQ || relation == Py_NE)) {
    return guarded<PyObject*>(nullptr, [&] {
      const Array& array = *array_in(x);
      return computed([&] { return full(array.shape(), relation == Py_NE, bool_, array.device()); })
          .release()
          .ptr();
    });
  }
  // An integer beyond 64 bits lies beyond every item, as an infinity does.
  int beyond = 0;
  if (PyLong_Check(y) && array_in(x)->dtype().is_integer()) PyLong_AsLongLongAndOverflow(y, &beyond);
  if (beyond < 0 || (beyond > 0 && nb::handle(y) > nb::int_(UINT64_MAX)))
    return operate(relations[relation], x, nb::float_(beyond * HUGE_VAL).ptr(), Py_None);
  return operate(relations[relation], x, y, Py_None);
}

PyObject* quotient_and_remainder(PyObject* x, PyObject* y) noexcept {
  if (!is_operand(x) || !is_operand(y)) Py_RETURN_NOTIMPLEMENTED;
  return guarded<PyObject*>(nullptr, [&] {
    return wrap({call(floor_divide, x, y), call(remainder, x, y)}).release().ptr();
  });
}

std::string doc_of(const char* name) {
  return std::string("`") + name +
         "` of each item, with NumPy's broadcasting and promotion. It is lazy, and fuses.";
}

void define(nb::module_& module, const char* name, Unary function) {
  module.def(
      name,
      [function](nb::handle x, nb::handle out) {
        const Argument argument = to_argument(x);
        return deliver(lazily({argument.array()}, [&] { return function(argument); }), out);
      },
      "x"_a, "out"_a = nb::none(), doc_of(name).c_str());
}

void define(nb::module_& module, const char* name, Binary function) {
  module.def(
      name,
      [function](nb::handle x, nb::handle y, nb::handle out) { return deliver(call(function, x, y), out); },
      "x"_a, "y"_a, "out"_a = nb::none(), doc_of(name).c_str());
}

void define(nb::module_& module, const char* name, Ternary function, const char* signature, const char* doc) {
  module.def(
      name,
      [function](nb::handle x, nb::handle y, nb::handle z) {
        const Array* near = array_in(x) ? array_in(x) : array_in(y) ? array_in(y) : array_in(z);
        const Argument a = to_argument(x, near), b = to_argument(y, near), c = to_argument(z, near);
        return wrap(lazily({a.array(), b.array(), c.array()}, [&] { return function(a, b, c); }));
      },
      nb::sig(signature), doc);
}

void define(nb::module_& module, const char* name, Twofold function, const char* doc) {
  module.def(
      name,
      [function](nb::handle x) {
        const Argument argument = to_argument(x);
        const auto [first, second] = released([&] { return function(argument); });
        return wrap({first, second});
      },
      "x"_a, doc);
}

}  // namespace

std::vector<PyType_Slot> operator_slots() {
  const auto slot = [](int id, auto* function) { return PyType_Slot{id, reinterpret_cast<void*>(function)}; };
#define ISOKERN_SLOTS(python, function) \
  slot(Py_nb_##python, &binary<function>), slot(Py_nb_inplace_##python, &in_place<function>)
  return {ISOKERN_SLOTS(add, add),
          ISOKERN_SLOTS(subtract, subtract),
          ISOKERN_SLOTS(multiply, multiply),
          ISOKERN_SLOTS(true_divide, divide),
          ISOKERN_SLOTS(floor_divide, floor_divide),
          ISOKERN_SLOTS(remainder, remainder),
          ISOKERN_SLOTS(and, bitwise_and),
          ISOKERN_SLOTS(or, bitwise_or),
          ISOKERN_SLOTS(xor, bitwise_xor),
          ISOKERN_SLOTS(lshift, bitwise_left_shift),
          ISOKERN_SLOTS(rshift, bitwise_right_shift),
          ISOKERN_SLOTS(matrix_multiply, matrix_product),
          slot(Py_nb_power, &without_modulus<binary<pow>>),
          slot(Py_nb_inplace_power, &without_modulus<in_place<pow>>),
          slot(Py_nb_divmod, &quotient_and_remainder),
          slot(Py_nb_negative, &unary<negative>),
          slot(Py_nb_positive, &unary<positive>),
          slot(Py_nb_absolute, &unary<abs>),
          slot(Py_nb_invert, &unary<bitwise_invert>),
          slot(Py_tp_richcompare, &compare)};
#undef ISOKERN_SLOTS
}

void bind_elementwise(nb::module_& module) {
#define ISOKERN_BIND(name) define(module, #name, &isokern::name);
  ISOKERN_UNARY_FUNCTIONS(ISOKERN_BIND)
  ISOKERN_BINARY_FUNCTIONS(ISOKERN_BIND)
#undef ISOKERN_BIND
  define(module, "where", where, "def where(condition: object, x: object, y: object, /) -> object",
         "`where(condition, x, y)`: x where the condition holds, else y.");
  module.def(
      "where",
      [](nb::handle condition) {
        const Array mask = to_array(condition);
        return wrap(released([&] { return nonzero(mask); }));
      },
      nb::sig("def where(condition: object, /) -> tuple"), "`where(condition)`: `nonzero(condition)`.");
  define(module, "_clip", clip, "def _clip(x: object, low: object, high: object, /) -> object",
         "`minimum(maximum(x, low), high)`");
  module.def("_deliver", deliver, "result"_a, "out"_a.none());
  define(module, "fma", fma, "def fma(x: object, y: object, z: object, /) -> object",
         "`fma(x, y, z)`: `x * y + z`, rounded once.");
  define(module, "frexp", frexp, "The fraction in [0.5, 1) and the int32 exponent.");
  define(module, "modf", modf, "The fractional and the whole part.");
}

}  // namespace isokern::python
