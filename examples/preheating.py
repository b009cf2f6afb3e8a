"""Scalar preheating: the swinging inflaton phi pumps up the vacuum fluctuations of a field chi.

mpirun -n 4 python preheating.py --grid 64 64 64 --ranks 2 2 1 --steps 2000 --out run.h5

Fields are in Planck masses, and lengths and the conformal time in 1 / the inflaton's mass. Every dataset has
the same bits on any ranks and on any device. The spectra are drawn to run.png.
"""

import math
import sys
from importlib.util import find_spec
from pathlib import Path

from common import check, count, flags, picture

import isokern as ik
from isokern.grid import Field, Grid, Output, Spectral, Stepper, laplacian, load, save

parser = flags(__doc__, on_grid=True, draws=True)
parser.add_argument("--steps", type=count, default=100, help="in all, those before a restart included")
parser.add_argument("--every", type=count, default=20, help="steps between outputs")
parser.add_argument("--out", type=Path, default="preheating.h5", help="the HDF5 file")
parser.add_argument("--checkpoint", help="a .npz file, which is written with each output")
parser.add_argument("--restart", help="a checkpoint to go on from")
args = parser.parse_args()

MASS, COUPLING, GRAVITY = 1.2e-6, 2.5e-7 / 1.2e-6 / 1.2e-6, 8 * math.pi / 3
PHI, PHI_RATE = 0.193, -0.142231


def energies() -> dict[str, ik.Array]:
    """Mean densities. They take one pass together, once the halos are filled."""
    (phi, chi), (dphi, dchi), lap = f, df, laplacian(f)
    return {
        "kinetic": grid.mean(dphi**2 + dchi**2) / (2 * a**2),
        "gradient": -grid.mean(phi * lap[0] + chi * lap[1]) / (2 * a**2),
        "potential": grid.mean(phi**2 * (1 + COUPLING * chi**2)) / 2,
    }


def rates(time: float) -> list[ik.Array]:
    (phi, chi), (dphi, dchi), lap, mean = f, df, laplacian(f), energies()
    drag = 2 * da / a
    ddphi = lap[0] - drag * dphi - a**2 * phi * (1 + COUPLING * chi**2)
    ddchi = lap[1] - drag * dchi - a**2 * chi * (COUPLING * phi**2)
    dda = GRAVITY * a**2 * a * (mean["gradient"] - mean["kinetic"] + 2 * mean["potential"])
    return [dphi, dchi, ddphi, ddchi, da, dda]


def start_from_the_vacuum() -> None:
    rng = ik.random.Philox(49279, grid.device)
    masses_squared = ik.asarray([1, COUPLING * PHI * PHI], device=grid.device).reshape(2, 1, 1, 1)
    frequency = ik.sqrt(spectral.wavenumbers() ** 2 + masses_squared)
    f[...] = spectral.random_field(rng, MASS * MASS / (2 * frequency))
    df[...] = spectral.random_field(rng, MASS * MASS * frequency / 2)
    df[...] -= math.sqrt(GRAVITY * (PHI * PHI + PHI_RATE * PHI_RATE) / 2) * f
    f[0] += PHI
    df[0] += PHI_RATE
    f.exchange_halos()
    da[...] = ik.sqrt(GRAVITY * sum(energies().values()))


def report(step: int) -> float:
    """Writes the output, and gives the relative error in Friedmann's equation."""
    f.exchange_halos()
    mean, time = energies(), step * dt
    constraint = float(abs(ik.sqrt(GRAVITY * sum(mean.values())) * a**2 / da - 1))
    if step % args.every == 0 or step == args.steps:
        out.append("energies", time, a=a, hubble=da / a, constraint=constraint, **mean)
        k, power, _ = spectral.power_spectrum(f)
        out.append("spectra", time, k=k, phi=power[0], chi=power[1])
        for name, field in zip(["phi", "chi"], f, strict=True):
            counts, edges = grid.histogram(field, 50)
            out.append(f"histograms/{name}", time, counts=counts, edges=edges)
        if args.checkpoint:
            save(args.checkpoint, {**state, "step": step})
    if grid.rank == 0:
        print(f"step {step} of {args.steps}: a = {float(a):.6f}, constraint {constraint:.1e}", flush=True)
    return constraint


def draw(path: str) -> None:
    import h5py

    with h5py.File(args.out) as file, picture(path, "Spectra of chi, from blue to red in time") as axes:
        spectra = file["spectra"]
        for row, (k, power) in enumerate(zip(spectra["k"][:, 1:], spectra["chi"][:, 1:], strict=True)):
            axes.semilogy(k, k**3 * power / (2 * math.pi**2), color=(0.9 * row / len(spectra["k"]), 0.3, 0.5))
        axes.set(xlabel="k / mass", ylabel="variance for each log k")


try:
    with ik.strict():
        grid = Grid(args.grid, box=5, ranks=args.ranks, device=args.device)
        spectral, dt = Spectral(grid), min(0.1 * min(grid.spacing), 0.005)
        f, df = Field(grid, halo=1, components=2), Field(grid, components=2)
        a, da = ik.asarray(1.0, device=grid.device), ik.asarray(0.0, device=grid.device)
        state = {"f": f, "df": df, "a": a, "da": da}
        done = load(args.restart, state)["step"] if args.restart else 0
        if not args.restart:
            start_from_the_vacuum()
        out = Output(args.out, grid, resume=(done - 0.5) * dt if args.restart else None)
        stepper, worst = Stepper(list(state.values()), rates), report(done)
        for step in range(done + 1, args.steps + 1):
            stepper.step((step - 1) * dt, dt)
            if step % args.every == 0 or step == args.steps:
                worst = max(report(step), worst)
        out.snapshot(max(done, args.steps) * dt, phi=f[0], chi=f[1])
except (ValueError, OSError, MemoryError, ImportError, ik.DeviceError) as error:
    sys.exit(f"preheating: {error}")

if grid.rank == 0:
    if find_spec("matplotlib"):
        draw(args.picture or str(args.out.with_suffix(".png")))
    check(worst < 1e-4, f"Friedmann's equation holds to {worst:.1e}")
