"""Solve lap f - m^2 f = rho on a periodic box by FFT, with the spectral or the finite-difference Laplacian.

mpirun -n 4 python poisson.py --grid 32 48 64
"""

from common import check, flags

import isokern as ik
from isokern.grid import Grid, Spectral, add_halos, laplacian

parser = flags(__doc__, on_grid=True)
parser.add_argument("--dtype", choices=["float32", "float64"], default="float64")
args = parser.parse_args()

grid = Grid(args.grid, box=(3, 5, 7), ranks=args.ranks, device=args.device)
spectral = Spectral(grid, args.dtype)
noise = grid.local_part(ik.random.Philox(1, grid.device).uniform(grid.shape, args.dtype))
rho = ik.eval(noise - grid.mean(noise))  # With m = 0, only a source with no mean has a solution.

for mass_squared in 0, 1.2, 19.2:
    for order in None, 2:
        f = spectral.solve_poisson(rho, mass_squared, order)
        lap = laplacian(add_halos(grid, f, 1), order) if order else spectral.laplacian(f)
        residual = float(grid.max(abs(lap - mass_squared * f - rho)) / grid.max(abs(rho)))
        if grid.rank == 0:
            claim = f"m^2 = {mass_squared}, {'differences' if order else 'spectral'}: residual {residual:.1e}"
            check(residual < (1e-12 if args.dtype == "float64" else 1e-4), claim)
