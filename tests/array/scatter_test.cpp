// Scatters and segments from C++. The Python tests compare them with exact arithmetic at length.
#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Scatters);

TEST_P(Scatters, RoundOnce) {
  const ik::Array a = ik::asarray({1.f, 0.f}), index = ik::asarray({0, 1, 0, 1, 1, -2});
  const ik::Array values = ik::asarray({0x1p-24f, 1e30f, 0x1p-24f, 1.f, -1e30f, 0x1p-24f});
  ik::scatter_add(a, index, values);
  EXPECT_ITEMS(a, std::vector<float>{1 + 0x1p-22f, 1});
  EXPECT_THROW(ik::scatter_max(a, index + 1, values), ik::IndexError);

  const ik::Accumulator sums({2}, ik::float32);
  ik::ElementwiseKernel("const int *bin, const float *x, accumulator_float *sums",
                        "accumulate(&sums[bin[i] & 1], x[i])")(index, values, sums);
  sums.merge(sums);
  EXPECT_ITEMS(sums.result(), std::vector<float>{0x6p-24f, 2});
  EXPECT_ITEMS(ik::histogram(index, {3, std::pair(-2, 1)}).counts, std::vector<std::int64_t>{1, 0, 5});
}

TEST_P(Scatters, SegmentsFollowTheTree) {
  const std::vector<float> x = support::noise(5000);
  const ik::Array values = ik::asarray(x), offsets = ik::asarray({0, 0, 3, 5000});
  const std::vector<float> sums = {0, support::tree_sum<float>({x.begin(), x.begin() + 3}),
                                   support::tree_sum<float>({x.begin() + 3, x.end()})};
  EXPECT_ITEMS(ik::reduce_segments(values, offsets), sums);
  const ik::CsrMatrix matrix(values, ik::arange(5000), offsets, {3, 5000});
  EXPECT_ITEMS(matrix.matmul(ik::ones({5000}, ik::float32)), sums);
}

}  // namespace
