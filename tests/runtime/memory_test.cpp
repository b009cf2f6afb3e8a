// The pool, transfers and the profiler.
#include <algorithm>
#include <numeric>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Memory);

constexpr std::int64_t megabyte = 1 << 20;

TEST_P(Memory, ALimitGivesBackCachedBlocksBeforeItRefuses) {
  const ik::MemoryUsage before = device().memory_usage();
  device().set_memory_limit(before.in_use + 100 * megabyte);
  ik::empty({60 * megabyte}, ik::uint8);
  const ik::Array kept = ik::empty({80 * megabyte}, ik::uint8);
  EXPECT_CONTAINS(support::message_of<ik::MemoryError>([] { ik::empty({30 * megabyte}, ik::uint8); }),
                  "limit");
  EXPECT_GE(device().memory_usage().in_use, before.in_use + 80 * megabyte);
  device().set_memory_limit(before.limit);
}

TEST_P(Memory, AFreedBlockIsReused) {
  device().release_cached_memory();
  const void* first = ik::borrow(ik::empty({3 * megabyte}, ik::uint8), true).memory;
  EXPECT_GE(device().memory_usage().cached, 3U * megabyte);
  EXPECT_EQ(ik::borrow(ik::empty({3 * megabyte}, ik::uint8), true).memory, first);
  device().release_cached_memory();
  EXPECT_EQ(device().memory_usage().cached, 0U);
}

TEST_P(Memory, MoreThanTheDeviceHasIsAnError) {
  EXPECT_CONTAINS(support::message_of<ik::MemoryError>([] {
                    ik::empty({megabyte, megabyte, 64}, ik::uint8);
                  }),
                  device().name());
  EXPECT_THROW(ik::empty({megabyte * megabyte, megabyte * megabyte}, ik::float64), ik::Error);
}

TEST_P(Memory, TransfersOfAnySizeReachEveryOtherDevice) {
  for (const std::size_t count : {0, 1, 1000, 5'000'003}) {
    std::vector<std::int32_t> items(count);
    std::iota(items.begin(), items.end(), -7);
    const ik::Array here = ik::asarray(items);
    for (const ik::Device& other : support::test_devices())
      EXPECT_TRUE(here.copy(other).to_vector<int>() == items);
  }
}

TEST_P(Memory, TheProfilerSeesEveryPhase) {
  const ik::ElementwiseKernel twice(
      {.arguments = "float *x", .operation = "x[i] *= 2.0078125f", .name = "twice"});
  ik::Profiler profiler;
  const ik::Array x = ik::asarray(std::vector<float>(1 << 20, 1));
  twice(x);
  EXPECT_EQ(x.to_vector<float>().back(), 2.0078125F);
  profiler.stop();
  twice(x);
  const std::vector<ik::ProfileRecord> records = profiler.records();
  for (const ik::Phase phase :
       {ik::Phase::build, ik::Phase::allocate, ik::Phase::upload, ik::Phase::kernel, ik::Phase::download}) {
    EXPECT_EQ(std::count_if(records.begin(), records.end(),
                            [&](const auto& record) { return record.phase == phase; }),
              1)
        << to_string(phase);
    EXPECT_GT(profiler.seconds(phase), 0) << to_string(phase);
  }
  EXPECT_CONTAINS(profiler.table(), "twice");
}

}  // namespace
