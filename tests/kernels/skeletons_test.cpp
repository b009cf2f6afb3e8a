// Each GPU skeleton once, on just enough items for several groups, so that a simulator can run it.
#include <algorithm>
#include <numeric>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Skeletons);

std::vector<int> numbers(std::size_t count) {
  const std::vector<float> noise = support::noise(count);
  std::vector<int> items(count);
  std::transform(noise.begin(), noise.end(), items.begin(), [](float x) { return int(x * 1000); });
  return items;
}

TEST_P(Skeletons, MapAndReduce) {
  const std::vector<int> items = numbers(std::size_t{101} * 199);
  const ik::Array table = ik::asarray(items).reshape({101, 199});
  EXPECT_EQ(ik::sum(eval(table.transpose() + 1)).item<long>(),
            std::accumulate(items.begin(), items.end(), 101L * 199));
  EXPECT_EQ(ik::min(ik::min(table, 0)).item<int>(), *std::min_element(items.begin(), items.end()));
}

TEST_P(Skeletons, Scan) {
  std::vector<int> items = numbers(20'001);
  const ik::Array sums = ik::cumsum(ik::asarray(items), {}, ik::int32);
  std::partial_sum(items.begin(), items.end(), items.begin());
  EXPECT_ITEMS(sums, items);
}

TEST_P(Skeletons, Sort) {
  for (const std::size_t count : {100, 9001}) {
    std::vector<int> items = numbers(count);
    const ik::Array sorted = ik::sort(ik::asarray(items));
    std::sort(items.begin(), items.end());
    EXPECT_ITEMS(sorted, items);
  }
}

}  // namespace
