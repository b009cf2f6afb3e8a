"""Kernels from text."""

import struct

import numpy as np
from common import both_ways, expect, raises, reals

import isokern as ik

X = reals(1, 64, dtype="float32")
SHARED = {"name": "released", "options": ["-DTWO=2"], "math": "same_bits", "language": "opencl"}
TWICE = "float twice(float x) { return TWO * x; }"


def described(parameters):
    assert all(isinstance(p, ik.KernelParameter) for p in parameters)
    return [(p.name, p.dtype, p.is_array, p.is_used, p.is_written) for p in parameters]


def elementwise(device):
    x = ik.asarray(X)
    text = {"arguments": "float *out, const float *x, float s", "operation": "out[i] = twice(x[i]) + s"}
    for kernel in both_ways(ik.ElementwiseKernel, **text, preamble=TWICE, only=SHARED):
        out, want = ik.asarray(0 * X), 0 * X
        assert kernel(out, x, 1, range=range(4)) is None
        kernel(out, x, np.float32(2), slice=slice(8, None, 2), device=device)
        want[:4], want[8::2] = 2 * X[:4] + 1, 2 * X[8::2] + 2
        expect(out, want)
    assert described(kernel.parameters(device=device)) == [
        ("out", np.float32, True, True, True),
        ("x", np.float32, True, True, False),
        ("s", np.float32, False, True, False),
    ]
    assert "twice" in kernel.source(out, x, 1, range=range(4), slice=None, device=device)
    out = ik.asarray(0 * X)
    kernel(out[::-1], x + x, 0)
    expect(out, 4 * X[::-1])
    for kind, arguments in [(TypeError, (out, ik.asarray(X, "f8"), 1)), (ValueError, (out, x[:3], 1))]:
        with raises(kind):
            kernel(*arguments)

    body = ik.struct_dtype("body", [("place", ik.dtype("float4")), ("id", "i4")])
    bodies, z = ik.zeros(3, body), ik.asarray([1 + 2j] * 3, ik.complex64)
    ik.ElementwiseKernel(
        "body *b, cfloat_t *z",
        """const float4 v = (float4)(1, 2, 3, 4) * (float)i;
        b[i].place = v.wzyx;
        b[i].id = n - i + convert_uchar_sat(300) + popcount(7u);
        z[i] = cfloat_mul(z[i], z[i])""",
    )(bodies, z)
    host = bodies.get()
    assert host["place"]["x"].tolist() == [0, 4, 8] and host["id"].tolist() == [261, 260, 259]
    expect(z, np.complex64([-3 + 4j] * 3))
    out = ik.empty_like(x)
    ik.ElementwiseKernel(
        "float *out, const float *x", "out[i] = wave(x[i])",
        "__device__ float wave(float x) { return __sinf(x) + fabsf(x); }", math="native", language="cuda",
    )(out, x)  # fmt: skip
    expect(out, np.sin(X) + abs(X), 1e-3)
    with raises(ik.CompileError):
        ik.ElementwiseKernel("float *x", "x[i] = undeclared")(out)


def reduction(device):
    x = ik.asarray(X)
    text = {
        "neutral": "-9",
        "reduce_expr": "max(a, b)",
        "map_expr": "twice(x[i])",
        "arguments": "const float *x",
    }
    for kernel in both_ways(ik.ReductionKernel, dtype=ik.float32, **text, preamble=TWICE, only=SHARED):
        expect((kernel(x), kernel(x, range=range(5), device=device)), (2 * X.max(), 2 * X[:5].max()))
        expect(kernel(x, slice=slice(0)), np.float32(-9))
    assert described(kernel.parameters(device=device)) == [("x", np.float32, True, True, False)]
    assert "twice" in kernel.source(x, range=None, slice=slice(3), device=device)
    expect(ik.ReductionKernel(ik.float32, reduce_expr="b")(x), X[-1])
    nearest = ik.ReductionKernel(
        ik.struct_dtype("hit", [("distance", "f4"), ("index", "i8")]),
        map_expr="(hit){fabs(x[i] - target), i}",
        reduce_expr="b.distance < a.distance ? b : a",
        arguments="const float *x, float target",
    )
    assert nearest(x, 0.5).item()["index"] == abs(X - 0.5).argmin()


def scan(device):
    text = {
        "arguments": "const float *x, int *out", "input_expr": "twice(x[i]) > 0", "scan_expr": "a + b",
        "neutral": "0", "output_statement": "out[i] = item + 100 * prev_item + 10000 * N", "preamble": TWICE,
    }  # fmt: skip
    x, flags = ik.asarray(X), (X > 0).reshape(8, 8)[:5]
    want = np.zeros(64, np.int32)
    want[:40] = (flags.cumsum(1) + 100 * (flags.cumsum(1) - flags) + 400_000).ravel()
    only = SHARED | {"is_segment_start_expr": "i % 8 == 0"}
    for kernel in both_ways(ik.ScanKernel, dtype=ik.int32, **text, only=only):
        out = ik.zeros(64, ik.int32)
        assert kernel(x, out, size=40, device=device) is None
        expect(out, want)
    assert [p.name for p in kernel.parameters(device=device)] == ["x", "out"]
    assert "twice" in kernel.source(x, out, size=40, device=device)
    out = ik.empty_like(x)
    ik.ScanKernel("f4", "const float *x, float *y", "x[i]", "max(a, b)", "", "y[i] = last_item - item")(
        x, out
    )
    expect(out, X.max() - np.maximum.accumulate(X))


def radix_sort(device):
    text = {
        "arguments": "const float *x, const long *id",
        "key_expr": "floor(twice(x[i]))",
        "sorted": ["id", "x"],
    }
    order = np.argsort(-np.floor(2 * X), kind="stable")
    only = SHARED | {"descending": True}
    for kernel in both_ways(ik.RadixSort, key_dtype=ik.int32, **text, preamble=TWICE, only=only):
        expect(kernel(ik.asarray(X), ik.asarray(np.arange(64))), (order, X[order]))
    assert [p.name for p in kernel.parameters(device=device)] == ["x", "id"]


OPENCL = """
kernel void reverse(global float *x, local float *tile, float s) {
  const size_t t = get_local_id(0);
  tile[t] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = TWO * tile[get_local_size(0) - 1 - t] + s;
}
kernel void count(global int *total, global const uint *bits, global const int *none, int step) {
  if (bits[get_global_id(1) * get_global_size(0) + get_global_id(0)] >> 31 && !none) atomic_add(total, step);
}"""
CUDA = """
__global__ void totals(const float *x, int *out) {
  extern __shared__ int signs[];
  signs[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x] < 0;
  __syncthreads();
  atomicAdd(out + blockIdx.x, signs[blockDim.x - 1 - threadIdx.x] * (int)threadIdx.x);
}"""


def programs(device):
    only = {"math": "same_bits", "language": "opencl"}
    for program in both_ways(ik.Program, source=OPENCL, options="-DTWO=2", only=only):
        assert isinstance(program.build(device=device), ik.Program)
    assert program.kernel_names == ["reverse", "count"] and "tile" in program.source(device=device)
    reverse = program.kernel(name="reverse")
    assert isinstance(reverse, ik.ProgramKernel) and reverse.name == "reverse"
    parameters = reverse.parameters(device=device)
    assert all(isinstance(p, ik.ProgramParameter) and p.dtype == np.float32 for p in parameters)
    assert [(p.name, p.kind) for p in parameters] == [("x", "array"), ("tile", "local"), ("s", "value")]
    assert [p.is_const for p in program.kernel("count").parameters()][:2] == [False, True]
    x, tile = ik.asarray(X), ik.LocalMemory(size=32)
    assert tile.size == 32
    reverse(x, tile, 1, global_size=48, local_size=8, offset=16, device=device)
    expect(x, np.concatenate([X[:16], 2 * X[16:].reshape(6, 8)[:, ::-1].ravel() + 1]))
    x, total = ik.asarray(X), ik.asarray([0], ik.int32)
    program.kernel("count")(total, ik.RawArray(array=x), None, struct.pack("=i", 3), global_size=(16, 4))
    expect(total, np.int32([3 * (X < 0).sum()]))
    out = ik.zeros(4, ik.int32)
    ik.Program(CUDA).kernel("totals")(x, out, grid=4, block=(16,), shared_bytes=64)
    expect(out, ((X < 0).reshape(4, 16)[:, ::-1] * np.arange(16)).sum(1, dtype=np.int32))
    with raises(ValueError):
        program.kernel("absent")
