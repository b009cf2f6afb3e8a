// Fourier transforms with NumPy's names and conventions. Link with isokern::fft.
//
// Their bits are the same on every device. float32 and complex64 stay in single precision; every other number
// is transformed in double.
#pragma once

#include "isokern/array.hpp"

ISOKERN_API_BEGIN
namespace isokern::fft {

/// Which direction is divided by the number of items. `ortho` divides both by its root.
enum class Norm { backward, ortho, forward };

/// `sizes` crops or pads each axis with zeros. By default the axes are all, or the last `sizes->size()`.
using Sizes = std::optional<Shape>;

Array fftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});
Array ifftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});
/// Of real items. The last of the axes keeps its n/2 + 1 frequencies that are not negative.
Array rfftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});
/// `sizes` are the result's. By default its last axis is even.
Array irfftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});

Array fft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array ifft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array rfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array irfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
/// `hfft` is the real transform of a signal with Hermitian symmetry, of which `a` is half. `ihfft` undoes it.
Array hfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array ihfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});

/// Over the last two axes by default.
Array fft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});
Array ifft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});
Array rfft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});
Array irfft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});

/// Cycles for each unit of length, for `n` samples that lie `spacing` apart.
Array fftfreq(std::int64_t n, double spacing = 1, DType dtype = float64, Device device = {});
Array rfftfreq(std::int64_t n, double spacing = 1, DType dtype = float64, Device device = {});

/// Moves frequency 0 to the middle, and back.
Array fftshift(const Array& a, const Sizes& axes = {});
Array ifftshift(const Array& a, const Sizes& axes = {});

/// The same transforms with native math: in FFTW or cuFFT, whose last bits depend on the device.
namespace native {

Array fftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});
Array ifftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});
Array rfftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});
Array irfftn(const Array& a, const Sizes& sizes = {}, const Sizes& axes = {}, Norm norm = {});
Array fft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array ifft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array rfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array irfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array hfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array ihfft(const Array& a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1, Norm norm = {});
Array fft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});
Array ifft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});
Array rfft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});
Array irfft2(const Array& a, const Sizes& sizes = {}, const Shape& axes = {-2, -1}, Norm norm = {});

}  // namespace native
}  // namespace isokern::fft
ISOKERN_API_END
