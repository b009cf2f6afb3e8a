"""The libraries that people use on a CPU. Each function raises ImportError if its library is absent."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from ours import DT, wave_start
from timing import Data, Library, chain, stencil

import isokern as ik

RK54 = [
    (0.0, 0.1496590219992291), (-0.4178904744998519, 0.3792103129996273),
    (-1.192151694642677, 0.8229550293869817), (-1.697784692471528, 0.6994504559491221),
    (-1.514183444257156, 0.1530572479681520),
]  # fmt: skip


def numpy_wave(side: int, device: ik.Device) -> Any:
    padded = np.pad(wave_start((side,) * 3, device).get(), 1)
    f = padded[1:-1, 1:-1, 1:-1]
    v, kf, kv = np.zeros((3, side, side, side))

    def step() -> Any:
        for a, b in RK54:
            for axis in range(3):
                planes = np.moveaxis(padded, axis, 0)
                planes[0], planes[-1] = planes[-2], planes[1]
            for k, rate in (kf, v), (kv, stencil(padded)):
                k *= a
                k += DT * rate
            for y, k in (f, kf), (v, kv):
                y += b * k
        return f

    return step


def sorted_with_order(rows: Any) -> tuple[Any, Any]:
    order = np.argsort(rows, kind="stable")
    return np.take_along_axis(rows, order, 1), order


def numpy(data: Data, device: ik.Device) -> list[Library]:
    a, b, few, rng = data.a, data.b, data.a[:256], np.random.default_rng(0)
    works = {
        "map operators": lambda: 5 * a + 6 * b,
        "sum": a.sum,
        "squared error": lambda: ((a - b) ** 2).sum(),
        "argmin": a.argmin,
        "mean and variance": lambda: (a.mean(), a.var()),
        "cumulative sum": a.cumsum,
        "sort": lambda: np.sort(data.keys),
        "sort small keys": lambda: np.sort(data.small_keys),
        "argsort": lambda: np.argsort(data.keys, kind="stable"),
        "sort rows": lambda: sorted_with_order(data.rows),
        "uniform": lambda: rng.random(data.n, np.float32),
        "normal": lambda: rng.standard_normal(data.n, np.float32),
        "stencil": lambda: stencil(data.field),
        "256 points to the host": lambda: float(few.sum()),
        "wave step": numpy_wave(data.wave_side, device),
    }
    works["chain"] = works["chain expression"] = lambda: chain(np, a[: data.chain], b[: data.chain])
    return [Library("NumPy", works)]


def numpy_in_threads(data: Data, device: ik.Device) -> list[Library]:
    """NumPy's sorts and generators release the interpreter's lock, so each thread can take a piece."""
    threads = ik.cpu_threads()
    pool, streams = ThreadPoolExecutor(threads), np.random.default_rng(0).spawn(threads)
    drawn = np.ones_like(data.a)

    def halves(piece: Any) -> list[Any]:
        piece.partition(len(piece) // 2)
        return np.split(piece, [len(piece) // 2])

    def sort(keys: Any) -> Any:
        pieces = [result := keys.copy()]
        while len(pieces) < threads:
            pieces = [half for pair in pool.map(halves, pieces) for half in pair]
        list(pool.map(np.ndarray.sort, pieces))
        return result

    def sort_rows() -> tuple[Any, ...]:
        pieces = pool.map(sorted_with_order, np.array_split(data.rows, threads))
        return tuple(map(np.concatenate, zip(*pieces, strict=True)))

    def draw(method: Any) -> Any:
        pieces = np.array_split(drawn, threads)
        list(pool.map(lambda rng, piece: method(rng, dtype=np.float32, out=piece), streams, pieces))
        return drawn

    works = {
        "sort": lambda: sort(data.keys),
        "sort small keys": lambda: sort(data.small_keys),
        "sort rows": sort_rows,
        "uniform": lambda: draw(np.random.Generator.random),
        "normal": lambda: draw(np.random.Generator.standard_normal),
    }
    return [Library("NumPy in threads", works)]


def numba(data: Data, device: ik.Device) -> list[Library]:
    from numba import njit, prange

    @njit(parallel=True)
    def combine(a: Any, b: Any, c: Any) -> Any:
        for i in prange(a.size):
            c[i] = np.float32(5) * a[i] + np.float32(6) * b[i]
        return c

    @njit(parallel=True, fastmath=True)
    def squared_error(a: Any, b: Any) -> Any:
        total = np.float32(0)
        for i in prange(a.size):
            total += (a[i] - b[i]) ** 2
        return total

    @njit(parallel=True, fastmath=True)
    def prefixes(rows: Any, out: Any) -> Any:
        """The threads first sum the rows, and then scan them."""
        totals = np.zeros(len(rows) + 1, np.float32)
        for k in prange(len(rows)):
            totals[k + 1] = rows[k].sum()
        starts = np.cumsum(totals)
        for k in prange(len(rows)):
            running = np.float32(0)
            for i in range(rows.shape[1]):
                running += rows[k, i]
                out[k, i] = starts[k] + running
        return out

    c = np.ones_like(data.a)
    works = dict.fromkeys(["map kernel", "map operators"], lambda: combine(data.a, data.b, c)) | {
        "squared error": lambda: squared_error(data.a, data.b),
        "cumulative sum": lambda: prefixes(data.a.reshape(256, -1), c.reshape(256, -1)).ravel(),
    }
    return [Library("Numba", works)]


def numexpr(data: Data, device: ik.Device) -> list[Library]:
    from numexpr import evaluate

    return [Library("numexpr", {"map operators": lambda: evaluate("5 * a + 6 * b", vars(data))})]


def fftw(data: Data, device: ik.Device) -> list[Library]:
    """Planned by estimate, with as many threads as isokern has."""
    try:
        library, threads = ctypes.CDLL("libfftw3f.so.3"), ctypes.CDLL("libfftw3f_threads.so.3")
    except OSError as error:
        raise ImportError(str(error)) from None
    threads.fftwf_init_threads()
    threads.fftwf_plan_with_nthreads(ik.cpu_threads())
    library.fftwf_plan_many_dft.restype = ctypes.c_void_p
    forward, estimate = -1, 64

    def planned(x: Any) -> Any:
        sizes, out = (ctypes.c_int * (x.ndim - 1))(*x.shape[1:]), np.ones_like(x)
        ends = [part for end in (x, out) for part in (ctypes.c_void_p(end.ctypes.data), None, 1, x[0].size)]
        plan = ctypes.c_void_p(
            library.fftwf_plan_many_dft(x.ndim - 1, sizes, len(x), *ends, forward, estimate)
        )
        if not plan:
            raise RuntimeError("FFTW made no plan")
        return lambda: (library.fftwf_execute(plan), out)[1]

    return [Library("FFTW", {name: planned(x) for name, x in data.signals.items()})]
