#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include <stdexcept>

#include "cuda_kernels.hpp"

namespace bench::cuda {
namespace {

constexpr int threads = 256, planes = 4;

__global__ void combine_kernel(const float4* a, const float4* b, float4* c) {
  const long at = long(blockIdx.x) * threads + threadIdx.x;
  const float4 p = a[at], q = b[at];
  c[at] = make_float4(5 * p.x + 6 * q.x, 5 * p.y + 6 * q.y, 5 * p.z + 6 * q.z, 5 * p.w + 6 * q.w);
}

__global__ void fill_kernel(float4* out) {
  const long at = long(blockIdx.x) * threads + threadIdx.x;
  out[at] = make_float4(at, at + 1, at + 2, at + 3);
}

template <int side>
__global__ void laplacian_kernel(const double* __restrict__ field, double* __restrict__ out) {
  constexpr long row = side + 2, plane = row * row;
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
#pragma unroll
  for (int k = 0; k < planes; ++k) {
    const long z = blockIdx.z * planes + k;
    const double* u = field + (z + 1) * plane + (y + 1) * row + x + 1;
    out[(z * side + y) * side + x] = u[plane] + u[-plane] + u[row] + u[-row] + u[1] + u[-1] - 6 * u[0];
  }
}

__global__ void small_sum_kernel(const float4* items, float* out) {
  const float4 p = items[threadIdx.x], q = items[threadIdx.x + 32];
  float sum = (p.x + p.y + p.z + p.w) + (q.x + q.y + q.z + q.w);
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x == 0) *out = sum;
}

cudaStream_t on(void* stream) { return static_cast<cudaStream_t>(stream); }

void check(cudaError_t status = cudaGetLastError()) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

void copy(void* stream, const float* from, float* to, long n) {
  check(cudaMemcpyAsync(to, from, 4 * n, cudaMemcpyDeviceToDevice, on(stream)));
}

void combine(void* stream, const float* a, const float* b, float* c, long n) {
  combine_kernel<<<n / 4 / threads, threads, 0, on(stream)>>>((const float4*)a, (const float4*)b, (float4*)c);
  check();
}

void fill(void* stream, float* out, long n) {
  fill_kernel<<<n / 4 / threads, threads, 0, on(stream)>>>((float4*)out);
  check();
}

void laplacian(void* stream, const double* field, double* out, int side) {
  if (side != 512) throw std::invalid_argument("the stencil is written for 512^3 points");
  laplacian_kernel<512><<<dim3(side / 64, side / 4, side / planes), dim3(64, 4), 0, on(stream)>>>(field, out);
  check();
}

float small_sum(void* stream, const float* items) {
  static float* const result = [] {
    float* host = nullptr;
    check(cudaMallocHost(&host, sizeof *host));
    return host;
  }();
  small_sum_kernel<<<1, 32, 0, on(stream)>>>((const float4*)items, result);
  check();
  check(cudaStreamSynchronize(on(stream)));
  return *result;
}

void cub_sum(void* stream, Scratch scratch, const float* items, float* out, long n) {
  check(cub::DeviceReduce::Sum(scratch.memory, scratch.bytes, items, out, int(n), on(stream)));
}

void cub_scan(void* stream, Scratch scratch, const float* items, float* out, long n) {
  check(cub::DeviceScan::InclusiveSum(scratch.memory, scratch.bytes, items, out, int(n), on(stream)));
}

void cub_sort(void* stream, Scratch scratch, const unsigned* keys, unsigned* out, long n, int bits) {
  check(
      cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, keys, out, int(n), 0, bits, on(stream)));
}

}  // namespace bench::cuda
