// What the files of the grid's bindings share.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "isokern/grid.hpp"

namespace isokern::python {

using Released = nb::call_guard<nb::gil_scoped_release>;

void bind_grid_fields(nb::module_& module);
void bind_grid_files(nb::module_& module);
void bind_grid_spectral(nb::module_& module);
void bind_grid_stepping(nb::module_& module);

/// The entries for the axes that the grid has.
template <class Three>
nb::tuple on_axes(const grid::Grid& grid, const Three& three) {
  nb::list entries;
  for (int axis = 0; axis < grid.ndim(); ++axis) entries.append(three[axis]);
  return nb::tuple(entries);
}
/// One integer for all axes, or one for each. None is 0.
grid::Triple to_triple(nb::handle object, int ndim, const std::string& what);
/// One Edge for all faces, or for each axis an Edge or a pair.
std::array<grid::Edges, 3> to_edges(nb::handle object, int ndim);
nb::object from_host_array(const HostArray& items);
/// A tuple that can be scaled.
nb::object from_gradient(const std::array<Array, 3>& slopes);

/// A Python function that the core may keep, copy and drop without the GIL.
inline std::shared_ptr<nb::object> kept_function(nb::handle function) {
  return {new nb::object(nb::borrow(function)), [](nb::object* held) {
            const nb::gil_scoped_acquire acquire;
            delete held;
          }};
}

grid::Reduce to_reduce(const std::string& name);
std::vector<grid::Reduction> to_reductions(const nb::kwargs& given, Device device);

inline DType to_field_dtype(nb::handle dtype) { return to_optional_dtype(dtype).value_or(float64); }

/// An Array as it is. Anything else goes through `asarray`, to the device.
inline Array to_array_on(nb::handle object, Device device) try {
  if (const Array* array = array_in(object)) return *array;
  return nb::cast<Array>(nb::module_::import_("isokern").attr("asarray")(object, "device"_a = device));
} catch (...) {
  blame(object);
}

inline std::optional<Array> to_optional_array_on(nb::handle object, Device device) {
  return object.is_none() ? std::nullopt : std::optional(to_array_on(object, device));
}

/// `reduce`, `sum` and the others, for a Grid or a Spectral.
template <class Owner>
void bind_whole_reductions(nb::class_<Owner>& type, Device (*device_of)(const Owner&), const char* about) {
  type.def(
      "reduce",
      [device_of](const Owner& self, const nb::kwargs& given) {
        const auto reductions = to_reductions(given, device_of(self));
        const auto results = released([&] { return self.reduce(reductions); });
        nb::dict named;
        for (const grid::Reduction& reduction : reductions)
          named[reduction.name.c_str()] = wrap(results.at(reduction.name));
        return named;
      },
      "Named reductions in one pass, as in `reduce(mass=('sum', rho))`. Collective.");
  for (const char* name : {"sum", "mean", "prod", "min", "max"}) {
    type.def(
        name,
        [device_of, kind = to_reduce(name)](const Owner& self, nb::handle values, nb::handle axis,
                                            bool keepdims) {
          const Axes axes = axis.is_none() ? Axes() : Axes(to_shape(axis));
          return computed([&, array = to_array_on(values, device_of(self))] {
            return self.reduce(kind, array, axes, keepdims);
          });
        },
        "values"_a, "axis"_a = nb::none(), nb::kw_only(), "keepdims"_a = false, about);
  }
}

}  // namespace isokern::python
