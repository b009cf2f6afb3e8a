// A loop written with no `eval` comes to a steady set of kernels.
#include "isokern/detail/laziness.hpp"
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

TEST_P(Loops, LaunchNothingWhereTheyAreSaidToBuildAtOnce) {
  ik::Array x = ik::asarray(support::noise(100));
  int doubts = 0;
  for (int round = 0; round < 5000; ++round) {
    const bool at_once = ik::detail::builds_at_once(x);
    const auto before = ik::counters().launches;
    x = ik::clip(x * 0.5f, -1, 1);
    ASSERT_TRUE(!at_once || ik::counters().launches == before);
    doubts += !at_once;
  }
  EXPECT_GT(doubts, 0);
  EXPECT_LT(doubts, 2500);
  EXPECT_TRUE(ik::detail::builds_at_once(ik::eval(x)));
  ik::export_memory(x);
  EXPECT_FALSE(ik::detail::builds_at_once(x));
}

}  // namespace
