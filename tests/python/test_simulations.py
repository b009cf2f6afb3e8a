"""What a whole simulation needs of the grid. grid_checks.py has the parts that run on several ranks."""

import math
import sys
import types
import warnings
from pathlib import Path

import grid_checks
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import isokern as ik
from isokern.grid import (
    AdaptiveStepper,
    ConvergenceError,
    Edge,
    Field,
    Grid,
    Multigrid,
    Spectral,
    StaleHaloWarning,
    StencilKernel,
    Stepper,
    add_halos,
    derivative,
    gradient,
    laplacian,
)

PREHEATING = Path(__file__).parents[2] / "examples" / "preheating.py"


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_results_do_not_depend_on_the_ranks(job, main_device, ranks):
    job.settings["ISOKERN_COMPILE"] = "auto"
    assert job(ranks, sys.executable, grid_checks.__file__, main_device.name).count("checked") == ranks


def datasets_of(path):
    import h5py

    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, x: found.update({name: x[...].tobytes()} if hasattr(x, "dtype") else {}))
    return found


def test_preheating_restarts_on_other_ranks_bit_for_bit(job, tmp_path, main_device):
    job.settings["ISOKERN_COMPILE"] = "auto"
    run = [sys.executable, PREHEATING, "--grid", 8, 9, 10, "--every", 2]
    job(0, *run, "--steps", 6, "--device", "cpu", "--out", "straight.h5")
    run += ["--device", main_device.name, "--out", "resumed.h5"]
    job(4, *run, "--steps", 3, "--ranks", 2, 1, 2, "--checkpoint", "early.npz")
    assert "step 6 of 6" in job(3, *run, "--steps", 6, "--restart", "early.npz")
    straight, resumed = datasets_of(tmp_path / "straight.h5"), datasets_of(tmp_path / "resumed.h5")
    assert straight == resumed and {"spectra/chi", "histograms/phi/counts", "energies/a"} < set(straight)


def test_a_loopback_sends_every_face_and_overlaps_text_stencils(job, device):
    program = f"""
import numpy as np, isokern as ik
from isokern.grid import *
grid = Grid((5, 6, 70), device="{device.name}", loopback=True)
host = np.random.default_rng(0).random(grid.shape)
f, out = add_halos(grid, host, 1), Field(grid)
before = ik.counters()["launches"]
StencilKernel("const double *f, double *out", "out[i] = f[1, -1, 1] + i")(f, out)
assert ik.counters()["launches"] - before == 9
assert (out.get() == np.roll(host, (-1, 1, -1), (0, 1, 2)) + np.arange(host.size).reshape(host.shape)).all()
assert (f.with_halos.get() == np.pad(host, 1, "wrap")).all()
f.exchange_halos()
StencilKernel("const double *f, double *out", "out[i] = f[1, 0, 0] + n")(f, out)
assert (out.get() == np.roll(host, -1, 0) + host.size).all()"""
    job(1, sys.executable, "-c", program)


@pytest.fixture
def plane():
    return Grid((4, 6), device="cpu")


def test_a_stale_halo_warns_once_at_the_users_line(plane):
    f = add_halos(plane, 1.0, 1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            f *= 2
            laplacian(f), (line := sys._getframe().f_lineno)
    assert [(w.category, w.filename, w.lineno) for w in caught] == [(StaleHaloWarning, __file__, line)]
    kernel, out = StencilKernel("const double *f, double *out", "out[i] = f[0, 1]"), Field(plane)
    for use in laplacian, lambda f: laplacian(2 * f), lambda f: f.shifted(0, 1) + 1, lambda f: kernel(f, out):
        with ik.strict(), pytest.raises(ik.StrictError, match="stale halo"):
            use(f)


def test_which_halos_are_stale(plane):
    def is_stale(field, axis=0):
        with ik.strict():
            try:
                derivative(field, axis)
            except ik.StrictError:
                return True
        return False

    f = Field(plane, halo=1, components=2)
    east = f.shifted(1)
    assert not is_stale(f)
    f[1] = 3
    assert [is_stale(x) for x in (f, f[0], f.component(1))] == [True, False, True]
    f.component(1).exchange_halos()
    assert not is_stale(f) and (east + 0).max() == 3
    f.with_halos[:, 0] = f.with_halos[:, -1] = 5
    f += 1
    assert [is_stale(f, 0), is_stale(f, 1)] == [False, True]
    f.with_halos[...] = 2
    assert not is_stale(f, 1)
    double = ik.jit(lambda: f.fill(2))
    for write in lambda: Stepper([f], lambda t: [1]).step(0, 1), double, double:
        f.exchange_halos()
        write()
        assert is_stale(f)


def test_steps_replay_until_the_rates_may_have_changed(main_device):
    def run(replay):
        grid = Grid((4, 6), device=main_device)
        f, a = add_halos(grid, grid_checks.noise(4, 6), 1), ik.ones((), ik.float64, main_device)
        model, history, counts = types.SimpleNamespace(speed=1.0), [], []
        stepper = Stepper(
            [f, a], lambda t: [model.speed * laplacian(f) / a, grid.mean(f * f)], "rk3", replay=replay
        )
        for step in range(16):
            model.speed = 1.0 if step < 7 else 0.5
            a += step == 5
            history.append(f + 0)
            before = ik.counters()
            stepper.step(0, 0.1 if step < 14 else 0.05)
            counts.append({name: count - before[name] for name, count in ik.counters().items()})
        assert all(count["downloaded_bytes"] == 0 for count in counts)
        return ik.stack(history).get(), [count["allocations"] for count in counts]

    (got, allocations), (want, plain) = run(True), run(False)
    assert_array_equal(got, want)
    assert allocations[6] < plain[6] and allocations[13] < plain[13]


def test_rates_that_could_differ_are_called_at_every_stage(plane, capsys):
    f, calls, table = Field(plane), [], np.zeros(1000)
    for rates, want in [
        (lambda t: [2 * t], 36),
        (lambda t: calls.append(1) or [len(calls) // 16], 1),
        (lambda t: [float(table[0])], 15),
        (lambda t: [float(f.max()) < 100], 6),
        (lambda t: print(end=".") or [0], 0),
    ]:
        f[...] = 0
        stepper = Stepper([f], rates, "rk3")
        for step in range(6):
            table[0] = step
            stepper.step(step, 1)
        assert_allclose(f.get(), want, atol=1e-12)
    assert capsys.readouterr().out == "." * 18


def test_a_replay_misses_no_function_that_an_object_hides(plane):
    speed = [0.0]
    other = Field(plane, halo=1, edges=Edge.dirichlet(lambda t: speed[0]))
    vectorized, ufunc = np.vectorize(lambda x: speed[0]), np.frompyfunc(lambda x: speed[0], 1, 1)
    for rates in [
        lambda t: [other.exchange_halos() or plane.max(other.shifted(1)) / 2],
        lambda t: [float(vectorized(0))],
        lambda t: [ufunc(0)],
    ]:
        f = Field(plane)
        stepper = Stepper([f], rates, "rk3")
        for step in range(6):
            speed[0] = float(step)
            stepper.step(step, 1)
        assert_allclose(f.get(), 15)


def test_gradients_are_stacked_in_arithmetic(device):
    plane = Grid((4, 6), device=device)
    f = add_halos(plane, grid_checks.noise(*plane.shape), 1)
    p, q = gradient(f), gradient(f * f)
    first, second = ik.stack(p).get(), ik.stack(q).get()
    assert_array_equal(
        ik.stack([p - q, p**2, abs(p), ik.add(p, q)]).get(),
        [first - second, first**2, abs(first), first + second],
    )


def test_a_step_with_its_energies_takes_25_launches(main_device):
    grid = Grid((24, 20, 20), device=main_device)
    p, q, dp, dq = Field(grid, halo=1), Field(grid, halo=1), Field(grid), Field(grid)
    a, da = ik.ones((), ik.float64, main_device), ik.ones((), ik.float64, main_device)

    def rates(time):
        energy = grid.mean(dp**2 + dq**2) - grid.mean(p * laplacian(p) + q * laplacian(q))
        return [dp, dq, laplacian(p) - 2 * da / a * dp, laplacian(q) - 2 * da / a * dq, da, energy / a]

    stepper, before = Stepper([p, q, dp, dq, a, da], rates), ik.counters()["launches"]
    stepper.step(0, 0.1)
    assert ik.counters()["launches"] - before <= 25 and float(a) == pytest.approx(1.1)


def test_a_random_field_has_its_spectrum():
    spectral = Spectral(Grid((64, 48), box=(8, 6), device="cpu"))
    k, power, counts = spectral.power_spectrum(
        spectral.random_field(ik.random.Philox(1, "cpu"), lambda k: 3 / k, 8)
    )
    ratios = (power.mean(0) * k / 3).get()[4:-2]
    assert (abs(ratios - 1) < 0.02 + 4 / np.sqrt(4 * counts.get()[4:-2])).all() and abs(
        ratios.mean() - 1
    ) < 0.02


def test_multigrid_is_of_second_order_and_copes_with_jumps(job):
    program = """
import pytest, isokern as ik
from isokern.grid import *
errors = []
for n in 16, 32:
    grid = Grid((n, 3 * n), box=1, device="cpu")
    x, y = grid.coordinates(0, offset=0.5), grid.coordinates(1, offset=0.5)
    edges = [(Edge.dirichlet(ik.sinpi(y)), Edge.robin(1, 2, 3 * ik.e * ik.sinpi(y))), Edge.dirichlet()]
    exact = ik.exp(x) * ik.sinpi(y)
    errors.append(float(grid.max(abs(Multigrid(grid, edges).solve((1 - ik.pi**2) * exact) - exact))))
assert 3.6 < errors[0] / errors[1] < 4.4, errors
solver = Multigrid(grid, edges, ik.where(ik.hypot(x - 0.4, y - 0.5) < 0.2, 1000, 1))
f = solver.solve(1)
assert len(solver.residuals) < 30 and float(grid.max(abs(solver.apply(f) - 1))) < 1e-4
solver.solve(1, guess=f)
assert len(solver.residuals) == 1
with pytest.raises(ConvergenceError, match="no longer falls"):
    solver.solve(1, tolerance=1e-30)"""
    job.settings["ISOKERN_COMPILE"] = "never"
    job(0, sys.executable, "-c", program)


def test_slips_are_named(plane):
    f, walled = Field(plane, halo=1), Field(plane, halo=1, edges=Edge.dirichlet())
    y = ik.ones((), ik.float64, "cpu")
    for slip, error, message in [
        (lambda: Grid((2, 2, 2, 2)), ValueError, "one, two or three"),
        (lambda: Field(plane, halo=(1, 1, 1)), ValueError, "two entries"),
        (lambda: f.shifted(0, 0, 1), ValueError, r"\(0, 0, 1\) reaches past"),
        (lambda: derivative(f, 2), np.exceptions.AxisError, "2"),
        (lambda: StencilKernel("double *f", "f[0, 0, 0] = 1")(f), ik.CompileError, "has 2 axes"),
        (lambda: Field(plane, halo=1, edges=Edge.dirichlet(np.ones(5))), ValueError, r"its face of \(1, 6\)"),
        (lambda: Field(plane, halo=1, edges=Edge.robin(2, 1)), ValueError, "does not determine"),
        (lambda: laplacian(ik.eval(2 * walled)), ValueError, "beyond a wall"),
        (lambda: laplacian(f + Field(Grid((4, 6), box=1, device="cpu"))), ValueError, "one grid"),
        (lambda: Stepper([f, y], lambda t: [f, f]).step(0, 1), ValueError, r"rate 1 has shape \(4, 6\)"),
        (lambda: AdaptiveStepper([y], lambda t: [math.nan]).step(1, 1), ConvergenceError, "no step is short"),
        (lambda: Multigrid(plane).solve(1j), TypeError, "must be real"),
    ]:
        with pytest.raises(error, match=message):
            slip()
    assert y == 1
