// Mixed work from 8 threads must hold memory, handles and the cache flat.
#include <malloc.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "support/devices.hpp"
#include "support/reference.hpp"

namespace {

DEVICE_SUITE(Soak);

constexpr int thread_count = 8, operations_in_a_round = 8;

struct Footprint {
  std::size_t heap = mallinfo2().uordblks;
  std::size_t on_device = ik::Device().memory_usage().in_use;
  std::ptrdiff_t files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  std::ptrdiff_t mappings = [] {
    std::ifstream maps("/proc/self/maps");
    return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  }();
};

void work(int thread, int rounds, int first_kernel, int kernels) {
  for (int round = 0, made = 0; round < rounds; ++round) {
    const int n = 64 * (1 + (round * 7 + thread) % 16);
    const ik::Array x = ik::asarray(std::vector<int>(n, round));
    const ik::Array y = x * 3 + thread;
    x += y;
    int expected = 4 * round + thread;
    if (made < kernels && round % (rounds / kernels) == 0) {
      const int number = first_kernel + thread * kernels + made++;
      ik::ElementwiseKernel("int *x", "x[i] += " + std::to_string(number))(x);
      expected += number;
    }
    ASSERT_EQ(ik::sum(x.reshape({2, -1}) - y.reshape({2, -1})).item<std::int64_t>(),
              std::int64_t(n) * (expected - 3 * round - thread));
  }
}

Footprint after(int operations, int first_kernel, int kernels) {
  {
    std::vector<std::jthread> threads(thread_count);
    for (int t = 0; t < thread_count; ++t) {
      threads[t] = std::jthread(work, t, operations / operations_in_a_round / thread_count, first_kernel,
                                kernels / thread_count);
    }
  }
  ik::Device().synchronize();
  return {};
}

// The first half fills whatever is bounded. The second half must then add nothing.
void soak(int operations, int kernels, std::size_t heap_slack) {
  const Footprint warm = after(operations / 2, 0, kernels / 2),
                  end = after(operations / 2, kernels / 2, kernels / 2);
  EXPECT_LE(end.heap, warm.heap + heap_slack);
  EXPECT_EQ(end.on_device, warm.on_device);
  EXPECT_LE(end.files, warm.files);
  EXPECT_LE(end.mappings, warm.mappings + 64);
  EXPECT_LE(ik::cache_info().bytes, ik::cache_info().limit_bytes);
}

TEST_P(Soak, ManyOperations) { soak(40'000, 0, 1 << 20); }

TEST_P(Soak, HugeWithManyKernels) {
  if (!device().info().is_gpu && device().kind() == ik::DeviceKind::opencl)
    GTEST_SKIP() << "PoCL keeps what it compiles";
  constexpr int operations = 1'000'000, kernels = 2000;
  // NVIDIA's OpenCL compiler loses 10 KB for each kernel, so there they come from the disk cache.
  if (device().kind() == ik::DeviceKind::opencl) {
    for (const int first : {0, kernels / 2}) after(operations / 2, first, kernels / 2);
  }
  soak(operations, kernels, 8 << 20);
}

}  // namespace
