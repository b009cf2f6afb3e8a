"""The libraries that people use on a GPU. Each function raises ImportError if its library is absent."""

from typing import Any

import numpy as np
from ours import BEST, CHAIN, CHAIN_TEXT, MAP, PICK, SQUARED_DIFFERENCE, THREE
from timing import Data, Library, stencil

import isokern as ik


def cupy(data: Data, device: ik.Device) -> list[Library]:
    import cupy as cp

    a, b, keys, small_keys = map(cp.asarray, (data.a, data.b, data.keys, data.small_keys))
    c, few, short = cp.empty_like(a), a[:256], slice(data.chain)
    combine = cp.ElementwiseKernel("float32 a, float32 b", "float32 c", "c = 5 * a + 6 * b")
    preamble = CHAIN_TEXT.replace("\nfloat", "\n__device__ float").replace(", 2)", ", 2.0f)")
    chained = cp.ElementwiseKernel(
        "float32 a, float32 b", "float32 c", "c = S16(a) + S16(b)", preamble=preamble
    )
    works = {
        "map kernel": lambda: combine(a, b, c),
        "map operators": lambda: 5 * a + 6 * b,
        "sum": a.sum,
        "cumulative sum": a.cumsum,
        "sort": lambda: cp.sort(keys),
        "sort small keys": lambda: cp.sort(small_keys),
        "256 points to the host": lambda: float(few.sum()),
    }
    works |= dict.fromkeys(["argmin", "argmin struct"], a.argmin)
    works |= dict.fromkeys(["chain", "chain expression"], lambda: chained(a[short], b[short], c[short]))

    def planned(host: Any) -> Any:
        from cupyx.scipy.fft import get_fft_plan

        x = cp.asarray(host)
        plan, out = get_fft_plan(x, axes=tuple(range(1, x.ndim))), cp.empty_like(x)
        return lambda: plan.fft(x, out, cp.cuda.cufft.CUFFT_FORWARD) or out

    wait = cp.cuda.Device().synchronize
    return [
        Library("CuPy", works, wait, cp.asnumpy),
        Library("cuFFT", {k: planned(x) for k, x in data.signals.items()}, wait, cp.asnumpy),
    ]


def torch(data: Data, device: ik.Device) -> list[Library]:
    import torch

    a, b, field = (torch.from_numpy(host).cuda() for host in (data.a, data.b, data.field))
    few, rows = a[:256], a.reshape(-1, 256)
    combine, error = (lambda a, b: 5 * a + 6 * b), (lambda a, b: ((a - b) ** 2).sum())

    def expressions(wrap: Any) -> dict[str, Any]:
        first, second, third = wrap(combine), wrap(error), wrap(stencil)
        return {
            "map operators": lambda: first(a, b),
            "squared error": lambda: second(a, b),
            "stencil": lambda: third(field),
        }

    eager = expressions(lambda function: function) | {
        "sum": a.sum,
        "argmin": a.argmin,
        "mean and variance": lambda: torch.var_mean(a)[::-1],
        "cumulative sum": lambda: a.cumsum(0),
        "sort rows": lambda: torch.sort(rows, stable=True),
        "uniform": lambda: torch.rand(data.n, device="cuda"),
        "normal": lambda: torch.randn(data.n, device="cuda"),
        "256 points to the host": lambda: few.sum().item(),
    }
    sides = {"PyTorch": eager, "torch.compile": expressions(torch.compile)}
    return [Library(*side, torch.cuda.synchronize, lambda x: x.cpu().numpy()) for side in sides.items()]


def pyopencl(data: Data, device: ik.Device) -> list[Library]:
    """On the same OpenCL device, which may also be PoCL's."""
    import pyopencl as cl
    from pyopencl import algorithm, array, bitonic_sort, clrandom, elementwise, reduction, scan, tools

    same = [d for platform in cl.get_platforms() for d in platform.get_devices() if d.name == device.model]
    context = cl.Context(same[:1])
    queue = cl.CommandQueue(context)
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    a, b, c, keys, rows = (
        array.to_device(queue, x, pool) for x in (data.a, data.b, data.b, data.keys, data.rows)
    )
    combine = elementwise.ElementwiseKernel(context, THREE, MAP)
    chained = elementwise.ElementwiseKernel(
        context, THREE, CHAIN, preamble=CHAIN_TEXT.replace(", 2)", ", 2.0f)")
    )
    error = reduction.ReductionKernel(
        context, np.float32, "0", "a + b", SQUARED_DIFFERENCE, "const float *x, const float *y"
    )
    best, declaration = tools.match_dtype_to_c_struct(
        same[0], "best", np.dtype([("value", "f4"), ("index", "i4")])
    )
    best = tools.get_or_register_dtype("best", best)
    least = reduction.ReductionKernel(
        context, best, "at(INFINITY, 0)", PICK, "at(x[i], i)", "const float *x", preamble=declaration + BEST
    )
    prefixes = scan.GenericScanKernel(
        context, np.float32, "const float *x, float *y", "x[i]", "a + b", "0", "y[i] = item;"
    )
    radix = algorithm.RadixSort(context, "uint *words", "words[i]", ["words"])
    bitonic, rng, few, short = (
        bitonic_sort.BitonicSort(context),
        clrandom.PhiloxGenerator(context),
        a[:256],
        slice(data.chain),
    )
    works = {
        "map kernel": lambda: combine(a, b, c) and c,
        "map operators": lambda: 5 * a + 6 * b,
        "sum": lambda: array.sum(a),
        "squared error kernel": lambda: error(a, b),
        "argmin struct": lambda: least(a),
        "cumulative sum": lambda: prefixes(a, c, allocator=pool) and c,
        "sort": lambda: radix(keys, allocator=pool)[0][0],
        "sort rows": lambda: bitonic(rows, axis=1)[0],
        "uniform": lambda: rng.fill_uniform(c) and c,
        "normal": lambda: rng.fill_normal(c) and c,
        "chain": lambda: chained(a[short], b[short], c[short]) and c[short],
        "256 points to the host": lambda: float(array.sum(few).get()),
    }
    works["squared error"] = works["squared error kernel"]
    return [Library("PyOpenCL", works, queue.finish, array.Array.get)]
