// Binds a C++ function whose parameters and result have one obvious meaning in Python.
#pragma once

#include <tuple>

#include "bindings.hpp"
#include "isokern/reductions.hpp"

namespace isokern::python {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// A value that converts to the parameter `T`. Host data goes to the device of `near`.
template <class T>
auto from_python(nb::handle given, const Array* near) {
  if constexpr (is_optional<T>) {
    return given.is_none() ? T() : T(from_python<typename T::value_type>(given, near));
  } else if constexpr (std::is_same_v<T, Array>) {
    return to_array(given, near);
  } else if constexpr (std::is_same_v<T, Argument>) {
    return to_argument(given, near);
  } else if constexpr (std::is_same_v<T, ListOf<Array>>) {
    return to_arrays(given);
  } else if constexpr (std::is_same_v<T, ListOf<Argument>>) {
    std::vector<Argument> arguments;
    for (const nb::handle item : to_list(given)) arguments.push_back(to_argument(item, near));
    return arguments;
  } else if constexpr (std::is_same_v<T, Shape>) {
    return to_shape(given);
  } else if constexpr (std::is_same_v<T, Axes>) {
    return given.is_none() ? Axes() : Axes(to_shape(given));
  } else if constexpr (std::is_same_v<T, DType>) {
    return to_dtype(given);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return to_text(given);
  } else if constexpr (std::is_same_v<T, bool>) {
    return converting(given, [&] { return bool(nb::bool_(given)); });
  } else if constexpr (std::is_same_v<T, double>) {
    return converting(given, [&] { return to_scalar(given).as<double>(); });
  } else {
    static_assert(std::is_same_v<T, std::int64_t>);
    return to_integer(given);
  }
}

inline bool to_python(bool value) { return value; }
/// None for no array.
inline nb::object to_python(Array array) { return array.handle() ? wrap(std::move(array)) : nb::none(); }
inline nb::tuple to_python(const std::vector<Array>& arrays) {
  nb::list list;
  for (const Array& array : arrays) list.append(to_python(array));
  return nb::tuple(list);
}

template <class>
using HandleFor = nb::handle;

/// `extra` names the parameters, and gives their defaults and the doc.
template <class Result, class... Parameters, class... Extra>
void define_function(nb::module_& module, const char* name, Result (*function)(Parameters...),
                     const Extra&... extra) {
  module.def(
      name,
      [function](HandleFor<Parameters>... given) {
        const Array* near = nullptr;
        ((near = near ? near : array_in(given)), ...);
        const std::tuple<decltype(from_python<std::decay_t<Parameters>>(given, near))...> values{
            from_python<std::decay_t<Parameters>>(given, near)...};
        const auto call = [&] { return std::apply(function, values); };
        if constexpr (std::is_void_v<Result>) {
          released(near, call);
        } else {
          return to_python(released(near, call));
        }
      },
      extra...);
}

}  // namespace isokern::python
