// A loop written with no `eval` comes to a steady set of kernels.
#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

std::uint64_t kernels_built() { return ik::counters().compiles + ik::counters().disk_cache_hits; }

DEVICE_SUITE(Loops);

TEST_P(Loops, SettleWhetherOrNotTheyRead) {
  for (const bool reads : {true, false}) {
    std::vector<float> x = support::noise(500), v(x.size());
    ik::Array position = ik::asarray(x), velocity = ik::asarray(v);
    const std::uint64_t before = kernels_built();
    for (int round = 0; round < 2000; ++round) {
      velocity = velocity - 0.125f * position;
      position = position + 0.125f * velocity;
      for (std::size_t k = 0; k < x.size(); ++k) x[k] += 0.125f * (v[k] -= 0.125f * x[k]);
      if (!reads) continue;
      ASSERT_EQ(ik::sum(position).item<float>(), support::tree_sum(x));
    }
    EXPECT_ITEMS(position, x);
    EXPECT_LE(kernels_built() - before, 7U);
  }
}

}  // namespace
