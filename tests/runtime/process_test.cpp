// Devices by name, threads, forks and the end of the process.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <thread>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Process);

const ik::ElementwiseKernel& add() {
  static const ik::ElementwiseKernel kernel("float *x, float s", "x[i] += s");
  return kernel;
}

float one_plus(float s, std::size_t count) {
  const ik::Array x = ik::asarray(std::vector<float>(count, 1));
  add()(x, s);
  return x.to_vector<float>().back();
}

TEST(Devices, PoclIsKnownForWhatItIs) {
  if (std::ranges::none_of(ik::devices(), support::is_pocl)) SKIP_FOR_LACK_OF("PoCL");
  EXPECT_TRUE(support::is_pocl(ik::device("opencl:pocl")));
}

TEST(Devices, AreFoundByNameInAnyCase) {
  for (const ik::Device& device : ik::devices()) EXPECT_EQ(ik::device(device.name()), device);
  EXPECT_EQ(ik::device("CPU"), ik::device("cpu"));
  for (const char* name : {"tpu", "cpu:7", "opencl:no such card", ""}) {
    EXPECT_CONTAINS(support::message_of<ik::DeviceError>([&] { ik::device(name); }), "Known devices: cpu");
  }
}

TEST_P(Process, ThreadsShareOneKernel) {
  std::vector<std::jthread> threads(8);
  for (int t = 0; t < 8; ++t) {
    threads[t] = std::jthread([t] {
      for (int round = 0; round < 20; ++round)
        EXPECT_EQ(one_plus(float(t), round % 2 ? 300'000 : 64), float(1 + t));
    });
  }
}

TEST_P(Process, TheCallersRoundingModeChangesNothing) {
  std::fesetround(FE_UPWARD);
  const float small = one_plus(1e-10F, 64), large = one_plus(1e-10F, 1 << 20);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(small, 1);
  EXPECT_EQ(large, 1);
  EXPECT_EQ(mode, FE_UPWARD);
}

TEST_P(Process, AForkedChildComputesOnTheCpuAndIsRefusedElsewhere) {
  ASSERT_EQ(one_plus(1, 1 << 20), 2);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(one_plus(2, 1 << 20) == 3 ? 0 : 1);
    } catch (const ik::DeviceError& error) {
      _exit(std::string_view(error.what()).find("forked") != std::string_view::npos ? 2 : 1);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  ASSERT_TRUE(WIFEXITED(status));
  EXPECT_EQ(WEXITSTATUS(status), device().kind() == ik::DeviceKind::cpu ? 0 : 2);
}

TEST_P(Process, StaticArraysAndKernelsMayOutliveMain) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [] {
    static ik::Array kept, pending;
    kept = ik::asarray(std::vector<float>(1 << 20, 1));
    add()(kept, 1);
    pending = kept * 2;
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "");
}

TEST_P(Process, AGpuFaultNamesTheKernel) {
  if (device().kind() != ik::DeviceKind::cuda) GTEST_SKIP() << "only CUDA must detect a stray write";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fault = [] {
    const ik::ElementwiseKernel stray(
        {.arguments = "float *x, long far", .operation = "x[i + far] = 1", .name = "stray"});
    stray(ik::empty({64}, ik::float32), std::int64_t{1} << 44);
    std::fputs(support::message_of<ik::DeviceError>([] { device().synchronize(); }).c_str(), stderr);
    std::exit(0);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(0), "illegal.*'stray'");
}

}  // namespace
