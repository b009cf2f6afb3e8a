#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace isokern::primitives::fft {

/// The n-th roots of unity, correctly rounded. They are worked out in integers, so no library has a say.
class Roots {
 public:
  explicit Roots(std::int64_t n);
  /// exp(-2 pi i j / n), for j >= 0.
  std::complex<double> operator()(std::int64_t j) const;

 private:
  using Fixed = unsigned __int128;  // with 126 bits after the point
  struct Point {
    Fixed cosine, sine;
  };
  static Fixed times(Fixed a, Fixed b);
  static Point times(Point a, Point b);
  std::vector<Point> powers(std::int64_t step, std::int64_t count) const;

  std::int64_t n_, fine_count_;
  std::vector<Point> fine_, coarse_;  // in steps of 1 / n of an octant
};

}  // namespace isokern::primitives::fft
