#include <gtest/gtest.h>

#include "primitives/kernel_family.hpp"
#include "support/devices.hpp"

namespace {

// With no GPU, each kernel that is built for OpenCL is also compiled for CUDA.
void compile_for_cuda_too(const ik::codegen::KernelText& text, const ik::primitives::SourceWriter& write,
                          const ik::codegen::Target& built_for) {
  if (built_for.kind != ik::DeviceKind::opencl) return;
  const ik::codegen::Target cuda{.kind = ik::DeviceKind::cuda, .nvidia = true};
  EXPECT_NO_THROW(support::compile_with_nvrtc(write(ik::codegen::translate(text, cuda), cuda)));
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const auto absent = ik::absent_backends();
  const bool has_cuda = absent.empty() || absent.back().kind != ik::DeviceKind::cuda;
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  const bool is_one_of_several = ranks && std::atoi(ranks) > 1;
  if (!has_cuda && !is_one_of_several && support::has_nvrtc())
    ik::primitives::build_observer = compile_for_cuda_too;
  return RUN_ALL_TESTS();
}
