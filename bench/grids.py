"""Whole steps on a grid, each beside its limit or its target. It prints a table."""

import argparse
import time
from collections.abc import Callable

from timing import Library, race

import isokern as ik
from isokern.grid import Edge, Field, Grid, Multigrid, Stepper, laplacian

DT = 1e-3
# Each of the five stages reads and writes each field and its copy, but the first and the last skip one of
# those. Preheating's energies read the fields once more.
WAVE_ARRAYS, PREHEATING_ARRAYS = 2 * 18, 4 * (18 + 5)


def noise(field: Field) -> Field:
    field[...] = ik.random.Philox(1, field.device).uniform(field.shape, ik.float64)
    return field


def wave_step(grid: Grid, replay: bool = True, edges: list[Edge] | None = None) -> Callable[[], None]:
    f, v = noise(Field(grid, halo=1, edges=edges)), Field(grid)
    stepper = Stepper([f, v], lambda t: [v, laplacian(f)], replay=replay)
    return lambda: stepper.step(0, DT)


def preheating_step(grid: Grid) -> Callable[[], None]:
    f, df = noise(Field(grid, halo=1, components=2)), Field(grid, components=2)
    a, da = ik.ones((), ik.float64, grid.device), ik.ones((), ik.float64, grid.device)

    def rates(time: float) -> list[ik.Array]:
        (phi, chi), (dphi, dchi), lap, drag = f, df, laplacian(f), 2 * da / a
        kinetic = grid.mean(dphi**2 + dchi**2) / (2 * a**2)
        gradient = -grid.mean(phi * lap[0] + chi * lap[1]) / (2 * a**2)
        potential = grid.mean(phi**2 * (1 + chi**2)) / 2
        ddphi = lap[0] - drag * dphi - a**2 * phi * (1 + chi**2)
        ddchi = lap[1] - drag * dchi - a**2 * chi * phi**2
        return [dphi, dchi, ddphi, ddchi, da, 1e-3 * a * (gradient - kinetic + 2 * potential)]

    stepper = Stepper([f, df, a, da], rates)
    return lambda: stepper.step(0, DT)


def copies(grid: Grid, arrays: int) -> Callable[[], None]:
    source, target = ik.eval(
        ik.ones(grid.shape, ik.float64, grid.device), ik.empty(grid.shape, ik.float64, grid.device)
    )

    def run() -> None:
        for _ in range(arrays // 2):
            target[...] = source

    return run


def times(device: ik.Device, **sides: Callable[[], None]) -> dict[str, float]:
    """In ms, of ten calls in a row, once they replay."""
    for work in sides.values():
        for _ in range(4 if device.is_gpu else 36):
            work()
    tens = [
        Library(name, {"": lambda work=work: [work() for _ in range(10)]}, device.synchronize)
        for name, work in sides.items()
    ]
    return {name: ms / 10 for name, ms in race(tens, "", device.is_gpu).items()}


def row(workload: str, measured: str, target: str, ratio: float | None = None) -> None:
    verdict = "" if ratio is None else " met" if ratio <= 1 else " MISSED"
    print(f"| {workload} | {measured} | {target}{verdict} |")


def waves(device: ik.Device, sides: list[int]) -> None:
    for side in sides:
        grid, most = Grid(side, device=device), {32: 0.08, 128: 0.2}.get(side)
        ms = times(device, ours=wave_step(grid), plain=wave_step(grid, False), copy=copies(grid, WAVE_ARRAYS))
        measured = "{ours:.3g} ms; without replay {plain:.3g}; copy {copy:.3g}".format(**ms)
        ratio = ms["ours"] / (most or 1.25 * ms["copy"])
        row(
            f"wave step, {side}^3",
            measured,
            f"{most} ms" if most else "1.25x copy",
            ratio if device.is_gpu else None,
        )


def loopbacks(device: ik.Device, sides: list[int]) -> None:
    for side in sides:
        ms = times(
            device,
            sent=wave_step(Grid(side, device=device, loopback=True)),
            alone=wave_step(Grid(side, device=device)),
        )
        ratio, most = ms["sent"] / ms["alone"], 1.1 if side >= 512 else 1.3
        measured = f"{ms['sent']:.3g} ms; {ratio:.2f}x the step without"
        row(f"wave step with six faces through MPI, {side}^3", measured, f"{most}x", ratio / most)


def preheating(device: ik.Device, sides: list[int]) -> None:
    for side in sides:
        grid = Grid(side, device=device)
        ms = times(device, ours=(step := preheating_step(grid)), copy=copies(grid, PREHEATING_ARRAYS))
        before = ik.counters()["launches"]
        step()
        launches, ratio = ik.counters()["launches"] - before, ms["ours"] / ms["copy"]
        measured = f"{launches} launches; {ms['ours']:.3g} ms, {ratio:.2f}x copy"
        row(f"preheating step, {side}^3", measured, "25; 1.35x", max(launches / 25, ratio / 1.35))


def multigrid(device: ik.Device, sides: list[int]) -> None:
    for side in sides:
        grid = Grid(side, box=1, device=device)
        x, y, z = (grid.coordinates(axis, offset=0.5) for axis in range(3))
        rho = ik.eval(ik.sinpi(2 * x) * ik.cospi(4 * y) * ik.sinpi(2 * z) + noise(Field(grid)))
        for name, edges, k in (
            ("periodic", None, None),
            ("walls, k from 1 to 10", Edge.dirichlet(), 1 + 9 * x * y * z),
        ):
            solver = Multigrid(grid, edges, k)
            solver.solve(rho)
            start = time.perf_counter()
            solver.solve(rho)
            ms, cycles = 1e3 * (time.perf_counter() - start), len(solver.residuals) - 1
            row(
                f"multigrid to 1e-10, {name}, {side}^3",
                f"{cycles} cycles; {ms:.3g} ms",
                "12 cycles",
                cycles / 12,
            )


WORKLOADS = {waves: [32, 128, 512], loopbacks: [256, 512], preheating: [256], multigrid: [256, 512]}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=ik.device, default=ik.device())
    parser.add_argument("--only", nargs="+", choices=[workload.__name__ for workload in WORKLOADS])
    parser.add_argument("--sides", type=int, nargs="+", help="by default the targets', or 64 on a CPU")
    args = parser.parse_args()
    print("| workload | measured | target |\n| --- | --- | --- |")
    for workload, sides in WORKLOADS.items():
        if not args.only or workload.__name__ in args.only:
            workload(args.device, args.sides or (sides if args.device.is_gpu else [64]))
