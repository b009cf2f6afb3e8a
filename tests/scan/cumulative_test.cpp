#include <cmath>

#include "core/faults.hpp"
#include "core/files.hpp"
#include "support/one_pass.hpp"
#include "support/reference.hpp"

namespace {

using ik::Slice;
using support::noise;
using support::prefixes;

DEVICE_SUITE(Cumulative);
DEVICE_SUITE(Selection);
DEVICE_SUITE(HugeScan);

// Along the middle axis of (outer, length, inner).
std::vector<float> sums_along(std::vector<float> x, std::int64_t length, std::int64_t inner) {
  std::vector<float> line(length);
  for (std::int64_t row = 0; row < std::int64_t(x.size()) / length; ++row) {
    float* const first = &x[row / inner * length * inner + row % inner];
    for (std::int64_t k = 0; k < length; ++k) line[k] = first[k * inner];
    line = prefixes(line, std::plus<>());
    for (std::int64_t k = 0; k < length; ++k) first[k * inner] = line[k];
  }
  return x;
}

TEST_P(Cumulative, AlongRows) {
  for (const auto& [rows, length] : {std::pair{1, 70004}, {3, 20000}, {700, 4}, {301, 36}, {19, 1028}}) {
    const std::vector<float> x = noise(rows * length);
    EXPECT_ITEMS(ik::cumsum(ik::asarray(x).reshape({rows, length}), -1), sums_along(x, length, 1)) << rows;
  }
}

TEST_P(Cumulative, AlongColumns) {
  for (const auto& [length, columns] : {std::pair{2, 1500}, {300, 77}, {1025, 33}, {70001, 5}}) {
    const std::vector<float> x = noise(length * columns);
    EXPECT_ITEMS(ik::cumsum(ik::asarray(x).reshape({length, columns}), 0), sums_along(x, length, columns))
        << length;
  }
}

TEST_P(Cumulative, FusesItsExpressionOverAnyView) {
  const ik::Array x = ik::asarray(noise(331 * 1021)).reshape({331, 1021});
  std::vector<float> items = x.transpose().to_vector<float>();
  for (float& item : items) item = item * item - 1;
  const ik::Array lazy = x.transpose() * x.transpose() - 1;
  const std::uint64_t before = ik::counters().allocated_bytes;
  const ik::Array sums = ik::cumsum(lazy);
  EXPECT_LT(ik::counters().allocated_bytes - before, x.nbytes() + x.nbytes() / 100);
  EXPECT_ITEMS(sums, prefixes(items, std::plus<>()));
}

TEST_P(Cumulative, OnesAreExactInPlaceWithLittleScratch) {
  const ik::Array x = ik::eval(ik::ones({1 << 25}, ik::float32));
  const std::uint64_t before = ik::counters().allocated_bytes;
  ik::cumsum(x, {}, {}, x);
  EXPECT_LT(ik::counters().allocated_bytes - before, x.nbytes() / 100);
  EXPECT_EQ(x[-1].item<float>(), 1 << 25);
}

TEST_P(Cumulative, WithoutScratchTheInputIsUnchanged) {
  const std::vector<float> items = noise(1 << 20);
  const ik::Array x = ik::asarray(items);
  const int threads = ik::cpu_threads();
  ik::set_cpu_threads(2);
  ik::fault_countdown[int(ik::Fault::allocation)] = 1;
  EXPECT_THROW(ik::cumsum(x, {}, {}, x), ik::MemoryError);
  ik::set_cpu_threads(threads);
  EXPECT_ITEMS(x, items);
}

TEST_P(Cumulative, PoclRunsTheOnePassFormToo) {
  const std::vector<float> items = noise(300'000);
  const ik::Array x = ik::asarray(items);
  std::vector<std::uint64_t> launches;
  support::in_each_form(device(), [&] {
    const std::uint64_t before = ik::counters().launches;
    EXPECT_ITEMS(ik::cumsum(x), prefixes(items, std::plus()));
    launches.push_back(ik::counters().launches - before);
  });
  ASSERT_EQ(launches.size(), support::is_pocl(device()) && !device().info().is_gpu ? 2U : 1U);
  if (launches.size() == 2) {
    EXPECT_LT(launches[1], launches[0]);
  }
}

TEST_P(Cumulative, DtypesOverlapAndEdges) {
  if (support::compiles_slowly(device())) GTEST_SKIP() << "OpenCL on a CPU would compile for minutes";
  EXPECT_ITEMS(ik::cumsum(ik::asarray<std::int8_t>({100, 100, -1})),
               std::vector<std::int64_t>{100, 200, 199});
  EXPECT_ITEMS(ik::cumsum(ik::asarray(std::vector<std::uint8_t>(70001, 1)), 0, ik::uint8)[Slice{-1}],
               std::vector<std::uint8_t>{70001 % 256});
  using Complex = std::complex<double>;
  EXPECT_ITEMS(ik::cumprod(ik::asarray<Complex>({{1, 2}, {3, -1}, {0, 2}})),
               std::vector<Complex>{{1, 2}, {5, 5}, {-10, 10}});
  EXPECT_ITEMS(ik::cumsum(ik::asarray({-0.F, -0.F, 1.F})), std::vector{-0.F, -0.F, 1.F});
  EXPECT_EQ(ik::cumsum(ik::empty({0, 3}, ik::float32), 0).shape(), (ik::Shape{0, 3}));

  std::vector<float> items = noise(50000);
  const ik::Array x = ik::asarray(items), earlier = x * 2;
  ik::cumsum(x[Slice{0, -4}], 0, {}, x[Slice{4}]);
  EXPECT_EQ(earlier[9].item<float>(), 2 * items[9]);
  items.resize(items.size() - 4);
  EXPECT_ITEMS(x[Slice{4}], prefixes(items, std::plus<>()));

  const ik::Array draws = ik::random::Philox(3).uniform({20001}), sums = ik::cumsum(draws);
  EXPECT_ITEMS(sums, prefixes(draws.to_vector<float>(), std::plus<>()));
}

TEST_P(Selection, KeepsOrder) {
  for (const int n : {0, 1, 5, 100003}) {
    std::vector<float> items = noise(n);
    const ik::Array x = ik::asarray(items);
    const ik::Partition parts = ik::partition(x, x > 0.1);
    const auto middle =
        std::stable_partition(items.begin(), items.end(), [](float item) { return item > 0.1F; });
    EXPECT_ITEMS(parts.selected, std::vector(items.begin(), middle)) << n;
    EXPECT_ITEMS(parts.rejected, std::vector(middle, items.end())) << n;
    if (support::compiles_slowly(device())) continue;
    EXPECT_ITEMS(x[x > 0.1], std::vector(items.begin(), middle)) << n;
    EXPECT_EQ(ik::copy_if(x, x > 1).size(), 0);
  }
}

TEST_P(Selection, NonzeroMasksAndUnique) {
  if (support::compiles_slowly(device())) GTEST_SKIP() << "OpenCL on a CPU would compile for minutes";
  const ik::Array x = ik::asarray({0.F, NAN, -0.F, 2.F, 2.F, NAN}).reshape({2, 3});
  const std::vector<ik::Array> at = ik::nonzero(x);
  EXPECT_ITEMS(at[0], std::vector<std::int64_t>{0, 1, 1, 1});
  EXPECT_ITEMS(at[1], std::vector<std::int64_t>{1, 0, 1, 2});
  EXPECT_ITEMS(x[ik::asarray({false, true})], std::vector{2.F, 2.F, NAN});
  EXPECT_ITEMS(ik::unique(x), std::vector{0.F, 2.F, NAN});
  EXPECT_ITEMS(ik::unique_consecutive(x), std::vector{0.F, NAN, -0.F, 2.F, NAN});
}

TEST_P(HugeScan, BytesInPlacePast2To32) {
  if (ik::setting("ISOKERN_TEST_HUGE") != "1") GTEST_SKIP() << "make test-huge runs it";
  const ik::Array x = ik::eval(ik::ones({(1LL << 32) + 3}, ik::uint8));
  ik::cumsum(x, {}, ik::uint8, x);
  EXPECT_EQ(x[-1].item<int>(), 3);
  EXPECT_EQ(x[(1LL << 31) + 76].item<int>(), 77);
  const ik::Array at = ik::nonzero(x == 3)[0];
  EXPECT_EQ(at.size(), (1 << 24) + 1);
  EXPECT_EQ(at[-1].item<std::int64_t>(), (1LL << 32) + 2);
}

}  // namespace
