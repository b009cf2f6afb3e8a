// CUDA C as people write it: no address spaces, C++ casts, and a struct's tag as its name.
#include <cuda_runtime.h>
#include <math.h>

#define TILE 8
typedef unsigned int uint;
struct Range { float low, high; };
__constant__ float weights[3] = {1, 2, 3};
extern __shared__ int part[];

__device__ __forceinline__ float total(const float *values, int count) {
  float sum = 0;
  for (const float *end = values + count; values < end; ++values) sum += *values;
  return sum;
}
__device__ float *row_of(float *matrix, int row, int width) { return matrix + row * width; }
__host__ __device__ inline int twice(int x) { return 2 * x; }
__host__ __device__ inline float twice(float x) { return float(twice(int(x))) + 0.5f; }

extern "C" {
__global__ void __launch_bounds__(64) multiply(const float *a, const float *b, float *c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = threadIdx.x + blockIdx.x * TILE;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  row_of(c, row, n)[column] = sum;
}
}

__global__ void sums(const int *__restrict__ in, int *out, uint count) {
  int local = 0, *mine, half = blockDim.x / 2;
  for (uint k = blockIdx.x * blockDim.x + threadIdx.x; k < count; k += blockDim.x * gridDim.x) local += __ldg(&in[k]);
  mine = &part[threadIdx.x];
  *mine = local;
  for (; half > 0; half >>= 1) {
    __syncthreads();
    if (threadIdx.x < half) *mine += mine[half];
  }
  if (threadIdx.x == 0) atomicAdd(out, part[0]);
}

__global__ void spellings(float3 *points, float *out) {
  float own[2] = {4, 5}, sine, cosine;
  Range range = {-1, 1};
  const float3 point = points[1];
  const float4 four = make_float4(1, 2, 3, 4);
  unsigned long long big = 1ULL << 40;
  sincosf(0, &sine, &cosine);
  points[0] = make_float3(point.z, point.y, point.x);
  *out++ = sizeof(float3);
  *out++ = total(own, 2) + total(weights, 3) + total(reinterpret_cast<const float *>(points + 1), 3);
  *out++ = twice(3) + twice(3.f);
  *out++ = abs(-3) - 4;
  *out++ = fminf(range.high, 7) + sqrtf(16) + __expf(0) + powf(2, 3) + cosine + four.w;
  *out++ = __popc(7) + __clz(1) + __ffs(8) + __ffs(0) + __popcll(big - 1) + __float2int_rn(2.5f) + (__brev(1) >> 31);
  *out++ = __int_as_float(__float_as_int(1.5f)) + static_cast<int>(2.75) + max(1, 2.5);
}
