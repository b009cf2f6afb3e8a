// float16 on the host, for scalars and printing. Kernels have device/array/half.h.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace isokern {

inline constexpr double largest_half = 65504;

struct HalfBits {
  std::uint16_t bits = 0;

  /// Rounds once, to nearest, with ties to even.
  static HalfBits nearest(long double x) {
    if (std::isnan(x)) return {0x7fff};
    const long double size = std::min(std::fabs(x), 0x1p16L);
    const int exponent = std::ilogb(std::max(size, 0x1p-14L));
    const long double units = std::ldexp(size, 10 - exponent);
    const int below = int(units);
    const int up = units - below == 0.5L ? below % 2 : units - below > 0.5L;
    return {std::uint16_t((std::signbit(x) ? 0x8000 : 0) + ((exponent + 14) << 10) + below + up)};
  }

  double value() const {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double size = exponent == 31  ? (fraction ? NAN : HUGE_VAL)
                        : exponent == 0 ? std::ldexp(fraction, -24)
                                        : std::ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -size : size;
  }
};

}  // namespace isokern
