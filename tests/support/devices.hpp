#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "isokern/device.hpp"

namespace ik = isokern;

namespace support {

/// Every device present, or those that ISOKERN_TEST_DEVICES names, separated by commas.
std::vector<ik::Device> test_devices();

/// A fixture whose TEST_P bodies run on each device, which is also the default device meanwhile.
class OnEachDevice : public testing::TestWithParam<ik::Device> {
 protected:
  void SetUp() override { ik::set_default_device(device()); }
  static ik::Device device() { return GetParam(); }
};

std::string label(const testing::TestParamInfo<ik::Device>& info);

bool is_pocl(ik::Device device);

/// Whether NVRTC is installed. It needs no GPU.
bool has_nvrtc();
/// Compiles finished CUDA source for sm_90, or throws CompileError.
void compile_with_nvrtc(const std::string& source);

/// The message of the `Exception` that `call` must throw.
template <class Exception, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Exception& error) {
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

}  // namespace support

namespace isokern {
inline void PrintTo(const Device& device, std::ostream* out) { *out << device.name(); }
}  // namespace isokern

/// Declares the fixture `Suite` and runs its TEST_P bodies on every device.
#define DEVICE_SUITE(Suite)                      \
  class Suite : public support::OnEachDevice {}; \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(support::test_devices()), support::label)

/// Leaves a test that needs something which the project's scripts install. In CI that is a failure.
#define SKIP_FOR_LACK_OF(what)                                \
  do {                                                        \
    if (std::getenv("CI")) FAIL() << "CI must have " << what; \
    GTEST_SKIP() << "it needs " << what;                      \
  } while (false)

#define EXPECT_CONTAINS(text, part) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string(part), std::string(text))
