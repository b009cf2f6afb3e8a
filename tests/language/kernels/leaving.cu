// Kernels some of whose items leave before a barrier. They take x and its length.
#define BLOCK 32

__global__ void reverse(int *x, int n) {
  __shared__ int part[BLOCK];
  const int t = threadIdx.x, first = blockIdx.x * BLOCK;
  if (first + t >= n) return;
  const int own = x[first + t], count = min(BLOCK, n - first);
  part[t] = own;
  __syncthreads();
  x[first + t] = part[count - 1 - t];
}

__device__ void mirror(int *x, int *part, int count) {
  const int t = threadIdx.x;
  if (t >= count) { return; }
  part[t] = x[t];
  __syncthreads();
  x[t] = part[count - 1 - t];
}

__global__ void reverse_in_helper(int *x, int n) {
  __shared__ int part[BLOCK];
  const int first = blockIdx.x * BLOCK;
  mirror(x + first, part, min(BLOCK, n - first));
}

__global__ void reverse_under_if(int *x, int n) {
  __shared__ int part[BLOCK];
  const int t = threadIdx.x, first = blockIdx.x * BLOCK;
  if (first + t < n) {
    part[t] = x[first + t];
    __syncthreads();
    x[first + t] = part[min(BLOCK, n - first) - 1 - t];
  }
}

struct Sum { int total, count; };

__device__ Sum sum_of(int *part, int value, int count) {
  const int t = threadIdx.x;
  part[t] = value;
  for (int d = BLOCK / 2; d > 0; d /= 2) {
    __syncthreads();
    if (t < d && t + d < count) part[t] += part[t + d];
  }
  __syncthreads();
  const Sum sum = {part[0], count};
  return sum;
}

__global__ void sums(int *x, int n) {
  __shared__ int part[BLOCK];
  const int t = threadIdx.x, first = blockIdx.x * BLOCK;
  if (first + t >= n) return;
  const int total = sum_of(part, x[first + t], min(BLOCK, n - first)).total;
  if (t == 0) x[first] = total;
}

__global__ void sums_by_leaving(int *x, int n) {
  __shared__ int part[BLOCK];
  const int t = threadIdx.x, first = blockIdx.x * BLOCK;
  part[t] = first + t < n ? x[first + t] : 0;
  int d = BLOCK;
  do {
    __syncthreads();
    d /= 2;
    if (t >= d) return;
    part[t] += part[t + d];
  } while (d > 1);
  if (first < n) x[first] = part[0];
}

__global__ void rounds(int *x, int n) {
  __shared__ int left[8];
  const int t = threadIdx.x;
  left[t] = left[t + 4] = 0;
  __syncthreads();
  for (int round = 0;; ++round) {
    if (round % 2) continue;
    if (round == 2 * n) break;
    if (round == 2 * t) return;
    atomicAdd(&left[round], 1);
    __syncthreads();
    x[t] += left[round];
  }
}
