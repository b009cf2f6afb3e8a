"""Judges the workloads' results: ours against NumPy, and the peers' against ours."""

from collections.abc import Callable
from typing import Any

import numpy as np
from ours import DT, wave_start
from timing import CHAIN as FUNCTIONS
from timing import Data, stencil

import isokern as ik

MOMENTS = {"uniform": {k: 1 / (k + 1) for k in (1, 2, 4, 8)}, "normal": {1: 0, 2: 1, 4: 3, 8: 105}}


def has_moments(distribution: str, draws: Any) -> bool:
    """The means of three powers, each within six standard errors."""
    moments = MOMENTS[distribution]
    errors = {k: ((moments[2 * k] - moments[k] ** 2) / draws.size) ** 0.5 for k in (1, 2, 4)}
    return all(abs(float((draws**k).mean()) - moments[k]) < 6 * error for k, error in errors.items())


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
        **dict.fromkeys(MOMENTS, lambda: has_moments(workload, got)),
        "chain": chained,
        "stencil": lambda: np.array_equal(got[-1:].get(), stencil(data.field[-3:])),
        "256 points": lambda: near(got, a[:256].sum(dtype=float)),
        "transposed copy": lambda: np.array_equal(got[-1024:].get(), a.reshape(1024, -1)[:, -1]),
        "wave step": lambda: is_first_wave_step(got),
        "fft": lambda: near(got[-1], np.fft.fftn(data.signals[workload][-1]), 1e-5),
    }
    return bool(next(check for start, check in checks.items() if workload.startswith(start))())


def sample(result: Any, to_host: Callable[[Any], Any]) -> list[Any]:
    """The last rows of each array in any library's result, on the host."""
    rows = [
        part[-max(1, 2**16 // int(np.prod(part.shape[1:]))) :] if getattr(part, "ndim", 0) else part
        for part in (result if isinstance(result, tuple) else [result])
    ]
    return [np.array(part if isinstance(part, float) else to_host(part)) for part in rows]


def peer_agrees(workload: str, theirs: list[Any], own: list[Any], data: Data) -> bool:
    """Of two samples. A peer has its own math, order of sums, draws and choice among equal minima."""
    if workload in MOMENTS:
        return has_moments(workload, theirs[0])
    if workload.startswith("argmin"):
        return bool(data.a[theirs[0]["index"] if theirs[0].dtype.names else theirs[0]] == data.a.min())
    if workload.startswith("chain"):  # Near the functions' flat points, rounding errors grow without bound.
        return bool(np.nanmedian(np.abs(theirs[0] - own[0])) < 1e-4)
    tolerance = 0 if "sort" in workload else 1e-3 if own[0].dtype != float or own[0].ndim == 0 else 1e-12
    return all(
        a.shape == b.shape and np.abs(a - b.astype(complex)).max() <= tolerance * np.abs(b).max()
        for a, b in zip(theirs, own, strict=False)  # Some peers sort rows without giving the indices.
    )
