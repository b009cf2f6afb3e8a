"""isokern's side of each workload, and the check of its result against NumPy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import Data, Library, chain, stencil

import isokern as ik

CHAIN_TEXT = (Path(__file__).parents[1] / "examples" / "function_chain.cl").read_text()
THREE = "const float *a, const float *b, float *c"
MAP, CHAIN = "c[i] = 5 * a[i] + 6 * b[i]", "c[i] = S16(a[i]) + S16(b[i])"
BEST = "best at(float value, int index) { best r = {value, index}; return r; }"
PICK = "b.value < a.value ? b : a"
SQUARED_DIFFERENCE = "(x[i] - y[i]) * (x[i] - y[i])"
DT = 0.01
WAVE_ARRAYS_MOVED = 36  # Each of the five stages reads and writes four, but the first and last skip two.


def kernels(data: Data, a: ik.Array, b: ik.Array, math: Any) -> dict[str, Any]:
    c = ik.empty_like(a)
    combine = ik.ElementwiseKernel(THREE, MAP, math=math)
    chained = ik.ElementwiseKernel(THREE, CHAIN, CHAIN_TEXT, math=math)
    best = ik.struct_dtype("best", [("value", "f4"), ("index", "i4")])
    least = ik.ReductionKernel(best, "", PICK, "at(x[i], i)", "const float *x", BEST, math=math)
    error = ik.ReductionKernel(
        ik.float32, "0", "a + b", SQUARED_DIFFERENCE, "const float *x, const float *y", math=math
    )
    return {
        "map kernel": lambda: combine(a, b, c) or c,
        "chain": lambda: chained(a, b, c, range=range(data.chain)) or c[: data.chain],
        "argmin struct": lambda: least(a),
        "squared error kernel": lambda: error(a, b),
    }


def wave_start(shape: Any, device: ik.Device) -> ik.Array:
    return ik.random.Philox(2, device).uniform(shape, ik.float64)


def wave(data: Data, device: ik.Device) -> tuple[Callable[[], Any], Callable[[], Any]]:
    grid = ik.grid.Grid(data.wave_side, device=device)
    f, v = ik.grid.Field(grid, halo=1), ik.grid.Field(grid)
    f[...] = wave_start(grid.shape, device)
    stepper = ik.grid.Stepper([f, v], lambda t: [v, ik.grid.laplacian(f)])
    source, target = ik.eval(f.copy(), f.copy())

    def copies() -> None:
        for _ in range(WAVE_ARRAYS_MOVED // 2):
            target[...] = source

    return lambda: stepper.step(0, DT) or f, copies


def libraries(data: Data, device: ik.Device) -> list[Library]:
    """Ours; ours with math="native"; and plain copies of as many bytes as a workload must move."""
    hosts = data.a, data.b, data.keys, data.small_keys, data.rows, data.field
    a, b, keys, small_keys, rows, field = (ik.asarray(host, device=device) for host in hosts)
    rng, few, matrix, out = ik.random.Philox(3, device), a[:256], a.reshape(1024, -1), ik.empty_like(a)
    step, copies = wave(data, device)
    works = kernels(data, a, b, "same_bits") | {
        "map operators": lambda: ik.eval(5 * a + 6 * b),
        "sum": lambda: ik.eval(a.sum()),
        "squared error": lambda: ik.eval(((a - b) ** 2).sum()),
        "argmin": lambda: ik.eval(a.argmin()),
        "mean and variance": lambda: ik.eval(a.mean(), a.var()),
        "cumulative sum": lambda: ik.cumsum(a),
        "sort": lambda: ik.sort(keys),
        "sort small keys": lambda: ik.sort(small_keys),
        "argsort": lambda: ik.argsort(keys),
        "sort rows": lambda: ik.sort_with_indices(rows),
        "uniform": lambda: ik.eval(rng.uniform(data.n)),
        "normal": lambda: ik.eval(rng.normal(data.n)),
        "chain expression": lambda: ik.eval(chain(ik, a[: data.chain], b[: data.chain])),
        "stencil": lambda: ik.eval(stencil(field)),
        "256 points to the host": lambda: float(few.sum()),
        "transposed copy": lambda: out.reshape(-1, 1024).__setitem__(..., matrix.T) or out,
        "wave step": step,
    }
    for name, host in data.signals.items():
        x = ik.asarray(host, device=device)
        works[name] = lambda x=x: ik.fft.fftn(x, axes=tuple(range(1, x.ndim)))
    limits = {"wave step": copies, "transposed copy": lambda: out.__setitem__(..., a)}
    sides = {"isokern": works, "isokern native": kernels(data, a, b, "native"), "copy": limits}
    return [Library(name, each, device.synchronize) for name, each in sides.items()]
