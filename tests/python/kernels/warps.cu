// Each kernel takes x and writes rows of out, with a column for each thread.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

#define ALL 0xffffffff
#define START \
  const int t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % warpSize, size = blockDim.x * blockDim.y; \
  const int i = blockIdx.x * size + t; \
  FORM
#define OUT(row) out[(row) * size * gridDim.x + i]
#ifdef FIBERS
#define FORM volatile char too_large_for_loops[4096]; too_large_for_loops[0] = 0;
#else
#define FORM
#endif

__global__ void shuffles(const double *x, double *out) {
  START
  const double v = x[i];
  OUT(0) = __shfl_sync(ALL, v, 37);
  OUT(1) = __shfl_up_sync(ALL, (float)v, 3);
  OUT(2) = __shfl_down_sync(ALL, (int)v, 3, 8);
  OUT(3) = __shfl_xor_sync(ALL, (long long)v, 9, 16);
  OUT(4) = __shfl(v, lane + 1, 4) + __shfl_down(__shfl_up(v, 1), 2);
  OUT(5) = __ballot_sync(ALL, v > 50);
  OUT(6) = __any_sync(ALL, v > 97) + 2 * __all(v > 1);
  OUT(7) = __reduce_add_sync(ALL, (int)v) + 10000 * __reduce_max_sync(ALL, (unsigned)v);
  OUT(8) = __match_any_sync(ALL, (int)v % 3);
  OUT(9) = __syncthreads_count(v > 50) + 1000 * __syncthreads_or(v > 98) + 2000 * __syncthreads_and(v >= 0);
}

__device__ float warp_sum(float v) {
  for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_xor_sync(ALL, v, d);
  return v;
}

__shared__ float part[32];

// Numbers those who call it from 100, with one atomic operation for each warp.
__device__ int ticket(int lane) {
  static __shared__ int issued[3];
  const unsigned callers = __activemask(), rank = __popc(callers & ((1u << lane) - 1));
  const int warp = (threadIdx.y * blockDim.x + threadIdx.x) / 32;
  int first;
  if (rank == 0) issued[warp] = 100, first = atomicAdd(&issued[warp], __popc(callers));
  return __shfl_sync(callers, first, __ffs(callers) - 1) + rank;
}

__global__ void some_warps(const double *x, double *out) {
  START
  if (x[i] > 50) OUT(4) = ticket(lane);
  float v = warp_sum(x[i]);
  if (lane == 0) part[t / 32] = v;
  __syncthreads();
  OUT(0) = t < 32 ? warp_sum(t < size / 32 ? part[t] : 0) : -1;
  if (t / 32 == 1) {
    const unsigned odd = __ballot_sync(ALL, lane % 2);
    if (lane % 2) OUT(1) = __reduce_add_sync(odd, lane) + __shfl_sync(odd, t, 5);
    else OUT(1) = __ballot_sync(~odd, lane < 8);
  }
  int rounds = 0;
  for (int left = x[i]; __any_sync(ALL, left > 0); left -= 10) ++rounds;
  OUT(2) = rounds;
  __syncthreads();
  if (t >= 32) return;
  part[lane] = x[i];
  __syncwarp();
  OUT(3) = part[31 - lane];
}

__device__ float tile_sum(cg::thread_block_tile<8> tile, float v) {
  for (int d = tile.size() / 2; d > 0; d /= 2) v += tile.shfl_down(v, d);
  return tile.shfl(v, 0);
}

__global__ void tiles(const double *x, double *out) {
  __shared__ double all[96];
  START
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  all[block.thread_rank()] = x[i];
  block.sync();
  OUT(0) = all[block.size() - 1 - t] + block.group_index().x;
  OUT(1) = tile_sum(tile, x[i]);
  OUT(2) = cg::reduce(tile, (int)x[i], cg::greater<int>());
  OUT(3) = tile.thread_rank() + 10 * tile.meta_group_rank() + 1000 * tile.ballot(x[i] > 50);
  cg::sync(tile);
  OUT(4) = cg::exclusive_scan(tile, x[i]);
}
