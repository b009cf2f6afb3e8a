"""A gas of sticky particles cools into droplets. Cell lists find neighbours, and a deposit gives the density.

All of it is Python, and every number has the same bits on every device.
"""

import math
from typing import Any

from common import check, count, flags, picture

import isokern as ik

parser = flags(__doc__, draws=True)
parser.add_argument("--side", type=count, default=100, help="there are side^2 particles")
parser.add_argument("--steps", type=count, default=4000)
args = parser.parse_args()

REACH, DT, DRAG = 2.5, 0.005, 0.15
BOX = max(args.side, 6) * 1.6
CELLS = int(BOX / REACH)


@ik.vectorize
def cell_of(x: float, y: float) -> int:
    return int(x * CELLS / BOX) % CELLS * CELLS + int(y * CELLS / BOX) % CELLS


def nearest_image(d: float) -> float:
    return d - BOX if d > BOX / 2 else d + BOX if d < -BOX / 2 else d


@ik.kernel
def forces(force: Any, places: Any, starts: Any) -> None:
    """Lennard-Jones, from the nine cells around. The particles are sorted by cell."""
    i = ik.index()
    x, y = places[i]
    row, column = divmod(cell_of(x, y), CELLS)
    fx = fy = 0.0
    for r in range(row - 1, row + 2):
        for c in range(column - 1, column + 2):
            cell = r % CELLS * CELLS + c % CELLS
            for j in range(starts[cell], starts[cell + 1]):
                dx, dy = nearest_image(x - places[j, 0]), nearest_image(y - places[j, 1])
                if j != i and (r2 := dx * dx + dy * dy) < REACH * REACH:
                    r6 = 1 / (r2 * r2 * r2)
                    push = 24 * r6 * (2 * r6 - 1) / r2
                    fx, fy = fx + push * dx, fy + push * dy
    force[i] = fx, fy


@ik.kernel
def deposit(places: Any, density: Any) -> None:
    """Each particle shares its mass among four points. The sums are exact, so the order does not matter."""
    n = density.shape[0]
    x, y = places[ik.index()]
    u, v = x * n / BOX, y * n / BOX
    for row in range(math.floor(u), math.floor(u) + 2):
        for column in range(math.floor(v), math.floor(v) + 2):
            density.add((row % n, column % n), (1 - abs(u - row)) * (1 - abs(v - column)))


n = args.side**2
lattice = (ik.arange(args.side, device=args.device) + 0.5) * (BOX / args.side)
places = ik.stack(ik.meshgrid(lattice, lattice), axis=-1).reshape(n, 2)
velocities = ik.random.Philox(1, args.device).normal((n, 2), ik.float64)
force, all_cells = ik.empty_like(places), ik.arange(CELLS * CELLS + 1, device=args.device)

for _ in range(args.steps):
    places = (places + DT * velocities) % BOX
    cells = cell_of(places[:, 0], places[:, 1])
    order = ik.argsort(cells)
    places, velocities = places[order], velocities[order]
    forces(force, places, ik.searchsorted(cells[order], all_cells), shape=n)
    velocities = velocities + DT * (force - DRAG * velocities)

density = ik.Accumulator((2 * CELLS, 2 * CELLS), device=args.device)
deposit(places, density, shape=n)
print(f"{n} particles, with a kinetic energy of {float((velocities**2).sum()) / 2 / n!r} each")
if args.picture:
    with picture(args.picture, f"{n:,} particles after {args.steps} steps") as axes:
        axes.figure.colorbar(axes.imshow(density.result().get(), cmap="magma"), label="mass")

d = (places[:100, None] - places + BOX / 2) % BOX - BOX / 2
r2 = (d * d).sum(-1, keepdims=True)
all_pairs = ik.where((r2 > 0) & (r2 < REACH * REACH), 24 * (2 / r2**7 - 1 / r2**4) * d, 0).sum(1)
check(ik.allclose(force[:100], all_pairs, atol=1e-9), "the cell lists give the forces of all pairs")
check(abs(float(density.result().sum()) - n) < 1e-9 * n, "the deposit keeps the mass")
