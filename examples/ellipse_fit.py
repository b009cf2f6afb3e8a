"""Fit an ellipse to noisy points. The cost is one kernel, called again and again with new scalars."""

import math
from collections.abc import Callable

import numpy as np
from common import check, count, devices, flags, picture

import isokern as ik

parser = flags(__doc__, compares_devices=True, draws=True)
parser.add_argument("--points", type=count, default=4096)
parser.add_argument("--noise", type=float, default=0.02)
parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
parser.add_argument("--csv", metavar="FILE", help="the points, in the columns x and y")
args = parser.parse_args()

TRUTH = [2.5, 2, -1, -2, 1]  # a, and the two foci


def outline(ellipse: list[float], angle: ik.Array) -> tuple[ik.Array, ik.Array]:
    a, x1, y1, x2, y2 = ellipse
    c = math.hypot(x1 - x2, y1 - y2) / 2
    along, across = a * ik.cos(angle), math.sqrt(max(a * a - c * c, 0)) * ik.sin(angle)
    ux, uy = (x1 - x2) / (2 * c), (y1 - y2) / (2 * c)
    return (x1 + x2) / 2 + along * ux - across * uy, (y1 + y2) / 2 + along * uy + across * ux


def points_on(device: ik.Device) -> tuple[ik.Array, ...]:
    if args.csv:
        return tuple(ik.load_csv(args.csv, column, args.dtype, device=device) for column in "xy")
    rng = ik.random.Philox(1, device)
    x, y = outline(TRUTH, rng.uniform(args.points, args.dtype, high=2 * math.pi))
    return ik.eval(*(exact + rng.normal(args.points, args.dtype, sigma=args.noise) for exact in (x, y)))


def descend(cost: Callable[..., float], best: list[float], step: float) -> tuple[list[float], list[float]]:
    """Try a step along each axis, and halve it once none helps. Gives the minimum and every cost."""
    least = cost(*best)
    costs, smallest = [least], step * 1e-5
    while step > smallest:
        before = least
        for axis in range(len(best)):
            for move in (step, -step):
                trial = [*best[:axis], best[axis] + move, *best[axis + 1 :]]
                costs.append(cost(*trial))
                if costs[-1] < least:
                    best, least = trial, costs[-1]
        step = step if least < before else step / 2
    return best, costs


def fit(x: ik.Array, y: ik.Array) -> tuple[list[float], list[float]]:
    cx, cy = float(x.mean()), float(y.mean())
    r = float(ik.hypot(x - cx, y - cy).max())

    def cost(a: float, x1: float, y1: float, x2: float, y2: float) -> float:
        miss = ik.hypot(x - x1, y - y1) + ik.hypot(x - x2, y - y2) - 2 * a
        return float(ik.square(miss).mean()) + 0.1 * r * float(args.noise) * math.exp((a / r) ** 4)

    return descend(cost, [r, cx + r / 2, cy, cx - r / 2, cy], r / 4)


histories = set()
for device in devices(args):
    x, y = points_on(device)
    found, costs = fit(x, y)
    histories.add(tuple(costs))
    print("{}: a = {:.4f}, foci ({:.4f}, {:.4f}) and ({:.4f}, {:.4f})".format(device.name, *found), end="")
    print(f", after {len(costs)} calls")

if args.picture:
    with picture(args.picture, f"An ellipse through {x.size:,} points") as axes:
        axes.plot(x[:5000].get(), y[:5000].get(), ".", markersize=2, alpha=0.5, label="points")
        axes.plot(*(part.get() for part in outline(found, ik.linspace(0, 2 * math.pi, 200))), label="fit")
        axes.plot(found[1::2], found[2::2], "x", label="foci")
        axes.set(aspect="equal", xlabel="x", ylabel="y")
        axes.legend()

check(min(costs) < costs[0], "the cost fell")
if not args.csv:
    check(np.allclose(found, TRUTH, 0, 0.001 + 3 * args.noise), "it recovers a = 2.5, (2, -1) and (-2, 1)")
check(len(histories) == 1, "every device takes the same steps")
