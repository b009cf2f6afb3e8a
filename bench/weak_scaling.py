"""A model of the wave step on many ranks, from costs measured on one. Nothing here runs on a network."""

import argparse

from grids import times, wave_step

import isokern as ik

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--device", type=ik.device, default=ik.device())
parser.add_argument("--side", type=int, default=512, help="of each rank's cube")
parser.add_argument("--bandwidth", type=float, default=12.5, help="the network's GB/s for each rank")
parser.add_argument("--latency", type=float, default=5, help="microseconds for each message")
parser.add_argument("--link", type=float, default=25, help="GB/s between the device and the host")
args = parser.parse_args()

STAGES, FACE_MB = 5, 8e-6 * args.side**2


def step_with(sent_axes: int):
    """The first axes are sent. The others have walls, whose cost stands for that of wrapping."""
    edges = [ik.grid.Edge.periodic() if axis < sent_axes else ik.grid.Edge.neumann() for axis in range(3)]
    return wave_step(ik.grid.Grid(args.side, device=args.device, loopback=True), edges=edges)


alone = wave_step(ik.grid.Grid(args.side, device=args.device))
ms = times(args.device, alone=alone, **{f"{2 * axes} faces": step_with(axes) for axes in (1, 2, 3)})
print("Measured, in ms:", ", ".join(f"{name} {each:.3g}" for name, each in ms.items()))
print("\n| ranks | layout | modelled ms a step | efficiency |\n| --- | --- | --- | --- |")
for layout in (1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2), (10, 10, 10):
    axes = sum(ranks > 1 for ranks in layout)
    measured = ms[f"{2 * axes} faces" if axes else "alone"]
    # The faces follow each other through the copy out, the network and the copy in, while the middle runs.
    trip = 1e-3 * args.latency * (3**axes - 1) + FACE_MB * (2 * axes / args.bandwidth + 2 / args.link)
    step = measured + STAGES * max(0, trip * bool(axes) - ms["alone"] / STAGES)
    print(f"| {layout[0] * layout[1] * layout[2]} | {layout} | {step:.1f} | {ms['alone'] / step:.0%} |")
