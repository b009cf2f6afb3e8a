// NumPy's conventions: sizes, axes, dtypes and scaling.
#include "isokern/fft.hpp"

#include <algorithm>
#include <cmath>

#include "core/dtype_traits.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "fft/transform.hpp"
#include "isokern/creation.hpp"
#include "isokern/elementwise.hpp"
#include "isokern/views.hpp"

namespace isokern::fft {
namespace {

Shape checked_axes(const Array& a, const Sizes& given, std::size_t default_count) {
  Shape axes;
  for (std::size_t k = 0; k < (given ? given->size() : default_count); ++k) {
    const auto axis =
        std::int64_t(checked_axis(given ? (*given)[k] : std::int64_t(k - default_count), a.ndim()));
    if (std::find(axes.begin(), axes.end(), axis) != axes.end())
      throw ValueError(cat("fft: axis ", axis, " is given twice"));
    axes.push_back(axis);
  }
  return axes;
}

Array resized(const Array& a, std::int64_t axis, std::int64_t size) {
  const std::int64_t had = a.shape()[axis];
  if (size <= had) return size == had ? a : slice_axis(a, axis, {0, size});
  Shape missing = a.shape();
  missing[axis] = size - had;
  return concatenate({a, zeros(missing, a.dtype(), a.device())}, axis);
}

Array converted(const Array& a, Kind kind) {
  const DType dtype = a.dtype();
  if (!dtype.is_number()) throw TypeError(cat("fft: the items must be numbers, not ", dtype.name()));
  if (kind == Kind::from_real && dtype.is_complex())
    throw TypeError(cat("rfft: the items must be real, not ", dtype.name(), "; use fft"));
  const DType real = dtype.element().is_real() ? compute_type(dtype.element()) : float64;
  const DType wanted = kind == Kind::from_real ? real : promote_types(real, complex64);
  return wanted == dtype ? a : a.astype(wanted);
}

Array scaled_transform(const Array& given, Kind kind, const Sizes& sizes, const Sizes& given_axes, Norm norm,
                       Math math) {
  const Shape axes = checked_axes(given, given_axes, sizes ? sizes->size() : given.ndim());
  if (sizes && sizes->size() != axes.size())
    throw ValueError(
        cat("fft: sizes ", to_string(*sizes), " and axes ", to_string(axes), " differ in length"));
  if (axes.empty() && (kind == Kind::from_real || kind == Kind::to_real))
    throw ValueError("fft: a real transform needs an axis");
  Array a = converted(given, kind);
  std::int64_t length = 0;
  double items = 1;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const bool is_half = kind == Kind::to_real && k + 1 == axes.size();
    const std::int64_t had = a.shape()[axes[k]];
    length = sizes ? ((*sizes)[k] == -1 ? had : (*sizes)[k]) : is_half ? 2 * (had - 1) : had;
    if (length < 1) throw ValueError(cat("fft: cannot transform ", length, " points along axis ", axes[k]));
    a = resized(a, axes[k], is_half ? length / 2 + 1 : length);
    items *= double(length);
  }
  const Norm own = kind == Kind::forward || kind == Kind::from_real ? Norm::forward : Norm::backward;
  return transform(a, kind, axes, length,
                   norm == Norm::ortho ? 1 / std::sqrt(items)
                   : norm == own       ? 1 / items
                                       : 1,
                   math);
}

Array shifted(Array a, const Sizes& axes, int sign) {
  const Shape checked = checked_axes(a, axes, a.ndim());
  for (const std::int64_t axis : checked) a = roll(a, sign * (a.shape()[axis] / 2), axis);
  return checked.empty() ? a.copy() : a;
}

Array frequencies(const Array& cycles, std::int64_t n, double spacing, DType dtype) {
  if (n < 1 || spacing == 0)
    throw ValueError(cat("fftfreq: ", n, " samples ", spacing, " apart have no frequencies"));
  if (!dtype.is_real()) throw TypeError(cat("fftfreq: the dtype must be real, not ", dtype.name()));
  if (dtype == float16) return frequencies(cycles, n, spacing, float32).astype(dtype);
  return cycles.astype(dtype) * (1 / (double(n) * spacing));
}

// A Hermitian transform is a real one in the other direction.
Norm reversed(Norm norm) { return Norm(int(Norm::forward) - int(norm)); }

}  // namespace

#define ISOKERN_DEFINE(one, two, any, kind, math)                                              \
  Array any(const Array& a, const Sizes& sizes, const Sizes& axes, Norm norm) {                \
    return scaled_transform(a, kind, sizes, axes, norm, math);                                 \
  }                                                                                            \
  Array two(const Array& a, const Sizes& sizes, const Shape& axes, Norm norm) {                \
    return scaled_transform(a, kind, sizes, axes, norm, math);                                 \
  }                                                                                            \
  Array one(const Array& a, std::optional<std::int64_t> n, std::int64_t axis, Norm norm) {     \
    if (n == -1) throw ValueError("fft: cannot transform -1 points");                          \
    return scaled_transform(a, kind, n ? Sizes(Shape{*n}) : Sizes(), Shape{axis}, norm, math); \
  }
#define ISOKERN_DEFINE_ALL(math)                                                             \
  ISOKERN_DEFINE(fft, fft2, fftn, Kind::forward, math)                                       \
  ISOKERN_DEFINE(ifft, ifft2, ifftn, Kind::backward, math)                                   \
  ISOKERN_DEFINE(rfft, rfft2, rfftn, Kind::from_real, math)                                  \
  ISOKERN_DEFINE(irfft, irfft2, irfftn, Kind::to_real, math)                                 \
  Array hfft(const Array& a, std::optional<std::int64_t> n, std::int64_t axis, Norm norm) {  \
    return (irfft)(a.dtype().is_complex() ? conj(a) : a, n, axis, reversed(norm));           \
  }                                                                                          \
  Array ihfft(const Array& a, std::optional<std::int64_t> n, std::int64_t axis, Norm norm) { \
    return conj((rfft)(a, n, axis, reversed(norm)));                                         \
  }

ISOKERN_DEFINE_ALL(Math::same_bits)
namespace native {
ISOKERN_DEFINE_ALL(Math::native)
}  // namespace native

Array fftfreq(std::int64_t n, double spacing, DType dtype, Device device) {
  const Array k = arange(n, int64, device);
  return frequencies(where(k < (n + 1) / 2, k, k - n), n, spacing, dtype);
}

Array rfftfreq(std::int64_t n, double spacing, DType dtype, Device device) {
  return frequencies(arange(n / 2 + 1, int64, device), n, spacing, dtype);
}

Array fftshift(const Array& a, const Sizes& axes) { return shifted(a, axes, 1); }
Array ifftshift(const Array& a, const Sizes& axes) { return shifted(a, axes, -1); }

}  // namespace isokern::fft
