// Sums of 64 items that count on a warp's items running together. They leave it in x[0].
__global__ void looped(int *x, int n) {
  volatile __shared__ int v[64];
  const int t = threadIdx.x;
  int d;
  v[t] = x[t];
  __syncthreads();
  if (t < 32) for (d = 32; d; d /= 2) v[t] += v[t + d];
  if (t == 0) x[0] = v[0];
}

__device__ void finish(volatile int *v, int t) {
  v[t] += v[t + 32];
  v[t] += v[t + 16];
  v[t] += v[t + 8];
  v[t] += v[t + 4];
  v[t] += v[t + 2];
  v[t] += v[t + 1];
}

__global__ void unrolled(int *x, int n) {
  extern __shared__ int part[];
  const int t = threadIdx.x;
  part[t] = x[t];
  __syncthreads();
  if (t < 32) finish(part, t);
  if (t == 0) x[0] = part[0];
}

__global__ void chained(int *x, int n) {
  __shared__ int part[64];
  const int t = threadIdx.x;
  int sum = part[t] = x[t];
  __syncthreads();
  if (t >= 32) return;
  volatile int *v = part;
#pragma unroll
  for (int d = 32; d > 0; d /= 2) v[t] = sum = sum + v[t + d];
  if (t == 0) x[0] = sum;
}
