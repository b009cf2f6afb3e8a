// Chooses between isokern's own transform and a vendor's.
#include "fft/transform.hpp"

#include "fft/plan.hpp"
#include "graph/journal.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "runtime/strict.hpp"

namespace isokern::fft {

Array transform(const Array& a, Kind kind, const Shape& axes, std::int64_t length, double scale, Math math) {
  if (math == Math::native)
    runtime::refuse_if_strict("an FFT with native math has bits that depend on the device");
  if (math == Math::native && detail::journal::is_open()) {
    detail::journal::ForeignCall call("the FFT", "", "it runs with native math", a.device().context());
    call.add("a", a);
    return call.run([&] { return std::vector{transform(a, kind, axes, length, scale, math)}; })[0];
  }
  if (axes.empty()) return a.copy();
  const std::int64_t last = kind == Kind::to_real ? length : a.shape()[axes.back()];
  if (a.size() == 0) {
    Shape shape = a.shape();
    shape[axes.back()] = kind == Kind::from_real ? last / 2 + 1 : last;
    return zeros(shape, kind == Kind::to_real ? a.dtype().element() : promote_types(a.dtype(), complex64),
                 a.device());
  }
  // No vendor has a library for all OpenCL devices, nor a real transform of one point.
  if (math == Math::same_bits || a.device().kind() == DeviceKind::opencl ||
      (last == 1 && primitives::fft::is_real(kind)))
    return detail::fourier_transform(a, kind, axes, length, scale);
  if (scale == 1) return native_transform(a, kind, axes, length);
  // The scale joins the copy that a transform to reals needs, or else whatever reads the result.
  return kind == Kind::to_real ? native_transform(a * scale, kind, axes, length)
                               : native_transform(a, kind, axes) * scale;
}

}  // namespace isokern::fft
