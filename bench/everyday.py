"""Checks and times short NumPy programs beside NumPy or CuPy, PyTorch and `jax.jit`."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import applications  # noqa: F401
import numpy as np
import report
from programs import PROGRAMS, Program
from sides import Side, agree, listed, milliseconds, peer_names, side_of

import isokern as ik


def checked_sides(
    program: Program, hosts: list[Any], device: ik.Device, peers: list[str]
) -> Iterator[tuple[str, Side]]:
    """Ours, and then each peer that can run the program. All must agree."""
    ours = side_of("isokern", program, hosts, device)
    own = [ours.to_host(x) for x in listed(ours.run())]
    yield "isokern", ours
    for name in peers:
        if name == "JAX" and device.is_gpu and program.stalls_xla:
            continue
        try:
            side = side_of(name, program, hosts, device)
            results = [side.to_host(x) for x in listed(side.run())]
        except ImportError:
            continue
        except Exception as error:  # It may lack a function.
            print(f"{name} cannot run {program.name}: {error!r:.100}", file=sys.stderr)
            continue
        if not agree(own, results):
            sys.exit(f"{program.name}: isokern and {name} disagree")
        yield name, side


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="topics, or parts of the programs' names; by default all")
    parser.add_argument("--device", default=None)
    parser.add_argument("--shrink", type=int, default=0, metavar="K", help="2^K times less data")
    parser.add_argument("--peer", action="append", default=[], help="repeatable; by default all")
    parser.add_argument("--json", type=Path, help="where to write every side's time, for report.py")
    args = parser.parse_args()
    os.environ.setdefault("ISOKERN_COMPILE", "always")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    device = ik.device(args.device)
    ik.set_default_device(device)
    results = report.heading(device) | {"ms": {}, "topics": {}}
    for program in PROGRAMS:
        if args.names and not any(part in program.name or part == program.topic for part in args.names):
            continue
        hosts = program.inputs(np.random.default_rng(0), (24 if device.is_gpu else 22) - args.shrink)
        sides = checked_sides(program, hosts, device, args.peer or peer_names(device))
        times = {name: milliseconds(side, device.is_gpu) for name, side in sides}
        results["ms"][program.name] = times
        results["topics"].setdefault(program.topic, []).append(program.name)
        print(report.row(program.name, times), flush=True)
    print("\n" + report.topics(results))
    if args.json:
        args.json.write_text(json.dumps({"devices": [results]}, indent=1))


if __name__ == "__main__":
    main()
