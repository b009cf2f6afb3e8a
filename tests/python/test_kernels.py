"""Kernels from text, random numbers, the pool and the profiler, as Python sees them."""

import json
import pickle

import numpy as np
import pytest
from checks import assert_same

import isokern as ik


def test_elementwise_takes_views_and_expressions(device):
    kernel = ik.ElementwiseKernel("const float *x, float s, float *y", "y[i] = s * x[i]")
    x, y = ik.asarray(np.arange(6, dtype="f4"), device=device), ik.asarray(np.zeros(6, "f4"), device=device)
    kernel(x + 1, 2.5, y[::-1], slice=slice(1, None, 2))
    assert y.tolist() == [15, 0, 10, 0, 5, 0]
    assert [p.name for p in kernel.parameters(device) if p.is_written] == ["y"]
    with pytest.raises(TypeError, match="'x'.*float32.*float64"):
        kernel(x.astype("f8"), 1, y)
    with pytest.raises(ValueError, match="'y' has 3 items"):
        kernel(x, 1, y[:3])
    with pytest.raises(TypeError, match="ndarray"):
        kernel(x, 1, np.zeros(6, "f4"))


def test_compile_errors_show_the_users_line(device):
    with pytest.raises(ik.CompileError, match=r"operation:1:\d+.*oops"):
        ik.ElementwiseKernel("float *x", "x[i] = oops")(ik.empty(1, ik.float32, device))


def test_reduction_to_a_struct(device):
    best = ik.struct_dtype("best", [("value", "f4"), ("at", "i8")])
    argmin = ik.ReductionKernel(
        best, reduce_expr="b.value < a.value ? b : a", map_expr="(best){x[i], i}", arguments="const float *x"
    )
    assert argmin(ik.asarray([3, 1, 2, 1], ik.float32, device)).item().tolist() == (1, 1)


def test_programs_in_both_languages(device):
    x = ik.asarray(np.arange(8, dtype="i4"), device=device)
    opencl = ik.Program("kernel void add(global int *x, int k) { x[get_global_id(0)] += k * K; }", "-DK=2")
    opencl.kernel("add")(x, 5, global_size=8)
    cuda = ik.Program(
        "using namespace std; __global__ void neg(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= -1; }"
    )
    cuda.kernel("neg")(x, grid=2, block=3)
    assert x.tolist() == [-10, -11, -12, -13, -14, -15, 16, 17]
    with pytest.raises(TypeError, match="global_size"):
        cuda.kernel("neg")(x)


def test_what_a_dim3_leaves_out_is_one():
    x = ik.zeros(1, ik.int32, device="cpu")
    text = "__global__ void f(int *x) { dim3 a = {4, 5}, b = {7,}; *x = a.x * a.y * a.z * b.x * b.y * b.z; }"
    ik.Program(text).kernel("f")(x, grid=1, block=1)
    assert x.tolist() == [140]


@pytest.mark.parametrize("engine", [ik.random.Philox, ik.random.Threefry])
def test_draws_are_the_cpus_and_resume(device, engine):
    rng = engine(42, device)
    first = rng.normal(1000)
    saved = pickle.dumps(rng)
    assert_same(first, engine(42, "cpu").normal(1000).get())
    assert_same(pickle.loads(saved).normal(1000), rng.normal(1000).get())
    assert abs(first.get().std() - 1) < 0.1


def test_the_pool_has_a_limit(device):
    usage = device.memory_usage()
    device.set_memory_limit(usage["in_use"] + 100 * 10**6)
    try:
        ik.empty(60 * 10**6, ik.uint8, device)
        kept = ik.empty(80 * 10**6, ik.uint8, device)
        assert device.memory_usage()["in_use"] >= kept.nbytes
        with pytest.raises(MemoryError):
            ik.empty(80 * 10**6, ik.uint8, device)
    finally:
        device.set_memory_limit(usage["limit"])


def test_profiler(device, tmp_path):
    with ik.Profiler() as profiler:
        ik.asarray(np.ones(100), device=device).sum().item()
    assert {"upload", "kernel", "download"} <= {record.phase for record in profiler.records()}
    assert device.name in profiler.table()
    profiler.write_chrome_trace(tmp_path / "trace.json")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]


def test_64_kb_of_dynamic_shared_memory(device):
    kernel = ik.Program("""
        __global__ void turn(int *x) {
          extern __shared__ int kept[];
          for (int k = threadIdx.x; k < 16384; k += blockDim.x) kept[k] = x[k];
          __syncthreads();
          for (int k = threadIdx.x; k < 16384; k += blockDim.x) x[k] = kept[16383 - k];
        }""").kernel("turn")
    x = ik.arange(16384, dtype="i4", device=device)
    if device.kind == "opencl" and device.local_memory_bytes < 1 << 16:
        with pytest.raises(ValueError, match="65536 bytes of local memory"):
            kernel(x, grid=1, block=64, shared_bytes=1 << 16)
    else:
        kernel(x, grid=1, block=64, shared_bytes=1 << 16)
        assert x.tolist() == list(range(16383, -1, -1))
