"""The wave equation f'' = lap f on a periodic grid. The saved field has the same bits on any ranks.

mpirun -n 4 python wave.py --grid 128 128 128 --ranks 2 2 1 --steps 100 --out f.npy
"""

import sys

from common import flags, picture

import isokern as ik
from isokern.grid import Field, Grid, Stepper, laplacian, load, save

parser = flags(__doc__, on_grid=True, draws=True)
parser.set_defaults(grid=[128, 128, 128])
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--out", help="a .npy file for the final field")
parser.add_argument("--checkpoint", help="a .npy file for the final field and its velocity")
parser.add_argument("--restart", help="a checkpoint to start from")
args = parser.parse_args()

DT = 0.1


def energy() -> float:
    f.exchange_halos()
    return float(grid.mean(velocity**2 - f * laplacian(f))) / 2


try:
    grid = Grid(args.grid, ranks=args.ranks, device=args.device)
    f, velocity = Field(grid, halo=1), Field(grid)
    if args.restart:
        load(args.restart, [f, velocity])
    else:
        f[...] = grid.local_part(ik.random.Philox(1, grid.device).uniform(grid.shape, ik.float64))

    start = energy()
    stepper = Stepper([f, velocity], lambda t: [velocity, laplacian(f)])
    for step in range(1, args.steps + 1):
        stepper.step((step - 1) * DT, DT)
        if step % max(1, args.steps // 10) == 0:
            now = energy()
            if grid.rank == 0:
                print(f"step {step} of {args.steps}: energy {now:.9f}", flush=True)

    if args.out:
        save(args.out, f)
    if args.checkpoint:
        save(args.checkpoint, [f, velocity])
    if args.picture and (whole := grid.gather(f)) is not None:
        with picture(args.picture, f"The plane z = 0 after {args.steps} steps") as axes:
            axes.figure.colorbar(axes.imshow(whole[:, :, 0].T, origin="lower", cmap="RdBu_r"), label="f")
            axes.set(xlabel="x", ylabel="y")
except (ValueError, OSError, MemoryError, ik.DeviceError) as error:
    sys.exit(f"wave: {error}")

# The scheme damps the shortest waves by a few parts in a million at each step.
if not abs(energy() - start) <= 1e-5 * args.steps * start:
    sys.exit("wave: the energy was not conserved")
