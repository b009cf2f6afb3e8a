"""Times the sides of one comparison in turns."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import isokern as ik

Work = Callable[[], Any]
CHAIN = "cos acos sin asin tan atan cosh acosh sinh asinh tanh atanh exp log sqrt square".split()


@dataclass
class Library:
    """One library's way to do each workload that it can, and to wait for its device."""

    name: str
    works: dict[str, Work]
    wait: Work = field(default=lambda: None)
    to_host: Callable[[Any], Any] = field(default=np.asarray)

    def milliseconds(self, workload: str, repeats: int = 1) -> float:
        work = self.works[workload]
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        self.wait()
        return 1e3 * (time.perf_counter() - start) / repeats


class Data:
    """The host arrays that every library copies."""

    def __init__(self, device: ik.Device, shrink: int = 0) -> None:
        gpu = device.is_gpu
        self.n = 1 << (28 if gpu else 25) - shrink
        self.chain = 1 << (24 if gpu else 17) - shrink
        self.side = (512 if gpu else 256) >> shrink // 3
        self.wave_side = (512 if gpu else 128) >> shrink // 3
        rng = ik.random.Philox(1, device)
        self.a, self.b = rng.uniform(self.n).get(), rng.uniform(self.n).get()
        keys = self.n if gpu else self.n >> 3
        self.keys = rng.integers(keys, np.uint32, 0, 1 << 32).get()
        self.small_keys = rng.integers(keys, np.uint32, 0, 1 << 16).get()
        self.rows = self.a[:keys].reshape(-1, 256)
        self.field = rng.uniform((self.side + 2,) * 3, np.float64).get()
        waves = self.a[: self.n >> 2].view(np.complex64)
        self.signals = {
            "fft 1-d": waves.reshape(-1, 1024),
            "fft 2-d": waves.reshape(-1, 64, 256),
            "fft 3-d": waves.reshape(-1, 16, 32, 32),
        }


def stencil(f: Any) -> Any:
    """The 7-point sum, for any library's array."""
    c, up, down = slice(1, -1), slice(2, None), slice(None, -2)
    return (
        f[up, c, c]
        + f[down, c, c]
        + f[c, up, c]
        + f[c, down, c]
        + f[c, c, up]
        + f[c, c, down]
        - 6 * f[c, c, c]
    )


def chain(module: Any, a: Any, b: Any) -> Any:
    """The function chain, for any library with the array API's names."""
    for name in 16 * CHAIN:
        a, b = getattr(module, name)(a), getattr(module, name)(b)
    return a + b


def race(libraries: list[Library], workload: str, is_gpu: bool, seconds: float = 1.0) -> dict[str, float]:
    """The median on a GPU. On a CPU, which other processes disturb, the best. The first call is not timed."""
    sides = [library for library in libraries if workload in library.works]
    for side in sides:
        side.milliseconds(workload)
    times = {side.name: [side.milliseconds(workload)] for side in sides}
    for _ in range(5):
        for side in sides:
            own = times[side.name]
            if sum(own) > 1e3 * seconds:
                continue
            if not is_gpu:
                time.sleep(0.02)  # The last library's threads may still be spinning.
            repeats = 200 if min(own) < 0.15 else 1
            own += [side.milliseconds(workload, repeats) for _ in range(5 if own[0] < 200 else 1)]
    return {name: statistics.median(own) if is_gpu else min(own) for name, own in times.items()}
