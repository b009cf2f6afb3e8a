"""One mode of the wave equation f'' = lap f, against its exact solution.

mpirun -n 4 python standing_wave.py --grid 128 128 128
"""

import math

from common import check, count, flags, picture

import isokern as ik
from isokern.grid import Field, Grid, Stepper, laplacian, second_derivative_eigenvalue

parser = flags(__doc__, on_grid=True, draws=True)
parser.add_argument("--steps", type=count, default=100)
args = parser.parse_args()

WAVENUMBERS = 3, 2, 1

grid = Grid(args.grid, box=(2 * math.pi,) * 3, ranks=args.ranks, device=args.device)
mode = ik.cos(sum(k * grid.coordinates(axis) for axis, k in enumerate(WAVENUMBERS)))
frequency = math.sqrt(-sum(map(second_derivative_eigenvalue, WAVENUMBERS, grid.spacing)))
dt = 0.1 * min(grid.spacing)

f, velocity = Field(grid, halo=1), Field(grid)
f[...] = mode
stepper = Stepper([f, velocity], lambda t: [velocity, laplacian(f)])
for step in range(args.steps):
    stepper.step(step * dt, dt)

error = float(grid.max(abs(f - math.cos(frequency * args.steps * dt) * mode)))
if args.picture and (whole := grid.gather(f)) is not None:
    with picture(args.picture, f"The plane z = 0 after {args.steps} steps") as axes:
        axes.figure.colorbar(axes.imshow(whole[:, :, 0].T, origin="lower", cmap="RdBu_r"), label="f")
        axes.set(xlabel="x", ylabel="y")
if grid.rank == 0:  # A scheme of order 4 errs by the fifth power of each step's phase.
    check(
        error < args.steps * ((frequency * dt) ** 5 / 100 + 1e-14), f"it is {error:.1e} from the exact mode"
    )
