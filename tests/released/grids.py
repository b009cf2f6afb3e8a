"""Grids on one rank, and Fourier transforms."""

import numpy as np
from common import both_ways, expect, gives, raises, reals

import isokern as ik
from isokern.grid import (
    Communicator,
    Edge,
    Field,
    Formula,
    Grid,
    ScalarFields,
    Spectral,
    StencilKernel,
    Stepper,
)

SHAPE, BOX, SPACING = (4, 6, 8), (1.0, 3.0, 8.0), (0.25, 0.5, 1.0)
F, VECTOR = reals(1, *SHAPE), reals(2, 3, *SHAPE)
NEAR = 1e-11


def first_difference(values, axis):
    return (np.roll(values, -1, axis) - np.roll(values, 1, axis)) / (2 * SPACING[axis])


def second_difference(values, axis):
    return (np.roll(values, -1, axis) - 2 * values + np.roll(values, 1, axis)) / SPACING[axis] ** 2


def laplacian(values):
    return sum(second_difference(values, axis) for axis in range(3))


def layout(device):
    for ranks in (Communicator(comm=None), Communicator.world(), Communicator.self()):
        assert (ranks.rank, ranks.size, ranks.node_rank, ranks.node_size) == (0, 1, 0, 1)
        assert ranks.pick_device(device=device) == device and ranks.barrier() is None
    grid = Grid(shape=SHAPE, ranks=(1, 0, 1), box=BOX, device=device, communicator=ranks)
    assert (grid.shape, grid.local_shape, grid.local_start, grid.ranks) == (
        SHAPE,
        SHAPE,
        (0, 0, 0),
        (1, 1, 1),
    )
    assert (grid.box, grid.spacing, grid.size, grid.rank, grid.device) == (BOX, SPACING, 192, 0, device)
    assert grid.communicator.size == 1 and Grid(3, box=6).spacing == (2, 2, 2)
    for got in both_ways(grid.coordinates, axis=1, dtype=ik.float32, offset=0.5):
        expect(got.ravel(), (np.arange(6, dtype="f4") + 0.5) / 2)
    gives(F, grid.local_part, whole=ik.asarray(F))
    gives(F, grid.scatter, whole=F, root=0)
    f = ik.asarray(F)
    assert all(np.array_equal(host, F) for host in both_ways(grid.gather, values=f, root=0))
    for name in ("sum", "mean", "prod", "min", "max"):
        gives(getattr(F, name)(), getattr(grid, name), values=f, tolerance=NEAR)
    found = grid.reduce(mass=("sum", f), peak=("max", abs(f)))
    expect((found["mass"], found["peak"]), (F.sum(), abs(F).max()), NEAR)
    found = grid.statistics(values=f)
    assert isinstance(found, ik.Statistics) and found.count == 192
    expect(found[1:], (F.min(), F.max(), F.sum(), F.mean(), F.var()), NEAR)


def fields(device):
    grid = Grid(SHAPE, box=BOX)
    edges = [Edge.periodic(), (Edge.dirichlet(value=2), Edge.neumann(slope=4)), Edge.neumann()]
    field = Field(grid=grid, dtype=ik.float64, halo=(1, 1, 0), components=3, edges=edges)
    assert isinstance(field, ik.Array) and field.shape == (3, *SHAPE)
    assert field.halo == (1, 1, 0) and field.grid.shape == SHAPE and Field(grid, "f4").dtype == np.float32
    field[...] = VECTOR
    field.exchange_halos()
    padded = np.concatenate([4 - VECTOR[:, :, :1], VECTOR, VECTOR[:, :, -1:] + 2], 2)[:, [3, 0, 1, 2, 3, 0]]
    expect(field.with_halos, padded, NEAR)
    gives(padded[:, 2:, :-2], field.shifted, dx=1, dy=-1, dz=0, tolerance=NEAR)
    gives(VECTOR[1], field.component, index=1)
    gives(VECTOR, ik.grid.strip_halos, field=field)
    for made in both_ways(ik.grid.add_halos, grid=grid, values=VECTOR, halo=(1, 1, 0), edges=edges):
        expect(made.with_halos, padded, NEAR)


def stencils(device):
    grid = Grid(SHAPE, box=BOX)
    f, vector = ik.grid.add_halos(grid, F, 1), ik.grid.add_halos(grid, VECTOR, 1)
    slopes = tuple(first_difference(F, axis) for axis in range(3))
    gives(slopes[1], ik.grid.derivative, field=f, axis=1, order=2, tolerance=NEAR)
    gives(second_difference(F, 1), ik.grid.second_derivative, field=f, axis=1, order=2, tolerance=NEAR)
    gives(slopes, ik.grid.gradient, field=f, order=2, tolerance=NEAR)
    gives(laplacian(F), ik.grid.laplacian, field=f, order=2, tolerance=NEAR)
    spread = sum(first_difference(VECTOR[axis], axis) for axis in range(3))
    gives(spread, ik.grid.divergence, field=vector, order=2, tolerance=NEAR)
    wave = {"k": 3, "spacing": 0.5, "order": 2}
    assert np.allclose(both_ways(ik.grid.derivative_eigenvalue, **wave), np.sin(1.5) / 0.5)
    assert np.allclose(both_ways(ik.grid.second_derivative_eigenvalue, **wave), (2 * np.cos(1.5) - 2) / 0.25)
    for kernel in both_ways(
        StencilKernel,
        arguments="const double *f, double *out, double s",
        operation="out[0, 0, 0] = twice(f[-1, 0, 1]) + s",
        preamble="double twice(double x) { return TWO * x; }",
        only={"name": "released", "options": "-DTWO=2", "math": "same_bits", "language": "opencl"},
    ):
        out = Field(grid)
        kernel(f, out, 1)
        expect(out, 2 * np.roll(F, (1, -1), (0, 2)) + 1)
    with raises(ValueError):
        ik.grid.laplacian(f, 4)


def steps(device):
    grid = Grid(SHAPE, box=BOX)
    for scheme in ("rk3", "ssp_rk3"):
        f = Field(grid)
        for stepper in both_ways(Stepper, fields=[f], rates=lambda t, f=f: [1 - f], scheme=scheme):
            both_ways(stepper.step, time=0, dt=0.01)
        expect(f, np.full(SHAPE, 1 - np.exp(-0.04)), 1e-7)
    p, q = ik.asarray(F), ik.asarray(VECTOR[0])
    named = {"function": lambda p, q: ik.sin(p) * q**2, "variables": 2, "dtype": ik.float64, "device": device}
    for formula in both_ways(Formula, **named):
        expect(formula.value(p, q), np.sin(F) * VECTOR[0] ** 2, NEAR)
        expect(formula.derivative(1, p, q), np.sin(F) * 2 * VECTOR[0], NEAR)
    only = {"dtype": ik.float64, "order": 2, "scheme": "rk3"}
    for system in both_ways(ScalarFields, grid=grid, count=1, potential=lambda p: p * p / 2, only=only):
        system.values[...], system.velocities[...] = F, VECTOR[0]
        want = [(VECTOR[0] ** 2).mean() / 8, -(F * laplacian(F)).mean() / 8, (F**2).mean() / 2]
        for found in both_ways(system.energies, scale_factor=2):
            assert isinstance(found, ik.grid.Energies)
            assert np.allclose(
                [found.kinetic, found.gradient, found.potential, found.total], [*want, sum(want)]
            )
        both_ways(system.step, time=0, dt=1e-7, background=lambda t: (2, 0.5))
        expect(system.velocities, [VECTOR[0] + 2e-7 * (laplacian(F) - VECTOR[0] - 4 * F)], NEAR)


def transforms(device):
    for name in ("fft", "ifft", "rfft", "irfft"):
        host = F if name == "rfft" else F + 1j * VECTOR[0]
        want = getattr(np.fft, name)(host, 6, 2, "ortho")
        gives(want, getattr(ik.fft, name), a=host, n=6, axis=2, norm="ortho", tolerance=NEAR)
        want = getattr(np.fft, name + "n")(host, (6, 8), (1, 2), "forward")
        for function in (getattr(ik.fft, name + "2"), getattr(ik.fft, name + "n")):
            gives(want, function, a=host, s=(6, 8), axes=(1, 2), norm="forward", tolerance=NEAR)
    for name in ("fftfreq", "rfftfreq"):
        only = {"dtype": ik.float64, "device": device}
        gives(getattr(np.fft, name)(8, 0.5), getattr(ik.fft, name), n=8, d=0.5, only=only)
    gives(np.roll(VECTOR, 1, 0), ik.fft.fftshift, x=VECTOR, axes=0)
    gives(np.roll(VECTOR, -1, 0), ik.fft.ifftshift, x=VECTOR, axes=0)


def spectral(device):
    grid = Grid(SHAPE, box=BOX)
    for spectral in both_ways(Spectral, grid=grid, dtype=ik.float64):
        assert spectral.mode_shape == spectral.local_mode_shape == (4, 6, 5)
    assert spectral.local_mode_start == (0, 0, 0)
    expect(spectral.wavenumbers(axis=2).ravel(), 2 * np.pi * np.arange(5) / 8, NEAR)
    gives(np.fft.rfftn(F), spectral.forward, values=F, tolerance=NEAR)
    gives(F, spectral.inverse, modes=np.fft.rfftn(F), tolerance=NEAR)
    k, zero = 2 * np.pi / 3, np.zeros(SHAPE)
    phase = zero + k * 0.5 * np.arange(6)[:, None]
    wave, slope = np.sin(phase), k * np.cos(phase)
    gives(slope, spectral.derivative, values=wave, axis=1, tolerance=NEAR)
    gives((zero, slope, zero), spectral.gradient, values=wave, tolerance=NEAR)
    gives(slope, spectral.divergence, values=np.stack([wave] * 3), tolerance=NEAR)
    gives(-k * k * wave, spectral.laplacian, values=wave, tolerance=NEAR)
    gives(F, spectral.solve_poisson, source=laplacian(F) - 2 * F, mass_squared=2, order=2, tolerance=NEAR)
