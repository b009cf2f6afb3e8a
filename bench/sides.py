"""Runs one NumPy program with isokern, NumPy or CuPy, PyTorch and `jax.jit`."""

import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from programs import Program

import isokern as ik


class Backend(NamedTuple):
    """A module like NumPy, on one device."""

    module: Any
    upload: Callable[[Any], Any]
    wait: Callable[[Any], Any]  # for a result
    to_host: Callable[[Any], Any] = np.asarray


class Side(NamedTuple):
    run: Callable[[], Any]
    wait: Callable[[Any], Any]
    to_host: Callable[[Any], Any] = np.asarray


def listed(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def peer_names(device: ik.Device) -> list[str]:
    return ["CuPy" if device.is_gpu else "NumPy", "PyTorch", "JAX"]


def backend(name: str, device: ik.Device) -> Backend:
    """Raises ImportError if the library is absent."""
    if name == "isokern":
        return Backend(ik, lambda host: ik.asarray(host, device=device), lambda _: device.synchronize())
    if name == "NumPy":
        return Backend(np, np.asarray, id)
    module = importlib.import_module({"CuPy": "cupy", "PyTorch": "torch", "JAX": "jax"}[name])
    if name == "CuPy":
        return Backend(module, module.asarray, lambda _: module.cuda.Device().synchronize(), module.asnumpy)
    if name == "PyTorch":
        place, wait = ("cuda", module.cuda.synchronize) if device.is_gpu else ("cpu", int)
        return Backend(
            module,
            lambda host: module.asarray(host, device=place),
            lambda _: wait(),
            lambda x: x.cpu().numpy(),
        )
    module.config.update("jax_enable_x64", True)
    # As all the others: not 10 bits of float32.
    module.config.update("jax_default_matmul_precision", "highest")
    place = module.devices("gpu" if device.is_gpu else "cpu")[0]
    return Backend(module.numpy, lambda host: module.device_put(host, place), module.block_until_ready)


def side_of(name: str, program: Program, hosts: list[Any], device: ik.Device) -> Side:
    xp, upload, wait, to_host = backend(name, device)
    arrays = list(map(upload, hosts))
    if name == "isokern":
        return Side(lambda: ik.eval(*listed(program.run(ik, *arrays))), wait, to_host)
    run = {"PyTorch": program.torch, "JAX": program.jax}.get(name) or program.run
    if name == "JAX":
        run = importlib.import_module("jax").jit(run, static_argnums=0)
    return Side(lambda: run(xp, *arrays), wait, to_host)


def milliseconds(side: Side, is_gpu: bool) -> float:
    """The median on a GPU. On a CPU, which other processes disturb, the best."""
    run, wait, _ = side
    times: list[float] = []
    while len(times) < 3 or (len(times) < 15 and sum(times) < 60):
        repeats = 20 if times and min(times) < 0.3 else 1
        start = time.perf_counter()
        for _ in range(repeats):
            result = run()
        wait(result)
        times.append(1e3 * (time.perf_counter() - start) / repeats)
    return statistics.median(times) if is_gpu else min(times)


def agree(first: list[Any], second: list[Any]) -> bool:
    for a, b in zip(first, second, strict=True):
        scale = np.abs(b[np.isfinite(b)].astype(complex)).max(initial=0)
        if a.size != b.size or not np.allclose(a.ravel(), b.ravel(), 2e-3, 2e-3 * scale, equal_nan=True):
            return False
    return True
