// CUDA C that needs no C++.
#include <assert.h>
#include <cuComplex.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>

struct Span { int low, high; };
__constant__ float weights[2][3];
__constant__ float scale = 2, offsets[] = {10, 20};
__device__ volatile Span span = {3, 4};
__device__ unsigned calls;

__device__ float dot3(const float *p, float v) { return (p[0] + p[1] + p[2]) * v; }

__global__ void weigh(float *x) {
  atomicAdd(&calls, 1);
  x[threadIdx.x] = scale * dot3(weights[1], x[threadIdx.x]) + offsets[1] + span.high + sizeof(weights);
}

__global__ void halves(const __half *x, const half2 *y, __half *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float2 both = __half22float2(y[i]);
  out[i] = __hadd(x[i], __float2half(both.x));
  out[n + i] = __hfma(x[i], __low2half(y[i]), __high2half(y[i]));
  out[2 * n + i] = __high2half(__hmul2(y[i], __half2half2(x[i])));
  out[3 * n + i] = __int2half_rd(__hadd(i, i) * 7);
}

__global__ void rotate(cuDoubleComplex *z) {
  const cuDoubleComplex w = make_cuDoubleComplex(3, 4);
  z[threadIdx.x] = cuCadd(cuCdiv(cuCmul(z[threadIdx.x], w), make_cuDoubleComplex(0, cuCabs(w))), cuConj(w));
}

__global__ void draw(curandState *states, double *out, int n) {
  const int t = threadIdx.x;
  curand_init(7, t, 2, &states[t]);
  curandState own = states[t];
  for (int k = 0; k < 6; ++k) out[t * n + k] = k < 3 ? (double)curand(&own) : curand_uniform(&own);
  for (int k = 6; k < n; ++k) out[t * n + k] = t == 0 ? curand_normal(&own) : curand_poisson(&own, t == 1 ? 3 : 50);
}

__global__ void special(const double *p, double *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[i] = erfinv(p[i]), out[n + i] = erfinvf(p[i]);
  out[2 * n + i] = normcdfinv(p[i]), out[3 * n + i] = normcdf(-37 * p[i]), out[4 * n + i] = normcdff(-8 * (float)p[i]);
}

__global__ void assorted(const float *x, double *out) {
  const clock_t start = clock();
  dim3 d(1, 2), place = threadIdx;
  const dim3 e = dim3(5);
  int bytes[2];
  float4 v = make_float4(1, 2, 3, 4);
  assert(x[0] < 100);
  memset(bytes, 1, sizeof bytes);
  memcpy(bytes + 1, x, 4);
  v[1] += __ldcs(x);
  out[0] = d.y + 10 * d.z + 100 * e.x + 1000 * e.y + place.x;
  out[1] = bytes[0], out[2] = bytes[1], out[3] = v[1];
  out[4] = __float2uint_ru(x[0]) + 10 * __double2ll_rd(-x[0]);
  out[5] = __int2float_rz(16777219), out[6] = __double2float_ru(1 + 1e-12);
  __stcs(out + 7, __byte_perm(0x33221100, 0x77665544, 0x0725) + (clock() == start - 1));
}
