// The drivers' entry points are declared by hand. Here they meet the real headers, where those are installed.
#include <gtest/gtest.h>

#include "backends/cuda/driver.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/opencl/driver.hpp"

#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif
#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#endif

#include "support/devices.hpp"
#include "support/signature.hpp"

namespace {

using support::signature;

#define EXPECT_FUNCTION(name, result, parameters)                  \
  EXPECT_EQ(signature(static_cast<result(*) parameters>(nullptr)), \
            signature(static_cast<decltype(&name)>(nullptr)))      \
      << #name;
#define EXPECT_STATUS_FUNCTION(name, parameters) EXPECT_FUNCTION(name, int, parameters)
#define EXPECT_CONSTANT(name, original, value) EXPECT_EQ(std::int64_t(name), std::int64_t(original));

TEST(Drivers, OpenClMatchesItsHeader) {
#ifdef CL_VERSION_1_2
  using namespace isokern::opencl;
  ISOKERN_OPENCL_FUNCTIONS(EXPECT_FUNCTION)
  ISOKERN_OPENCL_CONSTANTS(EXPECT_CONSTANT)
#else
  SKIP_FOR_LACK_OF("CL/cl.h");
#endif
}

TEST(Drivers, CudaMatchesItsHeaders) {
#ifdef CUDA_VERSION
  using namespace isokern::cuda;
  ISOKERN_CUDA_FUNCTIONS(EXPECT_STATUS_FUNCTION)
  ISOKERN_CUDA_GRAPH_FUNCTIONS(EXPECT_STATUS_FUNCTION)
#define EXPECT_FIELD(Ours, field, Theirs, original) \
  EXPECT_EQ(offsetof(Ours, field), offsetof(Theirs, original));
  EXPECT_EQ(sizeof(KernelNode), sizeof(CUDA_KERNEL_NODE_PARAMS_v2));
  EXPECT_FIELD(KernelNode, groups, CUDA_KERNEL_NODE_PARAMS_v2, gridDimX)
  EXPECT_FIELD(KernelNode, threads, CUDA_KERNEL_NODE_PARAMS_v2, blockDimX)
  EXPECT_FIELD(KernelNode, shared_bytes, CUDA_KERNEL_NODE_PARAMS_v2, sharedMemBytes)
  EXPECT_FIELD(KernelNode, arguments, CUDA_KERNEL_NODE_PARAMS_v2, kernelParams)
  EXPECT_EQ(sizeof(CopyNode), sizeof(CUDA_MEMCPY3D));
  EXPECT_FIELD(CopyNode, from.memory_type, CUDA_MEMCPY3D, srcMemoryType)
  EXPECT_FIELD(CopyNode, from.device, CUDA_MEMCPY3D, srcDevice)
  EXPECT_FIELD(CopyNode, to.memory_type, CUDA_MEMCPY3D, dstMemoryType)
  EXPECT_FIELD(CopyNode, to.device, CUDA_MEMCPY3D, dstDevice)
  EXPECT_FIELD(CopyNode, width, CUDA_MEMCPY3D, WidthInBytes)
  EXPECT_FIELD(CopyNode, depth, CUDA_MEMCPY3D, Depth)
#if CUDA_VERSION >= 12050
  ISOKERN_CUDA_NEWER_FUNCTIONS(EXPECT_STATUS_FUNCTION)
#endif
  ISOKERN_CUDA_CONSTANTS(EXPECT_CONSTANT)
  ISOKERN_NVRTC_FUNCTIONS(EXPECT_STATUS_FUNCTION)
#else
  GTEST_SKIP() << "the CUDA toolkit is not installed";
#endif
}

// Otherwise every test of CUDA would quietly fall away.
TEST(Drivers, AnInstalledCudaIsUsed) {
#ifdef CUDA_VERSION
  EXPECT_TRUE(support::has_nvrtc());
  for (const ik::AbsentBackend& absent : ik::absent_backends()) {
    if (absent.kind != ik::DeviceKind::cuda) continue;
    EXPECT_TRUE(absent.reason.starts_with("libcuda.so.1 was not found") ||
                absent.reason.starts_with("CUDA failed to start"))
        << absent.reason;
  }
#else
  GTEST_SKIP() << "the CUDA toolkit is not installed";
#endif
}

}  // namespace
