"""Checks and times every workload beside each peer that is installed, and judges the targets."""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import checks
import cpu_peers
import gpu_peers
import numpy as np
import ours
import report
from targets import CPP
from timing import Data, Library, race

import isokern as ik

PEERS = {
    "cpu": [cpu_peers.numpy, cpu_peers.numpy_in_threads, cpu_peers.numba, cpu_peers.numexpr, cpu_peers.fftw],
    "opencl": [gpu_peers.pyopencl],
    "cuda": [gpu_peers.cupy, gpu_peers.torch],
}
FIRST_CALL = """
import sys, time, isokern as ik
device, arguments, operation, preamble = sys.argv[1:]
a, b, c = (ik.asarray([0.5] * 1000, ik.float32, device=device) for _ in range(3))
start = time.perf_counter()
ik.ElementwiseKernel(arguments, operation, preamble)(a, b, c)
c.device.synchronize()
print(1e3 * (time.perf_counter() - start))
"""
FIRST_ANSWER = """
import sys, time, numpy, isokern as ik
sys.path.insert(0, sys.argv[3])
import loops
ik.set_default_device(sys.argv[1])
x, y = (ik.asarray(loops.noise(10_000, seed=seed)) for seed in range(2))
code = compile(sys.argv[2], "", "eval")
start = time.perf_counter()
eval(code)
x.device.synchronize()
print(1e3 * (time.perf_counter() - start))
"""
FIRST_ANSWERS = {
    "new expression, cold cache": "ik.eval(ik.sin(x) * y + 1)",
    "new reduction, cold cache": "float(((x - y) ** 2).mean())",
    "40 rounds of Adam, cold cache": "ik.eval(*loops.adam(ik, ik.asarray, 40, lambda *state: None))",
}


def say(*words: Any) -> None:
    print(*words, file=sys.stderr, flush=True)


def able_peers(peers: list[Library], workload: str, own: list[Any], data: Data) -> list[Library]:
    """Those that can do the workload. One that gives another result than ours ends the run."""
    able = []
    for peer in (peer for peer in peers if workload in peer.works):
        try:
            result = peer.works[workload]()
        except Exception as error:  # One peer's failure should not cost the whole run.
            say(f"{peer.name} failed at {workload}: {error!r}")
            continue
        if not checks.peer_agrees(workload, checks.sample(result, peer.to_host), own, data):
            sys.exit(f"{peer.name} and isokern disagree on '{workload}'")
        able.append(peer)
    return able


def time_in_python(device: ik.Device, args: argparse.Namespace) -> dict[str, dict[str, float]]:
    data = Data(device, args.shrink)
    own, peers = ours.libraries(data, device), []
    if unknown := set(args.workloads) - set(own[0].works):
        sys.exit(f"there is no workload {min(unknown)!r}; there are: {', '.join(own[0].works)}")
    for peer in PEERS[device.kind]:
        try:
            peers += peer(data, device)
        except Exception as error:  # It may be absent, or installed but unable to run here.
            say(f"{device.name}: no {peer.__name__}: {error!r}")
    times = {}
    for workload, work in own[0].works.items():
        if args.workloads and workload not in args.workloads:
            continue
        try:
            result = work()
        except ik.DeviceError as error:
            say(f"{device.name}: no {workload}: {error}")
            continue
        if not checks.is_right(workload, result, data):
            sys.exit(f"{device.name}: the result of '{workload}' is wrong")
        result = checks.sample(result, np.asarray)
        times[workload] = race(own + able_peers(peers, workload, result, data), workload, device.is_gpu)
        say(device.name, workload, {name: report.number(ms) for name, ms in times[workload].items()})
    return times


def add_native(times: dict[str, dict[str, float]], device: ik.Device, program: Path) -> None:
    """The C++ side, beside CUB, the hand-written limits and OpenMP."""
    say(device.name, "C++")
    command = [str(program), "--json", "--device", device.name, *times]
    done = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "OMP_WAIT_POLICY": "passive"},
        check=True,
    )
    for row in map(json.loads, done.stdout.splitlines()):
        row["ms"][CPP] = row["ms"].pop("isokern")
        times[row["workload"]] = row["ms"] | times[row["workload"]]


def first_calls(device: ik.Device) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "ISOKERN_CACHE_DIR": cache, "POCL_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache}

        def timed(operation: str, preamble: str = "") -> dict[str, float]:
            command = [sys.executable, "-c", FIRST_CALL, device.name, ours.THREE, operation, preamble]
            return {"isokern": float(subprocess.check_output(command, env=env))}

        def answered(text: str) -> dict[str, float]:
            loops = Path(__file__).parents[1] / "tests" / "python"
            command = [sys.executable, "-c", FIRST_ANSWER, device.name, text, str(loops)]
            return {"isokern": float(subprocess.check_output(command, env=env | {"ISOKERN_COMPILE": "auto"}))}

        answers = {name: answered(text) for name, text in FIRST_ANSWERS.items() if device.kind == "cpu"}
        return answers | {
            "simple kernel, cold cache": timed(ours.MAP),
            "simple kernel, from disk": timed(ours.MAP),
            "chain, cold cache": timed(ours.CHAIN, ours.CHAIN_TEXT),
        }


def sweep(device: ik.Device, largest: int) -> dict[str, Any]:
    """Beside NumPy on the CPU, and CuPy on CUDA."""
    try:
        peer = importlib.import_module({"cpu": "numpy", "cuda": "cupy"}.get(device.kind, "no peer"))
    except ImportError:
        peer = None

    def works(module: Any, a: Any, b: Any, force: Any) -> dict[str, Any]:
        return {
            "map": lambda: force(5 * a + 6 * b),
            "sum": lambda: force(a.sum()),
            "scan": lambda: module.cumsum(a),
            "sort": lambda: module.sort(a),
        }

    curves: dict[str, Any] = {}
    for power in range(8, largest + 1, 2):
        if 40 << power > device.memory_bytes:
            break
        say(device.name, f"sweep 2^{power}")
        rng = ik.random.Philox(1, device)
        a, b = ik.eval(rng.uniform(1 << power), rng.uniform(1 << power))
        sides = [Library("isokern", works(ik, a, b, ik.eval), device.synchronize)]
        if peer:
            theirs = works(peer, peer.from_dlpack(a.copy()), peer.from_dlpack(b.copy()), lambda x: x)
            wait = peer.cuda.Device().synchronize if device.is_gpu else device.synchronize
            sides.append(Library("CuPy" if device.is_gpu else "NumPy", theirs, wait))
        for workload in sides[0].works:
            for name, ms in race(sides, workload, device.is_gpu, 0.05).items():
                curves.setdefault(workload, {}).setdefault(name, []).append((1 << power, ms))
    return curves


def measure(device: ik.Device, args: argparse.Namespace) -> dict[str, Any]:
    times = time_in_python(device, args)
    device.release_cached_memory()
    program = args.build / "bench_native"
    if program.exists() and times and not args.shrink:
        add_native(times, device, program)
    if not args.workloads:
        times |= first_calls(device)
    curves = sweep(device, args.sweep)
    device.release_cached_memory()
    return report.heading(device) | {"ms": times, "sweep": curves}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="by default all")
    parser.add_argument("--device", action="append", help="repeatable; by default all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder with bench_native")
    parser.add_argument("--out", type=Path, help="for results.json and the charts; by default BUILD/bench")
    parser.add_argument(
        "--sweep", type=int, default=30, metavar="K", help="up to 2^K items, or what fits; 0 for none"
    )
    parser.add_argument(
        "--shrink", type=int, default=0, metavar="K", help="2^K times less data, to try it out"
    )
    args = parser.parse_args()
    os.environ.setdefault("ISOKERN_COMPILE", "always")  # A warm row is the speed that a hot loop reaches.
    folder = args.out or args.build / "bench"
    folder.mkdir(parents=True, exist_ok=True)

    results: dict[str, Any] = {"version": ik.__version__, "devices": []}
    for device in map(ik.device, args.device) if args.device else ik.devices():
        results["devices"].append(measure(device, args))
        for each in results["devices"]:
            each["targets"] = report.verdicts(each, results)
        (folder / "results.json").write_text(json.dumps(results, indent=1))
    print(report.tables(results))
    try:
        report.draw(results, folder)
    except ImportError:
        say("matplotlib is not installed, so there are no charts")
    say(f"The results are in {folder}")


if __name__ == "__main__":
    main()
