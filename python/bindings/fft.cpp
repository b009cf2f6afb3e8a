// isokern/fft.py gives these NumPy's signatures.
#include "isokern/fft.hpp"

#include "kernels.hpp"

namespace isokern::python {
namespace {

fft::Norm to_norm(nb::handle norm) {
  const std::string name = norm.is_none() ? "backward" : nb::str(norm).c_str();
  if (name == "backward") return fft::Norm::backward;
  if (name == "ortho") return fft::Norm::ortho;
  if (name == "forward") return fft::Norm::forward;
  throw ValueError("norm must be 'backward', 'ortho' or 'forward', not '" + name + "'");
}

nb::object transform(const std::string& name, nb::handle given, nb::handle sizes, nb::handle axes,
                     nb::handle norm, const std::string& math) {
  if (PyIndex_Check(sizes.ptr()) && !PySequence_Check(sizes.ptr()) && to_integer(sizes) == -1)
    throw ValueError("fft: cannot transform -1 points");  // Only in a list does it mean all of them.
  const bool is_native = to_math(math) == Math::native;
  const auto function = name == "fft"    ? (is_native ? fft::native::fftn : fft::fftn)
                        : name == "ifft" ? (is_native ? fft::native::ifftn : fft::ifftn)
                        : name == "rfft" ? (is_native ? fft::native::rfftn : fft::rfftn)
                                         : (is_native ? fft::native::irfftn : fft::irfftn);
  return computed([function, a = to_array(given), sizes = to_optional_shape(sizes),
                   axes = to_optional_shape(axes),
                   norm = to_norm(norm)] { return function(a, sizes, axes, norm); });
}

}  // namespace

void bind_fft(nb::module_& module) {
  module.def("_fftn", transform, "name"_a, "a"_a, "sizes"_a.none(), "axes"_a.none(), "norm"_a.none(),
             "math"_a);
  module.def(
      "_hfft",
      [](bool back, nb::handle given, nb::handle n, nb::handle axis, nb::handle norm,
         const std::string& math) {
        const auto function = to_math(math) == Math::native ? (back ? fft::native::ihfft : fft::native::hfft)
                                                            : (back ? fft::ihfft : fft::hfft);
        return computed([function, a = to_array(given), n = to_optional_integer(n), axis = to_integer(axis),
                         norm = to_norm(norm)] { return function(a, n, axis, norm); });
      },
      "back"_a, "a"_a, "n"_a.none(), "axis"_a, "norm"_a.none(), "math"_a);
  module.def(
      "_fftfreq",
      [](bool half, std::int64_t n, double spacing, nb::handle dtype, nb::handle device) {
        return wrap((half ? fft::rfftfreq : fft::fftfreq)(
            n, spacing, to_optional_dtype(dtype).value_or(float64), to_device(device)));
      },
      "half"_a, "n"_a, "d"_a, "dtype"_a.none(), "device"_a.none());
  module.def(
      "_fftshift",
      [](bool back, nb::handle given, nb::handle axes) {
        return computed([back, a = to_array(given), axes = to_optional_shape(axes)] {
          return (back ? fft::ifftshift : fft::fftshift)(a, axes);
        });
      },
      "back"_a, "a"_a, "axes"_a.none());
}

}  // namespace isokern::python
