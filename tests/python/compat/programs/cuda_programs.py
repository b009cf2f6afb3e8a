"""What PyCUDA's users write. Every result is checked against NumPy."""

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
import pycuda.tools
from pycuda import cumath, curandom, gpuarray
from pycuda.compiler import SourceModule
from pycuda.elementwise import ElementwiseKernel
from pycuda.reduction import ReductionKernel
from pycuda.scan import InclusiveScanKernel
from record import record

rng = np.random.default_rng(0)
a, b = rng.random((2, 32, 32), "f4")
module = SourceModule(
    """
    #include <stdio.h>
    #include <math.h>
    extern "C" __global__ void scale(float *out, const float *__restrict__ x, float s, int n) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        out[i] = s * x[i];
    }
    __global__ void product(float *a, float *b, float *c) {
      __shared__ float left[TILE][TILE], right[TILE][TILE];
      const unsigned x = threadIdx.x, y = threadIdx.y;
      const unsigned row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
      float sum = 0;
      for (int first = 0; first < 32; first += TILE) {
        left[y][x] = a[row * 32 + first + x];
        right[y][x] = b[(first + y) * 32 + column];
        __syncthreads();
        for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
        __syncthreads();
      }
      c[row * 32 + column] = sum;
    }
    __global__ void histogram(const float *x, int *bins, float2 range) {
      extern __shared__ int own[];
      if (threadIdx.x < 4) own[threadIdx.x] = 0;
      __syncthreads();
      atomicAdd(own + (int)floorf((x[blockIdx.x * blockDim.x + threadIdx.x] - range.x) * range.y), 1);
      __syncthreads();
      if (threadIdx.x < 4) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
    }""",
    options=["-DTILE=8", "-Xptxas", "-v"],
)
scale, product, histogram = map(module.get_function, ("scale", "product", "histogram"))

out = np.empty_like(a)
scale(cuda.Out(out), cuda.In(a), np.float32(2), np.int32(a.size), block=(64, 1, 1), grid=(2, 1))
record("In and Out", out, 2 * a)
bins = np.zeros(4, "i4")
histogram(
    cuda.In(a), cuda.InOut(bins), gpuarray.vec.make_float2(0, 4), block=(64, 1, 1), grid=(16,), shared=16
)
record("histogram", bins, np.bincount((a * 4).astype(int).ravel()))

start, end, stream = cuda.Event(), cuda.Event(), cuda.Stream()
memory, x, y = cuda.mem_alloc(a.nbytes), gpuarray.to_gpu(a), gpuarray.to_gpu_async(b, stream=stream)
start.record()
product(x, y.gpudata, memory, block=(8, 8, 1), grid=(4, 4), stream=stream)
assert start.time_till(end.record().synchronize()) > 0 and end.query()
cuda.memcpy_dtoh(out, memory)
record("product", out, a @ b, rtol=1e-5)

cuda.memset_d32(memory, 0, a.size)
scale.prepare("PPfi").prepared_call((1, 1), (32, 1, 1), memory, x[1].gpudata, 3, 32)
cuda.memcpy_dtod(x[2].gpudata, memory, 128)
record("prepared", x[2], 3 * a[1])
cuda.memcpy_htod(x.gpudata, a)
if "opencl" not in pycuda.autoinit.device._core.name:
    scale(np.uintp(int(memory) + 4), x, np.float32(1), np.int32(2), block=(1, 1, 1))
    record("addresses", cuda.from_device(int(memory) + 8, 1, "f4"), a[0, 1])

record("operators", (2 * x - y / 3) ** 2 + abs(-x), (2 * a - b / 3) ** 2 + a, rtol=1e-6)
record("functions", cumath.exp(cumath.sin(x)), np.exp(np.sin(a)), rtol=1e-6)
record("comparison", x > y, a > b)
assert (x > y).dtype == gpuarray.sum(x).dtype == np.float32
record("dot", gpuarray.dot(x, y), np.vdot(a, b), rtol=1e-5)
record("max", gpuarray.max(x.T[::2]), a.T[::2].max())
record("if_positive", gpuarray.if_positive(x - y, x, y), np.maximum(a, b))
record("reshape", x.reshape(16, 64, order="F"), a.reshape(64, 16).T)
record("arange", gpuarray.arange(2, 9, 3, dtype=np.int32), [2, 5, 8])
assert 0.4 < curandom.rand((100, 100)).get().mean() < 0.6

pool = pycuda.tools.DeviceMemoryPool()
z = gpuarray.empty(a.shape, a.dtype, pool.allocate)
combine = ElementwiseKernel(
    "float s, const float *x, float *y, float *z",
    "z[i] = mix2(s * x[i], y[i])",
    "combine",
    preamble="__device__ float mix2(float p, float q) { return fmaxf(p, q); }",
)
combine(2, x, y, z)
record("elementwise", z, np.maximum(2 * a, b))
assert pool.active_blocks == 1
distance = ReductionKernel(np.float64, "0", "a + b", "fabs(x[i] - y[i])", "float *x, float *y")
record("reduction", distance(x, y), abs(a - b).sum(dtype="f8"), rtol=1e-12)
record("scan", InclusiveScanKernel(np.int32, "a + b")(gpuarray.to_gpu(bins)), bins.cumsum())

for kind, attempt in [
    (cuda.CompileError, lambda: SourceModule("__global__ void k() { oops; }")),
    (cuda.LogicError, lambda: module.get_function("absent")),
    (cuda.LogicError, lambda: cuda.memcpy_htod(memory, np.ones(9999))),
    (cuda.LogicError, lambda: scale(memory, memory, np.float32(1), np.int32(0), block=(1 << 20, 1, 1))),
    (cuda.MemoryError, lambda: cuda.mem_alloc(2**50)),
    (ValueError, lambda: scale(memory, memory, np.float32(1), np.int32(0))),
    (NotImplementedError, lambda: module.get_texref("t")),
]:
    try:
        attempt()
    except kind:
        continue
    raise AssertionError(f"no {kind.__name__}")
pycuda.autoinit.context.synchronize()
