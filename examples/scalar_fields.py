"""Two coupled fields, f'' = lap f - 2 H f' - a^2 dV/df, first in a still space and then in an expanding one.

mpirun -n 4 python scalar_fields.py --grid 64 64 64
"""

import math

import numpy as np
from common import check, count, flags

import isokern as ik
from isokern.grid import Grid, ScalarFields

parser = flags(__doc__, on_grid=True)
parser.add_argument("--steps", type=count, default=50)
args = parser.parse_args()

DT, HUBBLE = 0.02, 0.5

grid = Grid(args.grid, ranks=args.ranks, device=args.device)
system = ScalarFields(grid, 2, lambda p, q: (p**2 + q**2 + p**2 * q**2) / 2)  # dV/df is derived from this.
system.values[...] = grid.local_part(ik.random.Philox(1, grid.device).normal((2, *grid.shape), ik.float64))

start = system.energies()
for step in range(args.steps):
    system.step(step * DT, DT)
still = system.energies()

for step in range(args.steps):
    system.step(step * DT, DT, lambda time: (math.exp(HUBBLE * time), HUBBLE))
a = math.exp(HUBBLE * args.steps * DT)
end = system.energies(a)

f, v = grid.gather(system.values), grid.gather(system.velocities)
if f is not None and v is not None:  # on rank 0
    print(f"at first:  {start}\nstill:     {still}\nexpanding: {end}")
    check(math.isclose(still.total, start.total, rel_tol=1e-7 * args.steps), "energy is conserved at H = 0")
    p, q = f
    lap = sum(np.roll(f, 1, axis) - 2 * f + np.roll(f, -1, axis) for axis in (1, 2, 3))
    twice = [(v**2).sum(0) / a**2, -(f * lap).sum(0) / a**2, p**2 + q**2 + p**2 * q**2]
    expected = [density.mean() / 2 for density in twice]
    check(
        np.allclose([end.kinetic, end.gradient, end.potential], expected, 1e-14, 0), "NumPy agrees to 1e-14"
    )
