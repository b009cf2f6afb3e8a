#include <gtest/gtest.h>

#include "primitives/kernel_family.hpp"
#include "support/devices.hpp"

namespace {

// With no GPU, each kernel that is built for OpenCL is also compiled for CUDA.
void compile_for_cuda_too(const ik::language::KernelText& text, const ik::primitives::SourceWriter& write,
                          const ik::language::Target& built_for) {
  if (built_for.kind != ik::DeviceKind::opencl) return;
  const ik::language::Target cuda{.kind = ik::DeviceKind::cuda, .nvidia = true};
  EXPECT_NO_THROW(support::compile_with_nvrtc(write(ik::language::translate(text, cuda), cuda)));
}

// Each skip gets one line, which CTest repeats at its end. It must have a reason.
class SkipReporter final : public testing::EmptyTestEventListener {
 public:
  bool has_seen_silence() const { return silent_; }

 private:
  void OnTestEnd(const testing::TestInfo& test) override {
    for (int k = 0; k < test.result()->total_part_count(); ++k) {
      const testing::TestPartResult& part = test.result()->GetTestPartResult(k);
      if (!part.skipped()) continue;
      const std::string_view reason = part.message();
      const bool is_silent = reason.find_first_not_of(" \n") == std::string_view::npos;
      silent_ = silent_ || is_silent;
      std::printf("SKIPPED %s.%s: %s\n", test.test_suite_name(), test.name(),
                  is_silent ? "no reason is given, which is a failure" : part.message());
    }
  }
  bool silent_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  setenv("ISOKERN_COMPILE", "always", /*overwrite=*/0);  // The tests' arrays are too small to earn a kernel.
  const auto absent = ik::absent_backends();
  const bool has_cuda = absent.empty() || absent.back().kind != ik::DeviceKind::cuda;
  const char* ranks = std::getenv(std::getenv("PMI_SIZE") ? "PMI_SIZE" : "OMPI_COMM_WORLD_SIZE");
  const bool is_one_of_several = ranks && std::atoi(ranks) > 1;
  if (!has_cuda && !is_one_of_several && support::has_nvrtc())
    ik::primitives::build_observer = compile_for_cuda_too;
  auto* const skips = new SkipReporter;
  testing::UnitTest::GetInstance()->listeners().Append(skips);
  const int status = RUN_ALL_TESTS();
  if (status != 0 || skips->has_seen_silence()) return 1;
  // A filter or a list of devices that matches nothing must not pass.
  const bool ran = GTEST_FLAG_GET(list_tests) || testing::UnitTest::GetInstance()->test_to_run_count() > 0;
  if (!ran) std::puts("no test was run");
  return ran ? 0 : 1;
}
