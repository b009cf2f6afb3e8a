// What the two files of the grid's bindings share.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "isokern/grid.hpp"

namespace isokern::python {

using Released = nb::call_guard<nb::gil_scoped_release>;

inline nb::tuple from_triple(const grid::Triple& triple) {
  return nb::make_tuple(triple[0], triple[1], triple[2]);
}

inline DType to_field_dtype(nb::handle dtype) { return to_optional_dtype(dtype).value_or(float64); }

/// An Array as it is. Anything else goes through `asarray`, to the device.
inline Array to_array_on(nb::handle object, Device device) try {
  if (const Array* array = array_in(object)) return *array;
  return nb::cast<Array>(nb::module_::import_("isokern").attr("asarray")(object, "device"_a = device));
} catch (...) {
  blame(object);
}

}  // namespace isokern::python
