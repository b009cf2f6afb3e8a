// Items that part ways before a barrier, or that talk through volatile memory, behave as they do on CUDA.
#include <numeric>

#include "isokern/isokern.hpp"
#include "language/kernel_files.hpp"

namespace {

// Runs the kernel `f(int *x, int n)` over x = 1, 2, 3 ...
std::vector<int> counted(const ik::Program& program, const char* name, const ik::Launch& launch, int size,
                         int n) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), 1);
  const ik::Array x = ik::asarray(values);
  program.kernel(name)(launch, x, n);
  return x.to_vector<int>();
}

DEVICE_SUITE(Groups);

TEST_P(Groups, MayReturnBeforeABarrier) {
  const ik::Program program(kernel_file("leaving.cu"));
  constexpr int n = 83, block = 32;
  for (const char* name : {"reverse", "reverse_in_helper", "reverse_under_if"}) {
    const std::vector<int> x = counted(program, name, ik::Launch::grid({4}, {block}), n, n);
    for (int k = 0; k < n; ++k) {
      const int first = k / block * block;
      ASSERT_EQ(x[k], std::min(first + block, n) - (k - first)) << name << " at " << k;
    }
  }
  for (const char* name : {"sums", "sums_by_leaving"}) {
    const std::vector<int> x = counted(program, name, ik::Launch::grid({4}, {block}), n, n);
    EXPECT_EQ((std::vector{x[0], x[32], x[64], x[82]}), (std::vector{528, 1552, 1406, 83})) << name;
  }
  // Item t leaves in round t, and until then adds the number of items that are left.
  const std::vector<int> x = counted(program, "rounds", ik::Launch::grid({1}, {4}), 4, 4);
  EXPECT_EQ(x, (std::vector{1, 2 + 3, 3 + 3 + 2, 4 + 3 + 2 + 1}));
}

TEST_P(Groups, ReduceInTheLastWarpThroughVolatileMemory) {
  const ik::Program program(kernel_file("last_warp.cu"));
  for (const char* name : {"looped", "unrolled", "chained"})
    EXPECT_EQ(counted(program, name, ik::Launch::grid({1}, {64}, 256), 64, 64)[0], 2080) << name;
}

TEST(InStep, SaysWhatItCannotDo) {
  const ik::language::ProgramText text{R"(__global__ void f(int *x, int n) {
    if (threadIdx.x >= n) return;
    switch (n) { case 1: __syncthreads(); }
  })"};
  EXPECT_CONTAINS(support::message_of<ik::CompileError>(
                      [&] { ik::language::translate_program(text, {.kind = ik::DeviceKind::opencl}); }),
                  "program:3:5: this kernel returns before a barrier");
}

TEST(InStep, IsNotNeededWhereAllItemsGoTheSameWay) {
  const ik::language::ProgramText text{R"(kernel void f(global int *x, local int *part, int n) {
    if (get_group_id(0) >= n) return;
    for (int d = get_local_size(0) / 2; d > 0; d /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) < d) part[get_local_id(0)] += part[get_local_id(0) + d];
    }
    if (get_local_id(0) > 0) return;
    x[0] = part[0];
  })"};
  EXPECT_EQ(ik::language::translate_program(text, {.kind = ik::DeviceKind::opencl}).text.find("ik_idle"),
            std::string::npos);
}

const char* const volatile_vectors = R"(
  typedef struct { int p, q; } Pair;
  kernel void f(global int *x, int n) {
    local float4 all[4];
    local volatile Pair pairs[4];
    local volatile float4 *v = all;
    const int t = get_local_id(0);
    const Pair own = {t, 1};
    v[t] = (float4)(x[t]);
    v[t] += 1;
    v[t].xy = v[t].zw * 2;
    pairs[t] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    const float4 other = v[3 - t] + *v;
    const Pair theirs = pairs[3 - t];
    x[t] = other.x + v[t].w + 100 * theirs.p;
  })";

TEST_P(Groups, ShareVolatileVectorsAndStructs) {
  EXPECT_EQ(counted(ik::Program(volatile_vectors), "f", {{4}, {4}}, 4, 4), (std::vector{316, 215, 114, 13}));
}

const char* const methods = R"(
  __device__ int place() { return threadIdx.x; }
  struct Tile {
    int *items, mine;
    __device__ Tile(int *items) : items(items), mine(threadIdx.x) {}
    __device__ void put(int value) { items[place()] = value; __syncthreads(); }
    __device__ int mirrored() const;
  };
  __device__ int Tile::mirrored() const { return items[blockDim.x - 1 - threadIdx.x]; }
  __device__ int operator+(const Tile &tile, int more) { return tile.mirrored() + more * blockIdx.x + tile.mine - threadIdx.x; }
  __global__ void f(int *x, int n) {
    __shared__ int items[2];
    Tile tile(items);
    tile.put(x[blockIdx.x * 2 + threadIdx.x]);
    x[blockIdx.x * 2 + threadIdx.x] = tile + n;
  })";

TEST_P(Groups, MethodsKnowTheirItem) {
  const auto run = [] { return counted(ik::Program(methods), "f", ik::Launch::grid({2}, {2}), 4, 10); };
  if (device().info().kind == ik::DeviceKind::opencl) {
    EXPECT_CONTAINS(support::message_of<ik::CompileError>(run), "is C++");
  } else {
    EXPECT_EQ(run(), (std::vector{2, 1, 14, 13}));
  }
}

const char* const tall = R"(
  kernel void f(global int *x, int axis) {
    if (get_local_id(0) == 1) x[get_global_id(axis)] = get_group_id(axis) + get_num_groups(axis);
  }
  kernel void g(global int *x, int axis) {
    if (get_global_id(0) == 255) x[get_global_id(axis)] = -get_global_id(axis);
  })";

TEST_P(Groups, MayBeMoreThanCudaLaunchesAtOnce) {
  constexpr int n = 70000;
  const ik::Program program(tall);
  const std::vector<int> rows = counted(program, "f", {{2, n}, {2, 1}}, n, 1);
  const std::vector<int> layers = counted(program, "f", {{2, 1, n}, {2, 1, 1}}, n, 2);
  const std::vector<int> ungrouped = counted(program, "g", {{256, n}}, n, 1);
  for (int k = 0; k < n; ++k)
    ASSERT_EQ((std::vector{rows[k], layers[k], ungrouped[k]}), (std::vector{n + k, n + k, -k}));
}

TEST(Nvrtc, CompilesTheKernelsOfGroups) {
  if (!support::has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed";
  for (const std::string& text :
       {kernel_file("leaving.cu"), kernel_file("last_warp.cu"), kernel_file("../../python/kernels/habits.cu"),
        std::string(volatile_vectors), std::string(methods)})
    EXPECT_NO_THROW(compile_for_cuda({text}));
  const ik::language::Target target{.kind = ik::DeviceKind::cuda, .nvidia = true};
  EXPECT_NO_THROW(support::compile_with_nvrtc(
      ik::language::program_source(ik::language::translate_program({tall}, target), target, true)));
}

}  // namespace
