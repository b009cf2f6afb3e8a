"""Heat in a plate with a poorly conducting disc: df/dt = div(k grad f), on its way to the steady state.

mpirun -n 3 python hot_plate.py --grid 96 64 --picture plate.png

The left wall heats up, most in its middle. The right one cools into the air, and the others are insulated.
"""

from common import check, count, flags, picture

import isokern as ik
from isokern.grid import AdaptiveStepper, Edge, Field, Grid, Multigrid, add_halos

parser = flags(__doc__, draws=True)
parser.add_argument("--grid", type=count, nargs=2, default=[48, 32], metavar=("NX", "NY"))
parser.add_argument("--ranks", type=int, nargs=2, metavar=("PX", "PY"))
parser.add_argument("--time", type=float, default=0.5)
args = parser.parse_args()

grid = Grid(args.grid, box=(1.5, 1), ranks=args.ranks, device=args.device)
x, y = grid.coordinates(0, offset=0.5), grid.coordinates(1, offset=0.5)
k = add_halos(grid, ik.where((x - 0.6) ** 2 + (y - 0.4) ** 2 < 0.06, 0.05, 1.0), 1, Edge.neumann())
heater = ik.eval(ik.sinpi(y))
edges = (Edge.dirichlet(lambda t: min(1.0, 10 * t) * heater), Edge.robin(5, 1)), Edge.neumann()
f = Field(grid, halo=1, edges=edges)


def rates(time: float) -> ik.Array:
    dx, dy = grid.spacing
    neighbours = [(1, 0, dx), (-1, 0, dx), (0, 1, dy), (0, -1, dy)]
    flows = [(k + k.shifted(i, j)) * (f.shifted(i, j) - f) / (2 * h * h) for i, j, h in neighbours]
    return flows[0] + flows[1] + flows[2] + flows[3]


solver = Multigrid(grid, edges, k)
steady = solver.solve(0, time=1)

stepper, distances = AdaptiveStepper([f], rates, rtol=1e-4, atol=1e-6), []
for part in range(5):
    times = stepper.advance(args.time * part / 5, args.time * (part + 1) / 5)
    distances.append(float(grid.mean(abs(f - steady))))
    if grid.rank == 0:
        print(f"t = {times[-1]:.3g} after {len(times)} more steps: {distances[-1]:.4f} from the steady state")

whole = grid.gather(f) if args.picture else None
f[...] = steady
f.exchange_halos(time=1)
rest = float(grid.max(abs(rates(1))))

if grid.rank == 0:
    check(rest < 1e-4, f"multigrid found the steady state in {len(solver.residuals) - 1} cycles")
    check(distances == sorted(distances, reverse=True), "the plate comes ever closer to it")
if whole is not None:
    with picture(args.picture, f"The temperature at t = {args.time}") as axes:
        axes.figure.colorbar(axes.imshow(whole.T, origin="lower", extent=(0, 1.5, 0, 1), cmap="inferno"))
        axes.set(xlabel="x", ylabel="y")
