#include "primitives/fft/roots.hpp"

#include <bit>

namespace isokern::primitives::fft {

Roots::Roots(std::int64_t n)
    : n_(n),
      fine_count_(std::int64_t(1) << std::bit_width(std::uint64_t(n)) / 2),
      fine_(powers(1, fine_count_)),
      coarse_(powers(fine_count_, n / fine_count_ + 1)) {}

Roots::Fixed Roots::times(Fixed a, Fixed b) {
  const Fixed a_low = std::uint64_t(a), b_low = std::uint64_t(b), a_high = a >> 64, b_high = b >> 64;
  return (a_high * b_high << 2) + ((a_high * b_low + a_low * b_high + (a_low * b_low >> 64)) >> 62);
}

Roots::Point Roots::times(Point a, Point b) {
  return {times(a.cosine, b.cosine) - times(a.sine, b.sine),
          times(a.sine, b.cosine) + times(a.cosine, b.sine)};
}

std::vector<Roots::Point> Roots::powers(std::int64_t step, std::int64_t count) const {
  constexpr Fixed one = Fixed(1) << 126, octant = (Fixed(0xc90fdaa22168c234) << 64 | 0xc4c6628b80dc1cd1) >> 2;
  const Fixed angle = octant / n_ * step + octant % n_ * step / n_;
  Point first{0, 0};
  Fixed term = one;
  for (int k = 0; term != 0; term = times(term, angle) / ++k)
    (k % 2 ? first.sine : first.cosine) += k & 2 ? -term : term;
  std::vector<Point> all(count, {one, 0});
  for (std::int64_t k = 1; k < count; ++k) all[k] = times(all[k - 1], first);
  return all;
}

std::complex<double> Roots::operator()(std::int64_t j) const {
  const std::int64_t octant = j % n_ * 8 / n_, past = j % n_ * 8 % n_,
                     from_axis = octant % 2 ? n_ - past : past;
  const Point point = times(coarse_[from_axis / fine_count_], fine_[from_axis % fine_count_]);
  double cosine = double(point.cosine) * 0x1p-126, sine = double(point.sine) * 0x1p-126;
  if ((octant + 1) & 2) std::swap(cosine, sine);
  return {(octant + 2) & 4 && cosine != 0 ? -cosine : cosine, octant < 4 && sine != 0 ? -sine : sine};
}

}  // namespace isokern::primitives::fft
