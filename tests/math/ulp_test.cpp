// The `isokern ulp` command.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "isokern/math.hpp"
#include "math/samples.hpp"
#include "support/devices.hpp"

namespace isokern::cli {
int ulp_command(int argc, char** argv);
}

namespace {

struct Outcome {
  int status;
  std::string out, errors;
};

Outcome ulp(std::vector<std::string> words) {
  words.insert(words.begin(), "ulp");
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const int status = ik::cli::ulp_command(int(words.size()), argv.data());
  return {status, testing::internal::GetCapturedStdout(), testing::internal::GetCapturedStderr()};
}

DEVICE_SUITE(Ulp);

TEST_P(Ulp, ReportsTheErrorThatItsWorstInputHas) {
  const Outcome outcome = ulp({"--points", "100000", "--no-rate", "--device", device().name(), "exp"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  float largest = 0, mean = 0, x = 0;
  int differ = -1;
  const std::string row = outcome.out.substr(outcome.out.find("| exp"));
  ASSERT_EQ(std::sscanf(row.c_str(), "| exp | %*s | %f | %f | %f | %d", &largest, &mean, &x, &differ), 4)
      << row;
  const double exact = std::exp(double(x));
  EXPECT_NEAR(largest,
              std::ldexp(std::fabs(ik::math::exp(x) - exact), -samples::last_place<float>(std::ilogb(exact))),
              1e-3);
  EXPECT_GT(largest, 0.5);
  EXPECT_LT(mean, 0.5);
  EXPECT_EQ(differ, 0);
}

TEST_P(Ulp, FailsWhenResultsDiffer) {
  if (device().kind() == ik::DeviceKind::cpu) GTEST_SKIP() << "the CPU's native functions may be ours";
  const Outcome outcome =
      ulp({"--native", "--points", "100000", "--no-rate", "--device", device().name(), "sin"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_CONTAINS(outcome.out, ", by up to ");
}

TEST(UlpArguments, BadOnesAreExplained) {
  const auto expect_refusal = [](const std::vector<std::string>& words, const char* message) {
    const Outcome outcome = ulp(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_CONTAINS(outcome.errors, message);
  };
  expect_refusal({}, "name a function");
  expect_refusal({"expo"}, "no function 'expo'");
  expect_refusal({"--exhaustive", "pow"}, "pow has two");
  expect_refusal({"--points", "0", "exp"}, "not '0'");
  expect_refusal({"exp", "--device"}, "--device needs a value");
  expect_refusal({"--fast", "exp"}, "unknown option '--fast'");
}

}  // namespace
