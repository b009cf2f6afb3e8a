#include "isokern/creation.hpp"

#include "bindings.hpp"
#include "isokern/elementwise.hpp"

namespace isokern::python {
namespace {

void define(nb::module_& module, const char* name, Array (*function)(const Shape&, DType, Device),
            const char* doc) {
  module.def(
      name,
      [function](nb::handle shape, nb::handle dtype, nb::handle device) {
        const Shape extents = to_shape(shape);
        const DType type = to_optional_dtype(dtype).value_or(float64);
        const Device place = to_device(device);
        return computed([&] { return function(extents, type, place); });
      },
      "shape"_a, "dtype"_a = nb::none(), "device"_a = nb::none(), doc);
}

}  // namespace

void bind_creation(nb::module_& module) {
  define(module, "empty", empty, "A new array whose items are unspecified. The default dtype is float64.");
  define(module, "zeros", zeros, "A new array of zeros. The default dtype is float64.");
  define(module, "ones", ones, "A new array of ones. The default dtype is float64.");
  // isokern/_creation.py gives these NumPy's defaults.
  module.def("_full", [](nb::handle shape, nb::handle value, nb::handle dtype, Device device) {
    const Shape extents = to_shape(shape);
    const Scalar item = to_scalar(value);
    const DType type = to_dtype(dtype);
    return computed([&] { return full(extents, item, type, device); });
  });
  module.def(
      "_arange", [](nb::handle start, nb::handle stop, nb::handle step, nb::handle dtype, Device device) {
        return wrap(arange(to_scalar(start), to_scalar(stop), to_scalar(step), to_dtype(dtype), device));
      });
  module.def("_linspace", [](double start, double stop, std::int64_t count, nb::handle dtype, Device device,
                             bool endpoint) {
    return wrap(linspace(start, stop, count, to_dtype(dtype), device, endpoint));
  });
  module.def("_eye", [](std::int64_t rows, std::int64_t columns, std::int64_t k, nb::handle dtype,
                        Device device) { return wrap(eye(rows, columns, to_dtype(dtype), device, k)); });
}

}  // namespace isokern::python
