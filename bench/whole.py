"""Times whole NumPy programs from an empty cache and warm, each library in a process of its own."""

import argparse
import importlib
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import report
from applications import as_type
from programs import scatter, softmax
from sides import agree, backend, peer_names

import isokern as ik

CACHES = "ISOKERN_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR"


class Loop(NamedTuple):
    """`state = step(xp, *given, *state)` for each `given` in `rounds(*inputs)`."""

    step: Callable[..., tuple[Any, ...]]
    state: list[Any]
    rounds: Callable[..., list[tuple[Any, ...]]]
    inputs: list[Any]


def training(rng: np.random.Generator, power: int) -> Loop:
    """200 steps of Adam on a network of two layers, in batches of 128."""

    def step(xp: Any, x: Any, y: Any, *state: Any) -> tuple[Any, ...]:
        (w1, b1, w2, b2), means, squares = state[:4], state[4:8], state[8:]
        hidden = xp.tanh(x @ w1 + b1)
        logits = hidden @ w2 + b2
        error = ((xp.softmax(logits, -1) if xp.__name__ == "torch" else softmax(xp, logits)) - y) / len(x)
        back = error @ w2.T * (1 - hidden * hidden)
        gradients = x.T @ back, back.sum(0), hidden.T @ error, error.sum(0)
        means = [0.9 * m + 0.1 * g for m, g in zip(means, gradients, strict=True)]
        squares = [0.999 * v + 0.001 * g * g for v, g in zip(squares, gradients, strict=True)]
        moved = [
            w - 1e-4 * m / (xp.sqrt(v) + 1e-6) for w, m, v in zip(state[:4], means, squares, strict=True)
        ]
        return *moved, *means, *squares

    def batches(x: Any, y: Any) -> list[tuple[Any, ...]]:
        return [(x[k : k + 128], y[k : k + 128]) for k in range(0, len(x), 128)] * 10

    x, width = rng.normal(size=(2560, 784)).astype("f4"), 1 << max(power - 11, 3)
    shapes = (784, width), width, (width, 10), 10
    weights = [rng.normal(0, 0.03, shape).astype("f4") for shape in shapes]
    labels = np.eye(10, dtype="f4")[x[:, :10].argmax(1)]
    return Loop(step, weights + 2 * [0 * w for w in weights], batches, [x, labels])


def laplacian(xp: Any, u: Any) -> Any:
    return sum(xp.roll(u, step, axis) for axis in range(u.ndim) for step in (1, -1)) - 2 * u.ndim * u


def conjugate_gradients(rng: np.random.Generator, power: int) -> Loop:
    """200 rounds for a screened Poisson equation on a square."""

    def step(xp: Any, x: Any, r: Any, p: Any, size: Any) -> tuple[Any, ...]:
        q = 0.001 * p - laplacian(xp, p)
        alpha = size / (p * q).sum()
        x, r = x + alpha * p, r - alpha * q
        after = (r * r).sum()
        return x, r, r + after / size * p, after

    b = rng.normal(size=(1 << power // 2,) * 2)
    return Loop(step, [0 * b, b, b, np.array((b * b).sum())], lambda: [()] * 200, [])


def particles_in_cells(rng: np.random.Generator, power: int) -> Loop:
    """50 steps of a plasma on 128 x 128 cells, whose field comes from an FFT."""

    def deposit(xp: Any, bins: Any, cell: Any, charge: Any) -> Any:
        if xp.__name__ == "torch":
            return xp.zeros_like(bins).index_add_(0, cell, charge)
        return (
            xp.zeros_like(bins).at[cell].add(charge)
            if hasattr(bins, "at")
            else scatter(xp, bins, cell, charge)
        )

    def step(xp: Any, green: Any, bins: Any, charge: Any, x: Any, v: Any) -> tuple[Any, ...]:
        i, j = (as_type(xp, x[:, axis], "int64") % 128 for axis in (0, 1))
        density = deposit(xp, bins, 128 * i + j, charge).reshape(128, 128)
        potential = xp.fft.irfft2(xp.fft.rfft2(density) * green)
        field = xp.stack([xp.roll(potential, 1, axis) - xp.roll(potential, -1, axis) for axis in (0, 1)], -1)
        v = v + 0.05 * field[i, j]
        return (x + 0.1 * v) % 128, v

    n, k = 4 << power, 2 * np.pi * np.hypot(np.fft.fftfreq(128)[:, None], np.fft.rfftfreq(128))
    fixed = [np.divide(1, k**2, out=0 * k, where=k > 0), np.zeros(128**2), np.full(n, 128**2 / n)]
    return Loop(step, [128 * rng.random((n, 2)), rng.normal(size=(n, 2))], lambda *given: [given] * 50, fixed)


def preheating(rng: np.random.Generator, power: int) -> Loop:
    """100 steps of two coupled fields on a cube, which expands with their mean energy."""

    def step(xp: Any, phi: Any, chi: Any, dphi: Any, dchi: Any, a: Any) -> tuple[Any, ...]:
        hubble = xp.sqrt((dphi**2 + dchi**2 + phi**2 * (1 + 100 * chi**2)).mean() / 6)
        dphi = dphi + 0.01 * (laplacian(xp, phi) / a**2 - 3 * hubble * dphi - phi * (1 + 100 * chi**2))
        dchi = dchi + 0.01 * (laplacian(xp, chi) / a**2 - 3 * hubble * dchi - 100 * phi**2 * chi)
        return phi + 0.01 * dphi, chi + 0.01 * dchi, dphi, dchi, a * (1 + 0.01 * hubble)

    phi, *others = rng.normal(0, 0.01, (4, *(1 << power // 3,) * 3))
    return Loop(step, [1 + phi, *others, np.array(1.0)], lambda: [()] * 100, [])


PROGRAMS = {
    each.__name__.replace("_", " "): each
    for each in (training, conjugate_gradients, particles_in_cells, preheating)
}


def measure(program: str, library: str, device_name: str, shrink: int) -> tuple[list[float], Any]:
    """The milliseconds of three runs, and the first array of the last state."""
    device = ik.device(device_name)
    xp, upload, wait, to_host = backend(library.removesuffix(" under jit"), device)
    step, start, rounds, fixed = PROGRAMS[program](
        np.random.default_rng(0), (22 if device.is_gpu else 18) - shrink
    )
    step, start, rounds = partial(step, xp), list(map(upload, start)), rounds(*map(upload, fixed))
    if library == "JAX" or library.endswith("jit"):
        step = importlib.import_module("jax" if library == "JAX" else "isokern").jit(step)
    times = []
    for _ in range(3):
        wait(state := start)
        begin = time.perf_counter()
        for given in rounds:
            state = step(*given, *state)
        result = to_host(state[0])
        times.append(1e3 * (time.perf_counter() - begin))
    return times, np.array(result)


def in_a_new_process(*arguments: Any) -> tuple[list[float], Any]:
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(dict.fromkeys(CACHES, cache))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(measure, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of: {', '.join(PROGRAMS)}; by default all")
    parser.add_argument("--device", default=None)
    parser.add_argument("--shrink", type=int, default=0, metavar="K", help="2^K times less data")
    parser.add_argument("--peer", action="append", default=[], help="repeatable; by default all")
    args = parser.parse_args()
    if unknown := set(args.names) - set(PROGRAMS):
        parser.error(f"there is no program {min(unknown)!r}")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    device = ik.device(args.device)
    print(*report.table("program", "library", "first run, ms", "warm, ms"), sep="\n")
    for program in args.names or PROGRAMS:
        for library in ["isokern", "isokern under jit", *(args.peer or peer_names(device))]:
            try:
                (first, *warm), result = in_a_new_process(program, library, device.name, args.shrink)
            except ImportError:
                continue
            if library == "isokern":
                own = result
            elif not agree([own], [result]):
                sys.exit(f"{program}: isokern and {library} disagree")
            print(
                f"| {program} | {library} | {report.number(first)} | {report.number(min(warm))} |", flush=True
            )


if __name__ == "__main__":
    main()
