#include "isokern/views.hpp"

#include <algorithm>

#include "define.hpp"

namespace isokern::python {
namespace {

// `f(2, 3)` or `f((2, 3))`
Shape shape_in(const nb::args& given) {
  if (given.size() != 1) return to_shape(given);
  return given[0].is_none() ? Shape() : to_shape(given[0]);
}

Array transposed(const Array& a, const nb::args& given) {
  const Shape axes = shape_in(given);
  if (axes.empty() && a.ndim() && given.size() && !given[0].is_none())
    throw ValueError("transpose: axes () do not match shape " + to_string(a.shape()));
  return a.transpose(axes);
}

// The axes count in the result.
Array with_new_axes(Array a, Shape axes) {
  const auto rank = std::int64_t(a.ndim() + axes.size());
  for (std::int64_t& axis : axes) axis += axis < 0 && axis >= -rank ? rank : 0;
  std::sort(axes.begin(), axes.end());
  if (std::adjacent_find(axes.begin(), axes.end()) != axes.end())
    throw ValueError("expand_dims: an axis is repeated in " + to_string(axes));
  for (const std::int64_t axis : axes) a = expand_dims(a, axis);
  return a;
}

void bind_part(ArrayClass& type, const char* name, Array (Array::*part)() const, const char* doc) {
  type.def_prop_rw(
      name, [part](const Array& a) { return computed([&] { return (a.*part)(); }); },
      [part, name](const Array& a, nb::handle value) {
        if (part == &Array::imag && !a.dtype().is_complex())
          throw TypeError(std::string("cannot set ") + name + " of an array of " + a.dtype().name());
        const Argument argument = to_argument(value, &a);
        released([&] { (a.*part)().assign(argument); });
      },
      doc);
}

void bind_methods(ArrayClass& type) {
  type.def(
          "reshape",
          [](const Array& a, const nb::args& given) {
            const Shape shape = shape_in(given);
            return computed([&] { return a.reshape(shape); });
          },
          "A view where strides allow, else a copy. One extent may be -1.")
      .def(
          "ravel", [](const Array& a) { return computed([&] { return a.ravel(); }); }, "`reshape(-1)`")
      .def(
          "transpose", [](const Array& a, const nb::args& axes) { return wrap(transposed(a, axes)); },
          "A view with the axes in this order, by default reversed.")
      .def_prop_ro(
          "T", [](const Array& a) { return wrap(a.transpose()); }, "A view with the axes reversed.")
      .def_prop_ro(
          "mT", [](const Array& a) { return wrap(swapaxes(a, -1, -2)); },
          "A view with the last two axes swapped.")
      .def(
          "view",
          [](const Array& a, nb::handle dtype) {
            const DType to = to_optional_dtype(dtype).value_or(a.dtype());
            return computed([&] { return a.view(to); });
          },
          "dtype"_a = nb::none(), "The same bytes as another dtype.");
  bind_part(type, "real", &Array::real, "A view of the real parts.");
  bind_part(type, "imag", &Array::imag, "A view of the imaginary parts.");
}

void bind_joining(nb::module_& module, const char* name, Array (*function)(ListOf<Array>, std::int64_t),
                  const char* doc) {
  module.def(
      name,
      [function](nb::handle sequence, nb::handle axis) {
        std::vector<Array> arrays = to_arrays(sequence);
        const std::optional<std::int64_t> along =
            function == stack ? to_integer(axis) : to_optional_integer(axis);
        return computed([&] {
          for (Array& array : arrays) array = along ? array : array.ravel();
          return function(arrays, along.value_or(0));
        });
      },
      "arrays"_a, "axis"_a.none() = 0, doc);
}

}  // namespace

void bind_views(nb::module_& module, ArrayClass& array) {
  bind_methods(array);
  define_function(module, "broadcast_to", broadcast_to, "a"_a, "shape"_a,
                  "A read-only view that repeats items.");
  define_function(module, "expand_dims", with_new_axes, "a"_a, "axis"_a = 0,
                  "A view with new axes of extent 1.");
  define_function(module, "squeeze", squeeze, "a"_a, "axis"_a = nb::none(),
                  "A view without axes of extent 1.");
  define_function(module, "flip", flip, "a"_a, "axis"_a = nb::none(),
                  "A view with the axes, or all, reversed.");
  bind_joining(module, "concatenate", concatenate, "Join arrays along an axis that they have.");
  bind_joining(module, "stack", stack, "Join arrays of one shape along a new axis.");
  module.def(
      "swapaxes",
      [](nb::handle a, std::int64_t first, std::int64_t second) {
        return wrap(swapaxes(to_array(a), first, second));
      },
      "a"_a, "axis1"_a, "axis2"_a, "A view with two axes swapped.");
  define_function(module, "_as_strided", as_strided, "a"_a, "shape"_a, "strides"_a, "offset"_a);
  module.def("_underlying_memory", [](const Array& a) {
    const auto [bytes, offset] = underlying_memory(a);
    return nb::make_tuple(bytes, offset);
  });
  define_function(module, "_roll", roll, "a"_a, "shift"_a, "axis"_a);
  define_function(module, "_take_along_axis", take_along_axis, "a"_a, "indices"_a, "axis"_a);
  define_function(module, "_put", put, "a"_a, "indices"_a, "values"_a);
}

}  // namespace isokern::python
