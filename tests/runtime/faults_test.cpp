// The k-th allocation, compile or file write fails, for every k. Nothing may be lost, and a retry must work.
#include "core/faults.hpp"

#include <filesystem>
#include <random>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Injected);

// Runs `attempt` with a later and later fault until it gets through, and says how often it failed.
template <class Exception, class Attempt, class Check>
int fail_in_turn(ik::Fault kind, const Attempt& attempt, const Check& check_intact) {
  std::atomic<long>& countdown = ik::fault_countdown[int(kind)];
  for (int k = 1;; ++k) {
    countdown = k;
    try {
      attempt();
      countdown = 0;
      return k - 1;
    } catch (const Exception&) {
      countdown = 0;
      check_intact();
    }
  }
}

TEST_P(Injected, AllocationFailuresLeaveArraysIntact) {
  const std::vector<float> items = support::noise(100'000);
  const ik::Array x = ik::asarray(items);
  const std::size_t in_use = device().memory_usage().in_use;
  float total = 0;
  const auto attempt = [&] {
    const ik::Array reader = x * 2;
    const ik::Array sum = ik::sum(x);
    x.assign(ik::flip(x));  // Needs the two results above, and a temporary.
    total = sum.item<float>();
  };
  const auto intact = [&] {
    EXPECT_ITEMS(x, items);
    EXPECT_EQ(device().memory_usage().in_use, in_use);
  };
  EXPECT_GE(fail_in_turn<ik::MemoryError>(ik::Fault::allocation, attempt, intact), 3);
  EXPECT_EQ(total, support::tree_sum(items));
  EXPECT_ITEMS(x, std::vector<float>(items.rbegin(), items.rend()));
}

TEST_P(Injected, AFailedCompileIsNotRemembered) {
  // Text that no cache can hold yet.
  const int step = int(std::random_device()() >> 8);
  const ik::ElementwiseKernel kernel("int *x", "x[i] += " + std::to_string(step));
  const ik::Array x = ik::asarray({1, 2});
  const auto intact = [&] { EXPECT_ITEMS(x, std::vector{1, 2}); };
  EXPECT_EQ(fail_in_turn<ik::DeviceError>(
                ik::Fault::compile, [&] { kernel(x); }, intact),
            1);
  EXPECT_ITEMS(x, std::vector{1 + step, 2 + step});
}

TEST_P(Injected, AFailedCacheWriteIsNoError) {
  const int step = int(std::random_device()() >> 8);
  const ik::Array x = ik::asarray({1});
  ik::fault_countdown[int(ik::Fault::file_write)] = 1;
  ik::ElementwiseKernel("int *x", "x[i] -= " + std::to_string(step))(x);
  ik::fault_countdown[int(ik::Fault::file_write)] = 0;
  EXPECT_EQ(x.item<int>(), 1 - step);
}

TEST(InjectedWrite, FailuresReplaceNoFile) {
  namespace fs = std::filesystem;
  const fs::path folder = testing::TempDir() + "isokern-writes-" + std::to_string(getpid());
  fs::create_directory(folder);
  const std::string a = folder / "a.npy", b = folder / "b.npy";
  const ik::HostArray old_items{ik::int8, {2}, {1, 2}}, new_items{ik::int8, {3}, {3, 4, 5}};
  ik::write_npy({{a, old_items}, {b, old_items}});
  const auto intact = [&] {
    EXPECT_EQ(ik::read_npy(a).bytes, old_items.bytes);
    EXPECT_EQ(ik::read_npy(b).bytes, old_items.bytes);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
  };
  const auto attempt = [&] { ik::write_npy({{a, new_items}, {b, new_items}}); };
  EXPECT_EQ(fail_in_turn<ik::IoError>(ik::Fault::file_write, attempt, intact), 4);
  EXPECT_EQ(ik::read_npy(b).bytes, new_items.bytes);
  fs::remove_all(folder);
}

}  // namespace
