"""Checks and times loops of small launches, plain and under `jit`, beside their peers."""

import argparse
import functools
import importlib.util
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from programs import Program
from sides import Side, agree, milliseconds, peer_names, side_of

import isokern as ik

ITEMS, ROUNDS, LAUNCHES = 4096, 50, 1000


def conjugate_gradients(xp: Any, b: Any) -> Any:
    """For a screened Laplacian on a ring."""
    x, r, p, size = 0 * b, b, b, (b * b).sum()
    for _ in range(ROUNDS):
        q = 2.01 * p - xp.roll(p, 1) - xp.roll(p, -1)
        alpha = size / (p * q).sum()
        x, r = x + alpha * p, r - alpha * q
        before, size = size, (r * r).sum()
        p = r + size / before * p
    return x


def recorded(program: Program, hosts: list[Any], device: ik.Device) -> Side:
    arrays = [ik.asarray(host, device=device) for host in hosts]
    run = ik.jit(lambda *given: program.run(ik, *given))
    if any(run(*arrays).get().tobytes() != program.run(ik, *arrays).get().tobytes() for _ in range(3)):
        sys.exit("the replay's bits are not the plain call's")
    return Side(lambda: run(*arrays), lambda _: device.synchronize())


def solver_times(device: ik.Device) -> dict[str, float]:
    program = Program("conjugate gradients", conjugate_gradients, ())
    hosts = [np.random.default_rng(0).normal(size=ITEMS)]
    expected, times = conjugate_gradients(np, *hosts), {}
    for name in ["isokern", "jit", *peer_names(device)]:
        try:
            side = (
                recorded(program, hosts, device) if name == "jit" else side_of(name, program, hosts, device)
            )
        except ImportError:
            continue
        if not agree([side.to_host(side.run())], [expected]):
            sys.exit(f"{name} does not solve the system")
        times[name] = min(milliseconds(side, device.is_gpu) for _ in range(3))
    return times


def launch_times(device: ik.Device) -> dict[str, float]:
    """Each side adds 1 to 256 items, 1,000 times."""
    bump = ik.ElementwiseKernel("int *x", "x[i] += 1")

    def many(kernel: Callable[[Any], Any], x: Any) -> Any:
        for _ in range(LAUNCHES):
            kernel(x)
        return x

    a, b = (ik.zeros(256, np.int32, device=device) for _ in range(2))
    replay = ik.jit(lambda x: many(bump, x))
    sides = {
        "isokern": Side(lambda: many(bump, a), lambda _: device.synchronize()),
        "jit": Side(lambda: replay(b), lambda _: device.synchronize()),
    }
    if device.kind == "cuda" and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        theirs = cupy.ElementwiseKernel("", "int32 x", "x += 1", "bump")
        c, stream = cupy.zeros(256, np.int32), cupy.cuda.Stream()
        theirs(c.copy())
        cupy.cuda.Device().synchronize()
        with stream:
            stream.begin_capture()
            many(theirs, c)
            graph = stream.end_capture()
        sides["a CUDA graph"] = Side(
            lambda: graph.launch(stream) or c,
            lambda _: stream.synchronize(),
            cupy.asnumpy,
        )
    for name, (run, wait, to_host) in sides.items():
        result = [run() for _ in range(3)][-1]
        wait(result)
        if not (to_host(result) == 3 * LAUNCHES).all():
            sys.exit(f"{name} lost a launch")
    return {name: milliseconds(side, device.is_gpu) for name, side in sides.items()}


def call_times(device: ik.Device) -> dict[str, float]:
    x = ik.ones(256, device=device)
    replay = ik.jit(lambda x: 2 * x + 1)
    runs = {"isokern": lambda: ik.eval(2 * x + 1), "jit": lambda: replay(x)}

    def many(run: Callable[[], Any]) -> None:
        for _ in range(LAUNCHES):
            run()

    if not all((run().get() == 3).all() for run in 2 * list(runs.values())):
        sys.exit("the expression is wrong")
    return {
        name: milliseconds(Side(functools.partial(many, run), lambda _: device.synchronize()), device.is_gpu)
        for name, run in runs.items()
    }


def report(title: str, times: dict[str, float], targets: list[tuple[str, str, float]]) -> None:
    print(f"{title}: " + ", ".join(f"{name} {ms:.3f} ms" for name, ms in times.items()), flush=True)
    for side, peer, target in targets:
        ratio = f"{times[side] / times[peer]:.2f}x" if peer in times else "not measured"
        print(f"  {side} against {peer}: {ratio}, target {target}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=None)
    os.environ.setdefault("ISOKERN_COMPILE", "always")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    device = ik.device(parser.parse_args().device)
    print(device.model)
    plain = ("isokern", "PyTorch", 0.5) if device.is_gpu else ("isokern", "NumPy", 1.0)
    report("50 rounds of conjugate gradients", solver_times(device), [plain, ("jit", "JAX", 1.0)])
    report(
        "1,000 launches of a kernel",
        launch_times(device),
        [("jit", "a CUDA graph", 1.25)] if device.kind == "cuda" else [],
    )
    report("1,000 calls of an expression", call_times(device), [])


if __name__ == "__main__":
    main()
