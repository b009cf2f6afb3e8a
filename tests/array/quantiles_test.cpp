// Order statistics and samples from C++. The Python tests compare them with NumPy's and with their
// definitions.
#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Quantiles);

TEST_P(Quantiles, OfAPermutation) {
  ik::random::Philox rng(1);
  const ik::Array a = rng.permutation(10'001).astype(ik::float32);
  EXPECT_EQ(ik::median(a).item<float>(), 5000);
  EXPECT_EQ(ik::percentile(a, 25).item<float>(), 2500);
  EXPECT_ITEMS(ik::nanquantile(a, {0.5, 1}), std::vector<double>{5000, 10'000});
  EXPECT_EQ(a[ik::argpartition(a, {7})][7].item<float>(), 7);
  EXPECT_ITEMS(rng.choice(3, {2}, true, ik::asarray({0.f, 0.f, 1.f})), std::vector<std::int64_t>{2, 2});
}

}  // namespace
