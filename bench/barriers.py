"""Times kernels with barriers on the CPU beside the same text on PoCL, and warps on CUDA beside CuPy."""

import argparse
import importlib
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import isokern as ik

OPENCL = """
#define TILE 16
kernel void product(global const float *a, global const float *b, global float *c, int n) {
  local float left[TILE][TILE], right[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void reduction(global const float *a, global const float *b, global float *c, int n) {
  local float part[256];
  const size_t t = get_local_id(0);
  part[t] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint d = get_local_size(0) / 2; d > 0; d >>= 1) {
    if (t < d) part[t] += part[t + d];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) c[get_group_id(0)] = part[0];
}

kernel void stencil(global const float *a, global const float *b, global float *c, int n) {
  local float tile[TILE + 2][TILE + 2];
  const int x = get_local_id(0) + 1, y = get_local_id(1) + 1, i = get_global_id(0), j = get_global_id(1);
  tile[y][x] = a[j * n + i];
  if (x == 1) tile[y][0] = i > 0 ? a[j * n + i - 1] : 0;
  if (x == TILE) tile[y][TILE + 1] = i < n - 1 ? a[j * n + i + 1] : 0;
  if (y == 1) tile[0][x] = j > 0 ? a[(j - 1) * n + i] : 0;
  if (y == TILE) tile[TILE + 1][x] = j < n - 1 ? a[(j + 1) * n + i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  c[j * n + i] = tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x] - 4 * tile[y][x];
}

float total(local float *part, int t, float own) {
  part[t] = own;
  for (int d = 128; d > 0; d /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < d) part[t] += part[t + d];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return part[0];
}

kernel void normalize_in_a_function(global const float *a, global const float *b, global float *c, int n) {
  local float part[256];
  const float own = a[get_global_id(0)];
  c[get_global_id(0)] = own / total(part, get_local_id(0), own);
}

kernel void scan(global const float *a, global const float *b, global float *c, int n) {
  local float part[256];
  const int t = get_local_id(0);
  part[t] = a[get_global_id(0)];
  for (int d = 1; d < get_local_size(0); d *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const float before = t >= d ? part[t - d] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    part[t] += before;
  }
  c[get_global_id(0)] = part[t];
}
"""

CUDA = """
__device__ float warp_sum(float x) {
  for (int d = 16; d > 0; d /= 2) x += __shfl_down_sync(0xffffffff, x, d);
  return x;
}

extern "C" __global__ void shuffled_sums(const float *a, const float *b, float *c, int n) {
  __shared__ float part[32];
  float x = warp_sum(a[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x % warpSize == 0) part[threadIdx.x / warpSize] = x;
  __syncthreads();
  if (threadIdx.x < warpSize) {
    x = warp_sum(threadIdx.x < blockDim.x / warpSize ? part[threadIdx.x] : 0);
    if (threadIdx.x == 0) c[blockIdx.x] = x;
  }
}

extern "C" __global__ void votes_and_scans(const float *a, const float *b, float *c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  float x = a[i];
  for (int round = 0; round < 4; ++round) {
    for (int d = 1; d < 32; d *= 2) {
      const float before = __shfl_up_sync(0xffffffff, x, d);
      if (lane >= d) x += before;
    }
    x += __popc(__ballot_sync(0xffffffff, x > 8));
  }
  c[i] = x;
}
"""

Run = Callable[[], Any]


def milliseconds(*sides: tuple[Run, Run], repeats: int) -> list[float]:
    """The best of several turns."""
    best = [np.inf] * len(sides)
    for _ in range(9):
        for k, (run, wait) in enumerate(sides):
            start = time.perf_counter()
            for _ in range(repeats):
                run()
            wait()
            best[k] = min(best[k], 1e3 * (time.perf_counter() - start) / repeats)
    return best


def pocl_side(name: str, hosts: list[Any], n: int, sizes: Any) -> tuple[Run, Run, Run]:
    cl = importlib.import_module("pyopencl")
    platform = next(p for p in cl.get_platforms() if "Portable" in p.name)
    queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
    arrays = [importlib.import_module("pyopencl.array").to_device(queue, host) for host in hosts]
    kernel = cl.Kernel(cl.Program(queue.context, OPENCL).build(), name)
    return lambda: kernel(queue, *sizes, *(x.data for x in arrays), np.int32(n)), queue.finish, arrays[2].get


def cupy_side(name: str, hosts: list[Any], n: int, sizes: Any) -> tuple[Run, Run, Run]:
    cupy = importlib.import_module("cupy")
    arrays, kernel = [*map(cupy.asarray, hosts), np.int32(n)], cupy.RawKernel(CUDA, name)
    grid = (sizes[0][0] // sizes[1][0],)
    return lambda: kernel(grid, sizes[1], tuple(arrays)), cupy.cuda.Device().synchronize, arrays[2].get


def race(program: ik.Program, name: str, device: ik.Device) -> None:
    n = 8192 if device.is_gpu else 512 if name == "product" else 2048
    sizes = ((n, n), (16, 16)) if name in ("product", "stencil") else ((n * n,), (256,))
    hosts = [*np.random.default_rng(0).random((2, n * n), "f4"), np.zeros(n * n, "f4")]
    arrays, kernel = [ik.asarray(host, device=device) for host in hosts], program.kernel(name)
    run, wait, result = (cupy_side if device.is_gpu else pocl_side)(name, hosts, n, sizes)
    ours, theirs = milliseconds(
        (lambda: kernel(*arrays, n, global_size=sizes[0], local_size=sizes[1]), device.synchronize),
        (run, wait),
        repeats=10 if device.is_gpu else 1,
    )
    np.testing.assert_allclose(arrays[2].get(), result(), 1e-4, 1e-5)
    print(f"{name:26}{ours:9.3f} ms  peer {theirs:9.3f} ms {ours / theirs:6.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    device = ik.device(parser.parse_args().device)
    program = ik.Program(CUDA if device.is_gpu else OPENCL)
    for name in program.kernel_names:
        race(program, name, device)


if __name__ == "__main__":
    main()
