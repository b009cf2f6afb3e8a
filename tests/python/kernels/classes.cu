// CUDA C++, with vector operators as a header of helpers defines them.
#include <cuda_fp16.h>
#include <pycuda-complex.hpp>

typedef unsigned int uint;
#define HELPER inline __host__ __device__
HELPER float2 make_float2(float s) { return make_float2(s, s); }
HELPER float3 make_float3(float s) { return make_float3(s, s, s); }
HELPER float3 make_float3(float4 a) { return make_float3(a.x, a.y, a.z); }
HELPER float4 make_float4(float3 a, float w) { return make_float4(a.x, a.y, a.z, w); }
HELPER int2 make_int2(float2 a) { return make_int2(int(a.x), int(a.y)); }
HELPER float2 operator-(float2 &a) { return make_float2(-a.x, -a.y); }
HELPER float2 operator*(float2 a, float s) { return make_float2(a.x * s, a.y * s); }
HELPER float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
HELPER float3 operator*(float s, float3 a) { return make_float3(a.x * s, a.y * s, a.z * s); }
HELPER float4 operator+(float4 a, float4 b) { return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }
HELPER void operator+=(float4 &a, float s) { a.x += s; a.y += s; a.z += s; a.w += s; }
HELPER void operator/=(float3 &a, float s) { a.x /= s; a.y /= s; a.z /= s; }
HELPER float2 fminf(float2 a, float2 b) { return make_float2(fminf(a.x, b.x), fminf(a.y, b.y)); }
HELPER int2 max(int2 a, int2 b) { return make_int2(max(a.x, b.x), max(a.y, b.y)); }
HELPER float clamp(float f, float a, float b) { return fmaxf(a, fminf(f, b)); }
HELPER uint clamp(uint f, uint a, uint b) { return max(a, min(f, b)); }
HELPER float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HELPER float length(float3 a) { return sqrtf(dot(a, a)); }
HELPER float3 fabs(float3 v) { return make_float3(fabs(v.x), fabs(v.y), fabs(v.z)); }
HELPER float3 floorf(float3 v) { return make_float3(floorf(v.x), floorf(v.y), floorf(v.z)); }
HELPER float2 fmodf(float2 a, float2 b) { return make_float2(fmodf(a.x, b.x), fmodf(a.y, b.y)); }
HELPER int2 abs(int2 v) { return make_int2(abs(v.x), abs(v.y)); }
HELPER double __shfl_down(double v, unsigned d, int width = 32) {
  return __hiloint2double(__shfl_down(__double2hiint(v), d, width), __shfl_down(__double2loint(v), d, width));
}

__global__ void vectors(float4 *x) {
  float4 v = x[0] + x[0];
  v += 1.f;
  float3 p = fabs(make_float3(v) + -2.f * make_float3(4.f));
  p /= 2;
  float2 q = fminf(make_float2(3.5f) * 2.f, fmodf(make_float2(9, 20), make_float2(5, 12)));
  const int2 k = abs(max(make_int2(-q), make_int2(-5, -5)));
  x[0] = make_float4(floorf(p), clamp(length(p), 0.f, 2.f) + k.x * 10 + k.y * 100 + __shfl_down(0.5, 0));
}

template <class T> __device__ pycuda::complex<T> square(pycuda::complex<T> z) { return z * z; }

__global__ void numbers(pycuda::complex<float> *z, pycuda::complex<float> w, half *h, half2 *pairs) {
  const int t = threadIdx.x;
  pycuda::complex<float> sum, turn(0, 1);
  sum += square(z[t]) * 2.f + conj(w) / turn;
  sum.imag(sum.imag() + norm(w) + abs(w) + exp(turn * 0.f).real());
  z[t] = sum;
  half a = h[t], b = 0.1f;
  a += b * a;
  h[t] = a > b ? -a : half(float(a) * 2);
  pairs[t] = pairs[t] * half2(a, b);
}

template <class T> struct Scratch {
  __device__ operator T *() { extern __shared__ int words[]; return (T *)words; }
};

template <class T, int items> __device__ T block_sum(T v) {
  T *part = Scratch<T>();
  part[threadIdx.x] = v;
  for (int d = items / 2; d > 0; d /= 2) {
    __syncthreads();
    if (threadIdx.x < d) part[threadIdx.x] += part[threadIdx.x + d];
  }
  __syncthreads();
  const auto total = part[0];
  __syncthreads();
  return total;
}

template <class T> __device__ void pass_on(T &v, const T &step) { v = __shfl_xor_sync(~0u, v, 1) + step; }

__global__ void templates(int *x) {
  auto own = x[threadIdx.x];
  pass_on(own, x[threadIdx.x]);
  x[threadIdx.x] = x[threadIdx.x] + block_sum<int, 64>(own) + block_sum<float, 64>(0.5f);
}
