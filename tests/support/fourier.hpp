// The discrete Fourier transform from its definition.
#pragma once

#include <complex>
#include <numbers>
#include <vector>

#include "isokern/isokern.hpp"

namespace support {

using Spectrum = std::vector<std::complex<double>>;

inline Spectrum dft(Spectrum items, const isokern::Shape& shape, const isokern::Shape& axes, int sign = -1) {
  for (const std::int64_t axis : axes) {
    const std::int64_t n = shape[axis];
    std::int64_t stride = 1;
    for (std::size_t d = axis + 1; d < shape.size(); ++d) stride *= shape[d];
    Spectrum roots(n), next(items.size());
    for (std::int64_t j = 0; j < n; ++j)
      roots[j] = std::polar(1.0, sign * 2 * std::numbers::pi * double(j) / double(n));
    for (std::int64_t at = 0; at < std::int64_t(items.size()); ++at) {
      const std::int64_t k = at / stride % n;
      for (std::int64_t j = 0; j < n; ++j) next[at] += items[at + (j - k) * stride] * roots[j * k % n];
    }
    items = next;
  }
  return items;
}

/// Any numbers, by way of the CPU, whose kernels compile fastest.
inline Spectrum as_spectrum(const isokern::Array& array) {
  return array.copy("cpu").astype(isokern::complex128).to_vector<std::complex<double>>();
}

/// The largest difference, relative to the largest item of `want`.
inline double relative_error(const Spectrum& got, const Spectrum& want) {
  if (got.size() != want.size()) return INFINITY;
  double error = 0, largest = 1e-300;
  for (std::size_t k = 0; k < got.size(); ++k) {
    const double difference = std::abs(got[k] - want[k]);
    error = std::isnan(difference) ? INFINITY : std::max(error, difference);
    largest = std::max(largest, std::abs(want[k]));
  }
  return error / largest;
}

}  // namespace support
