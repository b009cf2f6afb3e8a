"""Checks and times short NumPy programs beside NumPy or CuPy, PyTorch and `jax.jit`."""

import argparse
import importlib
import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import applications  # noqa: F401
import numpy as np
from programs import PROGRAMS, Program

import isokern as ik

Side = tuple[Callable[[], Any], Callable[[Any], Any], Callable[[Any], Any]]  # run, wait, to the host


def listed(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def ours(program: Program, hosts: list[Any], device: ik.Device) -> Side:
    arrays = [ik.asarray(host, device=device) for host in hosts]
    return lambda: ik.eval(*listed(program.run(ik, *arrays))), lambda _: device.synchronize(), np.asarray


def numpy_like(program: Program, hosts: list[Any], device: ik.Device) -> Side:
    if not device.is_gpu:
        return lambda: program.run(np, *hosts), id, np.asarray
    cupy = importlib.import_module("cupy")
    arrays = list(map(cupy.asarray, hosts))
    return lambda: program.run(cupy, *arrays), lambda _: cupy.cuda.Device().synchronize(), cupy.asnumpy


def pytorch(program: Program, hosts: list[Any], device: ik.Device) -> Side:
    torch = importlib.import_module("torch")
    arrays = [torch.asarray(host, device="cuda" if device.is_gpu else "cpu") for host in hosts]
    run, wait = program.torch or program.run, torch.cuda.synchronize if device.is_gpu else int
    return lambda: run(torch, *arrays), lambda _: wait(), lambda x: x.cpu().numpy()


def jitted(program: Program, hosts: list[Any], device: ik.Device) -> Side:
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    arrays = jax.device_put(hosts, jax.devices("gpu" if device.is_gpu else "cpu")[0])
    run = jax.jit(lambda *given: (program.jax or program.run)(jax.numpy, *given))
    return lambda: run(*arrays), jax.block_until_ready, np.asarray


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


def race(program: Program, device: ik.Device, shrink: int, peers: list[str]) -> dict[str, float]:
    hosts = program.inputs(np.random.default_rng(0), (24 if device.is_gpu else 22) - shrink)
    makers = {
        "isokern": ours,
        "CuPy" if device.is_gpu else "NumPy": numpy_like,
        "PyTorch": pytorch,
        "JAX": jitted,
    }
    times: dict[str, float] = {}
    for name, make in makers.items():
        if peers and make is not ours and name not in peers:
            continue
        try:
            side = make(program, hosts, device)
            results = [side[2](x) for x in listed(side[0]())]
        except Exception as error:  # A peer may be absent, or lack a function.
            if make is ours:
                raise
            if not isinstance(error, ImportError):
                print(f"{name} cannot run {program.name}: {error!r:.100}", file=sys.stderr)
            continue
        if make is ours:
            own = results
        elif not agree(own, results):
            sys.exit(f"{program.name}: isokern and {name} disagree")
        times[name] = milliseconds(side, device.is_gpu)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of the programs' names; by default all")
    parser.add_argument("--device", default=None)
    parser.add_argument("--shrink", type=int, default=0, metavar="K", help="2^K times less data")
    parser.add_argument("--peer", action="append", default=[], help="repeatable; by default all")
    parser.add_argument("--json", type=Path, help="where to write every side's time")
    args = parser.parse_args()
    os.environ.setdefault("ISOKERN_COMPILE", "always")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    device, results, ratios = ik.device(args.device), {}, []
    for program in PROGRAMS:
        if args.names and not any(part in program.name for part in args.names):
            continue
        times = results[program.name] = race(program, device, args.shrink, args.peer)
        best = min((name for name in times if name != "isokern"), key=times.__getitem__)
        ratios.append(times["isokern"] / times[best])
        print(
            f"{program.name:28}{times['isokern']:9.3f} ms  {best:8}{times[best]:9.3f} ms {ratios[-1]:6.2f}x",
            flush=True,
        )
    print(f"geometric mean {math.exp(statistics.fmean(map(math.log, ratios))):.2f}x on {device.model}")
    if args.json:
        args.json.write_text(json.dumps({"device": device.model, "ms": results}, indent=1))


if __name__ == "__main__":
    main()
