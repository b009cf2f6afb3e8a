"""A model of the wave step on many ranks, from costs measured on one. Nothing here runs on a network."""

import argparse

from timing import Library, race

import isokern as ik

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--device")
parser.add_argument("--side", type=int, default=512, help="of each rank's cube")
parser.add_argument("--bandwidth", type=float, default=12.5, help="the network's GB/s for each rank")
parser.add_argument("--latency", type=float, default=5, help="microseconds for each message")
args = parser.parse_args()

STAGES = 5
grid = ik.grid.Grid(args.side, device=args.device)
f, v = ik.grid.Field(grid, halo=1), ik.grid.Field(grid)
f[...] = ik.random.Philox(1, grid.device).uniform(grid.shape, ik.float64)
stepper = ik.grid.Stepper([f, v], lambda t: [v, ik.grid.laplacian(f)])


def face_cost(axis: int) -> None:
    """Out to the host and back, and the slab behind it as a kernel of its own."""
    face = (slice(None),) * axis + (slice(0, 1),)
    f[face] = ik.asarray(f[face].get(), device=grid.device)
    v[face] += sum(1e-9 * f.shifted(*shift)[face] for shift in [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, 0, 1)])


works = {"step": lambda: stepper.step(0, 0.01)} | {f"face {d}": lambda d=d: face_cost(d) for d in range(3)}
costs = {name: race([Library("ms", works, grid.device.synchronize)], name, True)["ms"] for name in works}
print("Measured, in ms:", ", ".join(f"{name} {ms:.3g}" for name, ms in costs.items()))
print("\n| ranks | layout | modelled ms a step | efficiency |\n| --- | --- | --- | --- |")
for layout in (1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2), (4, 4, 4), (10, 10, 10):
    split = [axis for axis in range(3) if layout[axis] > 1]
    network = (
        1e-3 * args.latency * (3 ** len(split) - 1) + 2 * len(split) * 8e-6 * args.side**2 / args.bandwidth
    )
    step = STAGES * (max(costs["step"] / STAGES, network) + sum(2 * costs[f"face {d}"] for d in split))
    print(f"| {layout[0] * layout[1] * layout[2]} | {layout} | {step:.1f} | {costs['step'] / step:.0%} |")
