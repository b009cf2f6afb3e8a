#include <cmath>
#include <cstdio>
#include <isokern/grid.hpp>
#include <isokern/isokern.hpp>
#include <isokern/math.hpp>

namespace ik = isokern;

int main() {
  ik::random::Philox rng(42);
  const ik::Array x = rng.uniform({1 << 20}, ik::float32), y = rng.normal({1 << 20}, ik::float32);
  const auto error = ik::mean(ik::square(x - y)).item<float>();
  const bool same_bits = ik::exp(x)[7].item<float>() == ik::math::exp(x[7].item<float>());
  const auto points =
      ik::grid::Grid({4, 4, 4}).reduce(ik::grid::Reduce::sum, ik::ones({}, ik::int32)).item<int>();
  std::printf("mean squared error %g, %d points\n", error, points);
  return std::abs(error - 4.0 / 3) < 0.01 && same_bits && points == 64 ? 0 : 1;
}
