"""isokern's side of each workload, and the check of its result against NumPy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from timing import CHAIN as FUNCTIONS
from timing import Data, Library, chain, stencil

import isokern as ik

CHAIN_TEXT = (Path(__file__).parents[1] / "examples" / "function_chain.cl").read_text()
THREE = "const float *a, const float *b, float *c"
MAP, CHAIN = "c[i] = 5 * a[i] + 6 * b[i]", "c[i] = S16(a[i]) + S16(b[i])"
BEST = "best at(float value, int index) { best r = {value, index}; return r; }"
PICK = "b.value < a.value ? b : a"
DT = 0.01
WAVE_ARRAYS_MOVED = 36  # Each of the five stages reads and writes four, but the first and last skip two.


def kernels(data: Data, a: ik.Array, b: ik.Array, math: Any) -> dict[str, Any]:
    c = ik.empty_like(a)
    combine = ik.ElementwiseKernel(THREE, MAP, math=math)
    chained = ik.ElementwiseKernel(THREE, CHAIN, CHAIN_TEXT, math=math)
    best = ik.struct_dtype("best", [("value", "f4"), ("index", "i4")])
    least = ik.ReductionKernel(best, "", PICK, "at(x[i], i)", "const float *x", BEST, math=math)
    error = ik.ReductionKernel(
        ik.float32, "0", "a + b", "pow(x[i] - y[i], 2)", "const float *x, const float *y", math=math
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


def is_first_wave_step(f: ik.Array) -> bool:
    """From rest, a step of order 4 gives cosh(dt sqrt(lap)) up to dt^4. One corner is compared."""
    around = np.ix_(*[range(-4, 12)] * 3)
    start, inner = wave_start(f.shape, f.device)[around].get(), (slice(1, -1),) * 3
    once = stencil(start)
    want = start[inner][inner] + DT**2 / 2 * once[inner] + DT**4 / 24 * stencil(once)
    return bool(np.abs(f[around].get()[inner][inner] - want).max() < 1e-13)


def is_chain(got: ik.Array, a: Any, b: Any, is_text: bool) -> bool:
    """The functions undo each other, so only the roundings show that they ran. Here each runs alone."""
    x = ik.asarray(np.stack([a, b]), device=got.device)
    for name in 16 * FUNCTIONS:
        x = ik.eval(ik.pow(x, ik.full_like(x, 2)) if is_text and name == "square" else getattr(ik, name)(x))
    want = x.get().sum(0)
    has_rounded = 0 < np.median(np.abs(want - (a + b))) < 1e-4
    return bool(has_rounded) and np.array_equal(got.get(), want, equal_nan=True)


def is_right(workload: str, got: Any, data: Data) -> bool:
    """Judges a workload's first result. Large results are compared at one end."""
    a, b, end = data.a, data.b, slice(-4096, None)

    def near(value: Any, want: Any, tolerance: float = 1e-6) -> bool:
        return bool(np.abs(np.asarray(value) - want).max() <= tolerance * np.abs(want).max())

    def sorts(keys: Any, result: Any) -> bool:
        """In order, with the keys' sum and sum of squares."""
        wide = result.astype(np.uint64)
        totals = keys.sum(dtype=np.uint64), np.einsum("i,i", keys, keys, dtype=np.uint64)
        return (
            bool((result[1:] >= result[:-1]).all()) and (int(wide.sum()), int((wide * wide).sum())) == totals
        )

    def sorts_rows() -> bool:
        order = data.rows[-1].argsort(kind="stable")
        return np.array_equal(got[1][-1].get(), order) and np.array_equal(
            got[0][-1].get(), data.rows[-1][order]
        )

    def has_moments(moments: dict[int, float]) -> bool:
        """The means of three powers, each within six standard errors."""
        errors = {k: ((moments[2 * k] - moments[k] ** 2) / data.n) ** 0.5 for k in (1, 2, 4)}
        return all(abs(float((got**k).mean()) - moments[k]) < 6 * error for k, error in errors.items())

    def chained() -> bool:
        last = slice(max(0, data.chain - 2**16), data.chain)
        return is_chain(got[last], a[last], b[last], workload == "chain")

    checks: dict[str, Callable[[], Any]] = {
        "map": lambda: np.array_equal(got[end].get(), 5 * a[end] + 6 * b[end]),
        "sum": lambda: near(got, a.sum(dtype=float)),
        "squared error": lambda: near(got, np.square(a - b).sum(dtype=float)),
        "argmin struct": lambda: got.get()["index"] == a.argmin(),
        "argmin": lambda: int(got) == a.argmin(),
        "mean and variance": lambda: near(got[0], a.mean(dtype=float)) and near(got[1], a.var(), 1e-5),
        "cumulative sum": lambda: near(got[-2], a[:-1].sum(dtype=float)),
        "sort rows": sorts_rows,
        "sort small keys": lambda: sorts(data.small_keys, got),
        "sort": lambda: sorts(data.keys, got),
        "argsort": lambda: sorts(data.keys, ik.asarray(data.keys, device=got.device)[got].copy()),
        "uniform": lambda: has_moments({k: 1 / (k + 1) for k in (1, 2, 4, 8)}),
        "normal": lambda: has_moments({1: 0, 2: 1, 4: 3, 8: 105}),
        "chain": chained,
        "stencil": lambda: np.array_equal(got[-1:].get(), stencil(data.field[-3:])),
        "256 points": lambda: near(got, a[:256].sum(dtype=float)),
        "transposed copy": lambda: np.array_equal(got[-1024:].get(), a.reshape(1024, -1)[:, -1]),
        "wave step": lambda: is_first_wave_step(got),
        "fft": lambda: near(got[-1], np.fft.fftn(data.signals[workload][-1]), 1e-5),
    }
    return bool(next(check for start, check in checks.items() if workload.startswith(start))())
