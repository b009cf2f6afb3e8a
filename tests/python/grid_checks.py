"""Checks that hold on any number of ranks. As a program, it runs them all on the device that it is given.

Each compares every layout with NumPy or exact arithmetic, and bit for bit with one rank on the CPU.
"""

import itertools
import math
import sys
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import isokern as ik
from isokern.grid import (
    AdaptiveStepper,
    Communicator,
    ConvergenceError,
    Edge,
    Field,
    Grid,
    Multigrid,
    Output,
    Spectral,
    StencilKernel,
    Stepper,
    add_halos,
    derivative,
    divergence,
    gradient,
    laplacian,
    load,
    save,
)

SHAPES = (17,), (9, 14), (8, 9, 11)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def layouts(shape, device, **options):
    size = Communicator.world().size
    for ranks in itertools.product(range(1, size + 1), repeat=len(shape)):
        if math.prod(ranks) == size and all(np.less_equal(ranks, shape)):
            yield Grid(shape, ranks=ranks, device=device, **options)


def whole(grid, values):
    """On every rank, since the sum along no axis is the array itself."""
    return grid.sum(values, ()).get()


def everywhere(shape, device, compute, **options):
    """The list that `compute(grid)` gives, which must not depend on the layout or the device."""

    def on(grid):
        return [np.asarray(x.get() if isinstance(x, ik.Array) else x) for x in compute(grid)]

    want = on(Grid(shape, device="cpu", communicator=Communicator.self(), **options))
    for grid in layouts(shape, device, **options):
        for k, (got, alone) in enumerate(zip(on(grid), want, strict=True)):
            assert (got.dtype, got.shape, got.tobytes()) == (alone.dtype, alone.shape, alone.tobytes()), (
                grid,
                k,
            )
    return want


def slope(host, axis):
    return (np.roll(host, -1, axis) - np.roll(host, 1, axis)) / 2


def check_stencils(device):
    for shape in SHAPES:
        host, factor, axes = noise(*shape), noise(*shape, seed=1), range(len(shape))

        def compute(grid, host=host, factor=factor):
            f, wide = (add_halos(grid, grid.local_part(host), halo) for halo in (1, 2))
            k, out = grid.local_part(factor), Field(grid)
            wide.exchange_halos()
            offsets = ", ".join(["-2", "1", "1"][: grid.ndim])
            StencilKernel("const double *f, double *out", f"out[i] = f[{offsets}]")(wide, out)
            found = [
                laplacian(2 * f),
                laplacian(ik.eval(2 * f)),
                out,
                derivative((gradient(f) * 1).sum(0) * k, 0),
            ]
            found += [divergence(k * gradient(f)), divergence(k * gradient(wide)), divergence(gradient(f))]
            return [whole(grid, x) for x in found]

        lazy, stored, moved, summed, narrow, wide, plain = everywhere(shape, device, compute)
        second = sum(np.roll(host, 1, d) + np.roll(host, -1, d) - 2 * host for d in axes)
        assert_allclose(lazy, 2 * second, atol=1e-13)
        assert_array_equal(lazy, stored)
        assert_array_equal(moved, np.roll(host, [2, -1, -1][: len(shape)], list(axes)))
        assert_allclose(summed, slope(sum(slope(host, d) for d in axes) * factor, 0), atol=1e-13)
        assert_allclose(narrow, sum(slope(factor * slope(host, d), d) for d in axes), atol=1e-13)
        assert_array_equal(narrow, wide)
        assert_allclose(plain, sum(slope(slope(host, d), d) for d in axes), atol=1e-13)


def check_stencils_compose_at_walls(device):
    host = padded = noise(9, 10)
    for _ in range(2):
        padded = np.concatenate([6 - padded[1::-1], padded, 6 - padded[:-3:-1]]).T

    def compute(grid):
        f = add_halos(grid, grid.local_part(host), 1, Edge.dirichlet(3))
        return [whole(grid, divergence(grid.local_part(host**2) * gradient(f)))]

    want = sum(slope(np.pad(host**2, 2, "symmetric") * slope(padded, d), d) for d in range(2))
    assert_allclose(everywhere((9, 10), device, compute)[0], want[2:-2, 2:-2], atol=1e-12)


def check_edges(device):
    """A linear function meets every kind of edge exactly."""

    def compute(grid):
        x, y, z = (grid.coordinates(axis, offset=0.5) for axis in range(3))
        whole_face = 2 * (np.arange(8) + 0.5)[:, None] + 27 + 0 * np.arange(11)
        edges = [
            (Edge.dirichlet(lambda t: t * 3 * y), Edge.robin(4, 0.5, lambda t: t * (4 * (16 + 3 * y) + 1))),
            (Edge.neumann(lambda t: 3 * t), Edge.dirichlet(whole_face)),
            Edge.periodic(),
        ]
        f = Field(grid, halo=2, edges=edges)
        f[...] = 2 * x + 3 * y + 0 * z
        f.exchange_halos(time=1)
        found = [
            f.shifted(*shift)
            for shift in [(-2, 0, 1), (2, 0, 0), (0, -2, -2), (0, 2, 0), (1, 1, 1), (-1, -2, 1)]
        ]
        return [whole(grid, x - f) for x in found] + [whole(grid, laplacian(3 * f))]

    *differences, _, _, curvature = everywhere((8, 9, 11), device, compute)
    for got, want in zip(differences, [-4, 4, -6, 6], strict=True):
        assert_allclose(got, want, atol=1e-12)
    assert_allclose(curvature, 0, atol=1e-11)


def check_reductions(device):
    for shape in SHAPES:
        host, ndim = noise(2, *shape), len(shape)
        host[1].flat[[5, 12]] = host.max() + 1
        choices = [
            axes for count in range(1, ndim + 1) for axes in itertools.combinations(range(ndim), count)
        ]

        def compute(grid, host=host, choices=choices):
            f = grid.local_part(host)
            found = [grid.argmax(f), grid.argmin(ik.where(f > 1.5, math.nan, f)), grid.max(f, 0)]
            found.append(whole(grid, f - grid.local_part(grid.mean(f, -1, keepdims=True))))
            return found + [grid.sum(f, axes) for axes in choices]

        top, first_nan, peaks, centred, *sums = everywhere(shape, device, compute)
        assert_array_equal(top, host.reshape(2, -1).argmax(1))
        assert_array_equal(first_nan, np.where(host > 1.5, np.nan, host).reshape(2, -1).argmin(1))
        assert_array_equal(peaks, host.max(1))
        assert_allclose(centred, host - host.mean(-1, keepdims=True), atol=1e-14)
        for axes, got in zip(choices, sums, strict=True):
            want = ik.asarray(host, device="cpu")
            for axis in axes[::-1]:
                want = ik.eval(want.sum(axis + 1))
            assert_array_equal(got, want.get())


def check_bins(device):
    shape = 9, 14
    host, weights = (
        noise(2, *shape),
        noise(*shape, seed=1) * 10.0 ** np.random.default_rng(2).integers(-9, 9, shape),
    )
    index = (abs(host[0]) * 3).astype(int)

    def compute(grid):
        f, w, whole_numbers = map(grid.local_part, (host, weights, index))
        mine = index.ravel()[: None if grid.rank == grid.communicator.size - 1 else 0]
        return [
            *(grid.bincount(whole_numbers, w, minlength=12), grid.bincount(mine)),
            grid.bincount(grid.coordinates(0).astype(int)),
            *grid.histogram(f, 7),
            *grid.histogram(f[0], 5, (-1, 1), weights=w),
        ]

    sums, counts, rows, each, edges, weighted, _ = everywhere(shape, device, compute)
    assert sums.tolist() == [math.fsum(weights[index == k]) for k in range(12)]
    assert_array_equal(counts, np.bincount(index.ravel()))
    assert rows.tolist() == [14] * 9
    assert_array_equal(edges, np.histogram_bin_edges(host, 7))
    assert_array_equal(each, [np.histogram(part, edges)[0] for part in host])
    assert_allclose(weighted, np.histogram(host[0], 5, (-1, 1), weights=weights)[0], 1e-9)


def check_deposits(device):
    shape, box = (9, 14), np.array([3.0, 7.0])
    positions, masses = noise(200, 2) * 6, noise(200, seed=1)
    positions[:2] = [[0, 7], [-1e-20, 3.25]]
    clouds = {
        "nearest": lambda d: (d >= -0.5) & (d < 0.5),
        "linear": lambda d: np.maximum(1 - abs(d), 0),
        "quadratic": lambda d: np.where(abs(d) < 0.5, 0.75 - d**2, np.maximum(1.5 - abs(d), 0) ** 2 / 2),
    }

    def compute(grid):
        mine = slice(grid.rank, None, min(2, grid.communicator.size)) if grid.rank < 2 else slice(0)
        return [whole(grid, grid.deposit(positions[mine], masses[mine], cloud=cloud)) for cloud in clouds]

    for got, share in zip(everywhere(shape, device, compute, box=box.tolist()), clouds.values(), strict=True):
        places = positions / box * shape
        x, y = (share((places[:, [d]] - np.arange(n) + n / 2) % n - n / 2) for d, n in enumerate(shape))
        assert_allclose(got, np.einsum("p,px,py->xy", masses, x, y), atol=1e-13)


def check_spectra(device):
    for shape, dtype in [*((shape, "f8") for shape in SHAPES), ((3, 4, 2), "f8"), ((9, 14), "c16")]:
        host = noise(2, *shape).astype(dtype)
        axes, is_real = tuple(range(1, host.ndim)), dtype == "f8"

        def compute(grid, host=host):
            spectral, f = Spectral(grid, host.dtype), grid.local_part(host)
            modes = spectral.forward(f)
            drawn = spectral.random_field(ik.random.Philox(3, grid.device), lambda q: 1 / (q * q))
            energy = spectral.sum((modes.real**2 + modes.imag**2) * spectral.multiplicity())
            found = spectral.sum(modes, ()), whole(grid, spectral.inverse(modes)), energy, whole(grid, drawn)
            return [*found, *spectral.power_spectrum(f)]

        modes, back, energy, drawn, k, power, counts = everywhere(shape, device, compute, box=2 * math.pi)
        want = (ik.fft.rfftn if is_real else ik.fft.fftn)(ik.asarray(host, device="cpu"), axes=axes)
        assert_array_equal(modes, want.get())
        assert_array_equal(back, (ik.fft.irfftn if is_real else ik.fft.ifftn)(want, shape, axes).get())
        assert_allclose(energy, (abs(host) ** 2).sum(axes) * host[0].size)
        assert abs(drawn.mean()) < 1e-14 < drawn.std()
        shell = (
            np.rint(np.sqrt(sum(np.ix_(*(np.fft.fftfreq(n, 1 / n) ** 2 for n in shape))))).astype(int).ravel()
        )
        squares = abs(np.fft.fftn(host[1]).ravel()) ** 2 * (2 * math.pi) ** len(shape) / host[0].size ** 2
        assert_array_equal(counts, np.bincount(shell))
        assert_allclose(power[1] * counts, np.bincount(shell, squares))
        assert_allclose(k, np.arange(len(counts)))


def check_steps(device):
    """f' = lap f - s f with s' = mean(f), so the mean is 1 / cosh^2(t / sqrt 2)."""
    host = noise(9, 14)
    host += 1 - host.mean()

    def compute(grid):
        found = []
        for kind in "rk54", "rk4", "adaptive":
            f, s = add_halos(grid, grid.local_part(host), 1), ik.zeros((), ik.float64, grid.device)

            def rates(time, f=f, s=s):
                return [laplacian(f) - s * f, grid.mean(f)]

            if kind == "adaptive":
                stepper = AdaptiveStepper([f, s], rates, rtol=1e-7)
                found.append([*stepper.advance(0, 1, dt=1), stepper.rejected])
            else:
                stepper = Stepper([f, s], rates, kind)
                for step in range(20):
                    stepper.step(step / 20, 1 / 20)
            found += [whole(grid, f), s]
        return found

    *fixed, times, f, s = everywhere((9, 14), device, compute)
    assert times[-2] == 1 and times[-1] > 0 and 5 < len(times) < 80
    for field, small in fixed[:2], fixed[2:], (f, s):
        assert_allclose([field.mean(), small], [np.cosh(0.5**0.5) ** -2, 2**0.5 * np.tanh(0.5**0.5)], 1e-6)
        assert_allclose(field, f, atol=1e-5)


def numpy_flow(f, k, spacing, ghosts):
    """div(k grad f). For each axis, `ghosts` has None or two functions of the outermost points."""
    total = 0
    for axis, (h, ghost) in enumerate(zip(spacing, ghosts, strict=True)):
        g, c = np.moveaxis(f, axis, 0), np.moveaxis(k, axis, 0)
        g = np.concatenate([ghost[0](g[:1]), g, ghost[1](g[-1:])] if ghost else [g[-1:], g, g[:1]])
        c = np.concatenate([c[:1], c, c[-1:]] if ghost else [c[-1:], c, c[:1]])
        total = (
            total + np.moveaxis(np.diff((c[1:] + c[:-1]) / 2 * np.diff(g, axis=0), axis=0), 0, axis) / h**2
        )
    return total


def check_multigrid(device):
    walls = Edge.dirichlet(1), Edge.neumann()
    for shape, edges, varies in [
        ((64, 64), [Edge.periodic()] * 2, False),
        ((67, 130), [walls, Edge.periodic()], True),
        ((5, 9, 6), [Edge.periodic(), walls, walls], True),
        ((3,), [walls], False),
    ]:
        rho, k = noise(*shape), 1 + varies * np.cos(np.arange(shape[-1]) / 3) ** 2 + np.zeros(shape)

        def compute(grid, edges=edges, rho=rho, k=k, varies=varies):
            solver = Multigrid(grid, edges, grid.local_part(k) if varies else None)
            with pytest.raises(ConvergenceError, match="after 0 cycles"):
                solver.solve(grid.local_part(rho), max_cycles=0)
            return whole(grid, solver.solve(grid.local_part(rho))), solver.residuals

        f, residuals = everywhere(shape, device, compute, box=1)
        ghosts = [edge is walls and (lambda g: 2 - g, lambda g: g) for edge in edges]
        spacing, rho = 1 / np.array(shape), rho if any(ghosts) else rho - rho.mean()
        start, end = (np.linalg.norm(rho - numpy_flow(x, k, spacing, ghosts)) for x in (0 * f, f))
        assert end / start < 1.01e-10 and residuals[-1] <= 1e-10 and len(residuals) <= 12, residuals


def check_checkpoints(device):
    host, grids = noise(3, 9, 14), list(layouts((9, 14), device))
    line = Grid((7,), device=device)
    for grid, other in zip(grids, grids[::-1], strict=True):
        rng, a = ik.random.Threefry(5), ik.asarray([1.5, 2.5], device=grid.device)
        rng.uniform(3)
        f, counts = (
            add_halos(grid, grid.local_part(host), 1),
            add_halos(line, line.local_part(np.arange(7)), 0),
        )
        save("all.npz", {"f": f, "ψ": f[1], "counts": counts, "a": a, "rng": rng, "step": 7})
        with np.load("all.npz") as file:
            assert_array_equal(file["f"], host)
            assert_array_equal(file["ψ"], host[1])
            assert (file["counts"].tolist(), file["step"]) == ([*range(7)], 7)
        new = {"f": Field(other, components=3), "rng": ik.random.Philox(0), "a": ik.zeros_like(a)}
        assert load("all.npz", new) == {"step": 7}
        assert_array_equal(whole(other, new["f"]), host)
        assert (new["rng"].state, new["a"].tolist()) == (rng.state, [1.5, 2.5])
    new["f"][...] = 4
    with pytest.raises(ValueError, match="has no 'g', only 'f', 'ψ'"):
        load("all.npz", {**new, "g": Field(other)})
    with pytest.raises(ValueError, match=r"'a' in the checkpoint .* of shape \(2,\)"):
        load("all.npz", {**new, "a": ik.zeros(3, device=grid.device)})
    if grid.communicator.size > 1:
        with pytest.raises(ValueError, match="'rank' differs between the ranks"):
            save("all.npz", {"f": f, "rank": grid.rank})
    if grid.rank == 0:
        assert zipfile.ZipFile("all.npz").testzip() is None
        content = Path("all.npz").read_bytes()
        Path("short.npz").write_bytes(content[:-1])
        Path("flipped.npz").write_bytes(content[:3000] + bytes([content[3000] ^ 1]) + content[3001:])
        np.savez("numpy.npz", f=2 * host)
    grid.communicator.barrier()
    for path, message in ("short.npz", "truncated"), ("flipped.npz", "'f.npy' is damaged"):
        with pytest.raises(OSError, match=message):
            load(path, new)
    assert (whole(other, new["f"]) == 4).all()
    load("numpy.npz", {"f": new["f"]})
    assert_array_equal(whole(other, new["f"]), 2 * host)


def check_output(device):
    import h5py

    host = noise(2, 9, 14)
    for grid in layouts((9, 14), device):
        f, out = grid.local_part(host), Output("run.h5", grid, attributes={"mass": 2})
        for time in range(3):
            out.append("means", time, f=grid.mean(f + time), rank_count=3)
            out.snapshot(time, f=f + time, x=grid.coordinates(0))
        with pytest.raises(ValueError, match=r"'means/f' cannot take float64 of shape \(\)"):
            out.append("means", 3, f=1.0, rank_count=3)
        if grid.communicator.size > 1:
            with pytest.raises(ValueError, match="'f' differs between the ranks"):
                out.append("sums", 3, whole=grid.sum(f), f=f.sum())
        with pytest.raises(FileNotFoundError):
            Output("absent/run.h5", grid)
        Output("run.h5", grid, resume=1).snapshot(1.5, f=-f)
        if grid.rank == 0:
            with h5py.File("run.h5") as file:
                assert file.attrs["mass"] == 2 and file["means/time"][...].tolist() == [0, 1]
                assert_allclose(file["means/f"][1], host.mean((1, 2)) + 1)
                assert [group.attrs["time"] for group in file["snapshots"].values()] == [0, 1, 1.5]
                assert_array_equal(file["snapshots/000001/f"], host + 1)
                assert_array_equal(file["snapshots/000001/x"][:, 3], np.arange(9))
                assert_array_equal(file["snapshots/000002/f"], -host)
            assert Path("run.xdmf").read_text().count("run.h5:/snapshots/000002/f") == 2


def check_errors_reach_every_rank(device):
    grid = Grid((9, 14), device=device)
    last = grid.rank == grid.communicator.size - 1
    for slip, error, message in [
        (lambda: grid.bincount([0, -1 * last]), ValueError, "-1 is negative"),
        (lambda: grid.bincount([[1]]), ValueError, "Flatten it"),
        (lambda: grid.histogram([0.0, math.inf if last else 1]), ValueError, "is not finite"),
        (lambda: grid.deposit([[0, math.nan if last else 1]]), ValueError, "a position is not finite"),
        (lambda: grid.deposit(np.zeros((2, 2 + last))), ValueError, "a row of 2"),
        (lambda: Multigrid(grid, coefficient=0 if last else 1), ValueError, "must be positive"),
        (lambda: Multigrid(grid).solve(math.nan if last else 1), ValueError, "not finite"),
        (lambda: Multigrid(grid, Edge.dirichlet()).solve(1e-170 * last), ValueError, "too small"),
        (
            lambda: Spectral(grid).random_field(ik.random.Philox(1), lambda k: 4 - k),
            ValueError,
            "not negative",
        ),
    ]:
        with pytest.raises(error, match=message):
            slip()


CHECKS = {
    name.removeprefix("check_"): check for name, check in globals().items() if name.startswith("check_")
}

if __name__ == "__main__":
    warnings.simplefilter("error")
    for name in sys.argv[2:] or CHECKS:
        CHECKS[name](sys.argv[1])
    print("checked")
