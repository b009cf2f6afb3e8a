// Each reduction is both a function and a method.
#include "isokern/reductions.hpp"

#include "define.hpp"

// NumPy takes an integer for `keepdims` too.
struct Flag {
  bool is_set;
  operator bool() const { return is_set; }
};

template <>
struct nanobind::detail::type_caster<Flag> {
  NB_TYPE_CASTER(Flag, const_name("bool"))
  bool from_python(handle given, std::uint8_t, cleanup_list*) noexcept {
    const bool is_flag =
        PyLong_Check(given.ptr()) || isokern::python::dtype_of_type(Py_TYPE(given.ptr())) == isokern::bool_;
    value = {is_flag && PyObject_IsTrue(given.ptr())};
    return is_flag;
  }
};

namespace isokern::python {
namespace {

Axes to_axes(nb::handle axis) { return from_python<Axes>(axis, nullptr); }

// Unlike an elementwise result, this one does not broadcast.
nb::object deliver_reduced(Array result, nb::handle out) {
  const Array* target = array_in(out);
  if (target && target->shape() != result.shape() && target->size() != result.size()) {
    throw ValueError("out has shape " + to_string(target->shape()) + ", and the result has shape " +
                     to_string(result.shape()));
  }
  return deliver(std::move(result), out);
}

template <class Body, class... Extra>
void bind_both(nb::module_& module, ArrayClass& type, const char* name, const Body& body,
               const Extra&... extra) {
  module.def(name, body, "a"_a, extra...);
  type.def(name, body, extra...);
}

void define(nb::module_& module, ArrayClass& type, const char* name,
            Array (*function)(const Array&, const Axes&, bool, std::optional<DType>), const char* doc) {
  const auto body = [function](nb::handle a, nb::handle axis, nb::handle dtype, nb::handle out,
                               Flag keepdims) {
    const Array array = to_array(a);
    const Axes axes = to_axes(axis);
    const std::optional<DType> accumulator = to_optional_dtype(dtype);
    return deliver_reduced(lazily({&array}, [&] { return function(array, axes, keepdims, accumulator); }),
                           out);
  };
  bind_both(module, type, name, body, "axis"_a = nb::none(), "dtype"_a = nb::none(), "out"_a = nb::none(),
            "keepdims"_a = false, doc);
}

void define(nb::module_& module, ArrayClass& type, const char* name,
            Array (*function)(const Array&, const Axes&, bool), const char* doc) {
  const auto body = [function](nb::handle a, nb::handle axis, nb::handle out, Flag keepdims) {
    const Array array = to_array(a);
    const Axes axes = to_axes(axis);
    return deliver_reduced(lazily({&array}, [&] { return function(array, axes, keepdims); }), out);
  };
  bind_both(module, type, name, body, "axis"_a = nb::none(), "out"_a = nb::none(), "keepdims"_a = false, doc);
}

void define(nb::module_& module, ArrayClass& type, const char* name,
            Array (*function)(const Array&, const Axes&, bool, double), const char* doc) {
  const auto body = [function](nb::handle a, nb::handle axis, nb::handle dtype, nb::handle out, double ddof,
                               Flag keepdims, double correction) {
    if (ddof != 0 && correction != 0) throw ValueError("give ddof or correction, not both");
    const Array array = to_array(a);
    const Axes axes = to_axes(axis);
    std::optional<DType> working = to_optional_dtype(dtype);
    if (working && array.dtype().is_complex()) working = promote_types(*working, complex64);
    return deliver_reduced(lazily({&array},
                                  [&] {
                                    return function(working ? array.astype(*working) : array, axes, keepdims,
                                                    ddof + correction);
                                  }),
                           out);
  };
  bind_both(module, type, name, body, "axis"_a = nb::none(), "dtype"_a = nb::none(), "out"_a = nb::none(),
            "ddof"_a = 0.0, "keepdims"_a = false, "correction"_a = 0.0, doc);
}

}  // namespace

void bind_reductions(nb::module_& module, ArrayClass& array) {
  define(module, array, "sum", sum, "The sum over the axes, by the tree. Integers are summed in 64 bits.");
  define(module, array, "prod", prod, "The product over the axes, by the tree.");
  define(module, array, "mean", mean, "The mean over the axes.");
  define(module, array, "min", min, "The least item over the axes. NaN wins.");
  define(module, array, "max", max, "The greatest item over the axes. NaN wins.");
  define(module, array, "argmin", argmin, "The index of the first least item.");
  define(module, array, "argmax", argmax, "The index of the first greatest item.");
  define(module, array, "any", any, "Whether any item is not zero.");
  define(module, array, "all", all, "Whether no item is zero.");
  define(module, array, "count_nonzero", count_nonzero, "How many items are not zero.");
  define(module, array, "var", var, "The variance, in one pass and with no cancellation.");
  define(module, array, "std", stddev, "The standard deviation, in one pass and with no cancellation.");
  module.def(
      "norm",
      [](nb::handle a, double order, nb::handle axis, bool keepdims) {
        const Array values = to_array(a);
        const Axes axes = to_axes(axis);
        return computed([&] { return norm(values, axes, keepdims, order); });
      },
      "a"_a, "ord"_a = 2.0, "axis"_a = nb::none(), "keepdims"_a = false,
      "The vector norm of any order, infinities included, of the items along the axes.");
  module.def(
      "_statistics",
      [](const Array& a, nb::handle axis, bool keepdims, bool compensated) {
        const Axes axes = to_axes(axis);
        const Statistics all = released([&] { return statistics(a, axes, keepdims, compensated); });
        return nb::make_tuple(all.count, all.min, all.max, all.sum, all.mean, all.variance);
      },
      "a"_a, "axis"_a.none(), "keepdims"_a, "compensated"_a);
}

}  // namespace isokern::python
