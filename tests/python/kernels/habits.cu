// What public CUDA files often do. The part for every device comes first.
#ifndef __CUDACC__
#error "this needs a CUDA compiler"
#endif
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void count(int* out) {
  cg::grid_group grid = cg::this_grid();
  cg::thread_block_tile<16> half_warp = cg::tiled_partition<16>(cg::this_thread_block());
  cg::thread_block_tile<4> quad = cg::tiled_partition<4>(half_warp);
  int* const row = out + 4 * grid.thread_rank();
  row[0] = 10 * quad.meta_group_size() + quad.meta_group_rank();
  row[1] = quad.match_any(threadIdx.x & 1);
  row[2] = 0;
  for (int count = 0; count < grid.size(); ++count) row[2] += 1;
  row[3] = __dp4a(0x01ff0203, (int)threadIdx.x << 16, 7);
}

#ifdef ik_has_cpp
#include <cuda_fp16.h>

#include <limits>
#include <type_traits>

constexpr int depth(int n) { return n < 2 ? 0 : 1 + depth(n / 2); }
struct Shape {
  static constexpr const float scale = 0.5f;
  static constexpr int warps = depth(4);
};

__device__ float warp_total(float x) {
  for (int d = 16; d > 0; d /= 2) x += __shfl_xor_sync(~0u, x, d);
  return x;
}
template <float (*fold)(float), bool is_scaled>
__device__ float over_block(float x) {
  __shared__ float parts[Shape::warps];
  x = fold(x);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = x;
  __syncthreads();
  x = parts[0] + parts[1];
  if constexpr (is_scaled) x *= Shape::scale;
  return x;
}
__global__ void by_pointer(float* x) { x[threadIdx.x] = over_block<warp_total, true>(x[threadIdx.x]); }

struct Span {
  float low, high;
};
__device__ Span joined(Span p, Span q) { return {fminf(p.low, q.low), fmaxf(p.high, q.high)}; }
__global__ void whole_values(float* x, half2* totals) {
  const int k = threadIdx.x;
  const Span span = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), Span{x[k], x[k]}, joined);
  const half2 other = __shfl_xor_sync(~0u, __floats2half2_rn(k & 1, 2), 1);
  x[k] = span.high - span.low + __low2float(other);
  atomicAdd(totals, other);
  atomicAdd(&totals[1].y, __shfl_sync(~0u, other.x, 0));
}

template <class T>
[[nodiscard]] __device__ auto lowest() -> std::conditional_t<std::is_same_v<T, short>, int, T> {
  return std::numeric_limits<T>::lowest();
}
template <class T>
__global__ void fill(T* x) {
  *x = 0;
}
template __global__ void fill<int>(int*);
__global__ void modern(float* x) {
  const auto place = [](int k) -> int { return k + threadIdx.x; };
  float value = x[place(0)];
  reinterpret_cast<unsigned&>(value) ^= 1u << 31;
  x[threadIdx.x] = value + lowest<short>() + (lowest<float>() == -FLT_MAX);
}
#endif
