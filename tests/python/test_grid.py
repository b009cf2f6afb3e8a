"""The grid from Python against NumPy, and whole jobs under mpirun."""

import math
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from jobs import FAMILIES, Jobs, find_launcher, mpi4py_on

import isokern as ik
from isokern.grid import (
    Edge,
    Field,
    Formula,
    Grid,
    ScalarFields,
    Spectral,
    StencilKernel,
    Stepper,
    add_halos,
    derivative,
    laplacian,
)

WAVE = Path(__file__).parents[2] / "examples" / "wave.py"


def numpy_laplacian(f, spacing):
    return sum((np.roll(f, 1, d - 3) + np.roll(f, -1, d - 3) - 2 * f) / h**2 for d, h in enumerate(spacing))


def test_a_field_is_an_array_with_a_halo(main_device):
    host = np.random.default_rng(0).random((2, 4, 5, 6))
    grid = Grid((4, 5, 6), device=main_device)
    f = Field(grid, halo=1, components=2, edges=[Edge.periodic(), Edge.neumann(), (Edge.neumann(),) * 2])
    f[...] = grid.scatter(host)
    f += 1
    f.exchange_halos()
    padded = np.pad(
        np.pad(host + 1, [(0, 0), (0, 0), (1, 1), (1, 1)], "edge"), [(0, 0), (1, 1), (0, 0), (0, 0)], "wrap"
    )
    np.testing.assert_array_equal(f.with_halos.get(), padded)
    np.testing.assert_array_equal(grid.gather(np.square(f)), (host + 1) ** 2)
    out = Field(grid, components=2)
    StencilKernel("const double *f, double *out", "out[i] = f[1, 0, -1]")(f, out)
    np.testing.assert_array_equal(out.get(), padded[:, 2:, 1:-1, :-2])
    np.testing.assert_allclose(grid.statistics(f).variance.get(), host.var((1, 2, 3)), 1e-14)
    found = grid.reduce(count=("sum", f > 1.5), top=("max", f))
    assert found["count"].tolist() == (host > 0.5).sum((1, 2, 3)).tolist()
    assert found["top"].tolist() == (host + 1).max((1, 2, 3)).tolist()


def test_scalar_fields_follow_numpy(main_device):
    grid = Grid((6, 7, 8), box=(3, 5, 7), device=main_device)
    system = ScalarFields(grid, 2, lambda p, q: (p**2 + q**2 + p**2 * q**2) / 2, scheme="rk4")
    y = np.random.default_rng(0).random((2, 2, *grid.shape))
    system.values[...], system.velocities[...] = y

    def background(t):
        return 1.5 + t, 0.3

    def rate(t, y):
        (a, hubble), (f, v) = background(t), y
        return np.array(
            [v, numpy_laplacian(f, grid.spacing) - 2 * hubble * v - a**2 * f * (1 + f[::-1] ** 2)]
        )

    dt = 0.05
    k1 = rate(0, y)
    k2 = rate(dt / 2, y + dt / 2 * k1)
    k3 = rate(dt / 2, y + dt / 2 * k2)
    f, v = y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + rate(dt, y + dt * k3))
    system.step(0, dt, background)
    np.testing.assert_allclose([system.values.get(), system.velocities.get()], [f, v], rtol=0, atol=1e-14)
    got, (p, q) = system.energies(2), f
    want = (
        (v**2).sum(0) / 8,
        -(f * numpy_laplacian(f, grid.spacing)).sum(0) / 8,
        (p**2 + q**2 + (p * q) ** 2) / 2,
    )
    np.testing.assert_allclose([got.kinetic, got.gradient, got.potential], np.mean(want, (1, 2, 3)), 1e-14)


def test_poisson_in_single_precision():
    grid = Grid((8, 9, 10), box=(3, 5, 7), device="cpu")
    source = ik.random.Philox(1, "cpu").uniform(grid.shape)
    f = add_halos(grid, Spectral(grid, ik.float32).solve_poisson(source, 1.2, order=2), 1)
    assert f.dtype == np.float32
    assert abs(laplacian(f) - 1.2 * f - source).max() < 1e-4


@pytest.fixture
def small():
    return Grid((4, 5, 6), box=6.0, device="cpu")


@pytest.mark.parametrize("dtype", ["uint8", "int8", "bool"])
def test_differences_of_integers_do_not_wrap(small, dtype):
    host = np.random.default_rng(0).integers(0, 2 if dtype == "bool" else 127, small.shape)
    f = add_halos(small, host.astype(dtype), 1)
    np.testing.assert_allclose(derivative(f, 2).get(), (np.roll(host, -1, 2) - np.roll(host, 1, 2)) / 2)
    np.testing.assert_allclose(laplacian(f).get(), numpy_laplacian(host, small.spacing), atol=1e-12)


def test_edges_that_the_items_cannot_follow_are_refused_at_once(small):
    for dtype, edge, error in [
        ("int32", Edge.neumann(0.5), TypeError),
        ("uint8", Edge.dirichlet(), TypeError),
        ("int32", Edge.dirichlet(0.25), ValueError),
        ("int8", Edge.dirichlet(100), OverflowError),
        ("float64", Edge.dirichlet(math.nan), ValueError),
    ]:
        with pytest.raises(error):
            Field(small, dtype, halo=1, edges=edge)
    cells = np.zeros(small.shape, ik.struct_dtype("cell", [("mass", "f4"), ("kind", "i4")]))
    cells["kind"] = np.arange(small.size).reshape(small.shape)
    mirrored = add_halos(small, cells, 2, Edge.neumann()).with_halos.get()
    np.testing.assert_array_equal(mirrored["kind"], np.pad(cells["kind"], 2, "symmetric"))


def test_a_stencils_offsets_cannot_hide_from_the_check(small):
    arguments = "const double f[], double *out"
    for operation, more in [
        ("out[i] = NEXT", {"preamble": "#define NEXT f[1, 0, 0]"}),
        ("out[i] = NEXT", {"options": ["-DNEXT=f[1,0,0]"]}),
        ("out[i] = next(f)", {"preamble": "double next(global const double *p) { return p[1]; }"}),
        ("out[i] = *(f + 1000)", {}),
    ]:
        with pytest.raises(ik.CompileError, match="a stencil's"):
            StencilKernel(arguments, operation, **more)
    host = np.random.default_rng(0).random(small.shape)
    f, out = add_halos(small, host, 1), Field(small)
    StencilKernel(arguments, "out[i] = TWICE(f[1, 0, 0])", "#define TWICE(x) (2 * (x))")(f, out)
    np.testing.assert_array_equal(out.get(), 2 * np.roll(host, -1, 0))
    with pytest.raises(ik.CompileError) as caught:
        StencilKernel(arguments, "double x = f[1,\n0, 0];\nout[i] = f[1, 0, 0] + oops")(f, out)
    assert "operation:3:23" in str(caught.value) and "out[i] = f[1, 0, 0] + oops" in str(caught.value)


def test_a_potential_may_be_constant_but_may_not_branch(small):
    for potential in lambda p: p * p if p > 0 else -p, lambda p: max(p, 0), lambda p: 1 - math.cos(p):
        with pytest.raises(ValueError, match="asked for a variable's value"):
            ScalarFields(small, 1, potential)
    system = ScalarFields(small, 1, lambda p: 3)
    system.velocities[...] = 2
    system.step(0, 0.5)
    np.testing.assert_allclose(system.values.get(), 1, 1e-14)
    assert system.energies().potential == 3
    assert Formula(lambda p: p, 1, device="cpu").derivative(0, system.values).min() == 1


def test_transforms_take_host_data_and_their_own_gradient():
    grid = Grid((3, 5, 7), box=2 * math.pi, device="cpu")
    spectral, host = Spectral(grid), np.random.default_rng(0).random(grid.shape)
    twice = spectral.divergence(spectral.gradient(host))
    np.testing.assert_allclose(twice.get(), spectral.laplacian(host).get(), atol=1e-12)
    with pytest.raises(ValueError, match="an eigenvalue"):
        spectral.solve_poisson(host, -2)
    f = spectral.solve_poisson(host, -2.5)
    np.testing.assert_allclose((spectral.laplacian(f) + 2.5 * f).get(), host, atol=1e-12)


def test_slips_are_named(small):
    f = Field(small, halo=1, components=2)
    assert repr(small) == "Grid((4, 5, 6), ranks=(1, 1, 1), box=(6.0, 6.0, 6.0), device='cpu')"
    Stepper([f.component(0), f.component(1)], lambda t: [1, 2]).step(0, 1)
    np.testing.assert_allclose(small.mean(f).get(), [1, 2])
    for slip, error, message in [
        (lambda: Stepper([f, f], lambda t: [1, 2]), ValueError, "given twice"),
        (lambda: Stepper([f], lambda t: None).step(0, 1), TypeError, "a rate for each field"),
        (lambda: laplacian(2 * f.copy()), TypeError, "add_halos"),
        (lambda: Grid(4, box=(1, 2)), TypeError, "one length, or three"),
        (lambda: small.coordinates(0, "int32"), TypeError, "must be real"),
    ]:
        with pytest.raises(error, match=message):
            slip()


@pytest.mark.parametrize(
    ("launcher", "start"),
    [
        ("other", "pass"),
        ("other", "from mpi4py import MPI"),
        ("own", "from mpi4py import MPI"),
        (None, "from mpi4py import MPI; given = MPI.COMM_WORLD"),
    ],
)
def test_another_mpi_is_an_error_that_names_both(job, tmp_path, launcher, start):
    (other,) = set(FAMILIES) - {job.family}
    others = find_launcher(FAMILIES[other][0])
    mixed = Jobs(tmp_path, others if launcher == "other" else job.launcher, **mpi4py_on(other, tmp_path))
    program = f"""
import isokern as ik
given = None
{start}
try:
    ik.grid.Grid(8, device="cpu", communicator=given)
except ik.DeviceError as error:
    with open("said", "a") as file:
        print(error, file=file)
    raise"""
    mixed(2 if launcher else 0, sys.executable, "-c", program, fails=True)
    said = (tmp_path / "said").read_text().splitlines()[0]
    assert f"built with {job.family}" in said and other in said


def test_ranks_keep_each_others_bytes_where_files_are_written_by_the_page(job, tmp_path):
    build = Path(os.environ.get("ISOKERN_BUILD") or Path(ik.__file__).parents[2])
    program = """
import numpy as np, isokern as ik
grid = ik.grid.Grid((5, 6, 70), ranks=(1, 2, 2), device="cpu")
fields = [ik.grid.Field(grid) for _ in range(2)]
for k, field in enumerate(fields):
    field[...] = grid.local_part(ik.arange(2100.0, device="cpu").reshape(5, 6, 70) + 2100 * k)
ik.grid.save("f.npy", fields)"""
    job(
        4,
        "env",
        f"LD_PRELOAD={(build / 'tests/stand_ins/libnfs.so').resolve(True)}",
        sys.executable,
        "-c",
        program,
    )
    np.testing.assert_array_equal(np.load(tmp_path / "f.npy"), np.arange(4200.0).reshape(2, 5, 6, 70))


def test_the_wave_restarts_on_other_ranks_bit_for_bit(job, tmp_path, main_device):
    size = ["--grid", 12, 10, 70]
    wave = [sys.executable, WAVE, *size, "--device", main_device.name]
    job(0, sys.executable, WAVE, *size, "--device", "cpu", "--steps", 6, "--out", "straight.npy")
    job(4, *wave, "--ranks", 2, 1, 2, "--steps", 2, "--checkpoint", "early.npy")
    assert "step 4 of 4" in job(3, *wave, "--steps", 4, "--restart", "early.npy", "--out", "resumed.npy")
    assert np.load(tmp_path / "straight.npy").shape == (12, 10, 70)
    assert (tmp_path / "resumed.npy").read_bytes() == (tmp_path / "straight.npy").read_bytes()
    if build := os.environ.get("ISOKERN_BUILD"):
        job(2, Path(build, "examples", "wave"), *wave[2:], "--steps", 6, "--out", "twin.npy")
        assert (tmp_path / "twin.npy").read_bytes() == (tmp_path / "straight.npy").read_bytes()


@pytest.mark.parametrize("start", ["", "from mpi4py import MPI"])
@pytest.mark.parametrize("leave", ["raise KeyError('lost')", "raise SystemExit(0)"])
def test_a_rank_that_leaves_ends_the_job(job, start, leave):
    if start:
        pytest.importorskip("mpi4py")
    program = f"""{start}
import isokern as ik
grid = ik.grid.Grid(8, device="cpu")
if grid.rank == 1:
    {leave}
grid.communicator.barrier()
print("went", "on")"""
    output = job(3, sys.executable, "-c", program, fails=True)
    assert ("lost" if "lost" in leave else "rank 1 ended") in output
    assert "went on" not in output


def test_an_exception_before_the_first_grid_ends_the_job(job):
    pytest.importorskip("mpi4py")
    program = """
from mpi4py import MPI
from isokern.grid import Grid
assert MPI.COMM_WORLD.rank != 1, "lost"
Grid(8, device="cpu")"""
    assert "lost" in job(2, sys.executable, "-c", program, fails=True)


def test_a_failing_ranks_last_words_are_read_before_the_job_ends(job, tmp_path):
    program = """
import os, sys, time, isokern as ik
grid = ik.grid.Grid(8, device="cpu")
if grid.rank == 1:
    time.sleep(60)
unread, written = os.pipe()
if os.fork() == 0:  # a launcher that is slow to read
    time.sleep(0.3)
    os.splice(unread, os.open("heard", os.O_WRONLY | os.O_CREAT), 10)
    os._exit(0)
os.dup2(written, 2)
os.write(2, b"last words")
sys.exit(3)"""
    job(2, sys.executable, "-c", program, fails=True)
    assert (tmp_path / "heard").read_text() == "last words"


def test_a_call_on_one_rank_alone_ends_the_job_and_a_slow_rank_does_not(job):
    program = """
import time, isokern as ik
grid = ik.grid.Grid(8, device="cpu")
time.sleep(2.5 * (grid.rank == 1))
if grid.sum(1.0) == 512 and grid.rank == 0:
    print("slow", "is fine", flush=True)
    print(grid.sum(2.0))
ik.grid.save("f.npy", ik.grid.Field(grid))"""
    output = job(3, sys.executable, "-c", program, fails=True)
    assert "slow is fine" in output and "rank 0 was reducing" in output


def test_errors_that_one_rank_finds_reach_all(job):
    program = """
import math, pytest, isokern as ik
from isokern.grid import *
with pytest.raises(ValueError, match="different lengths"):
    Grid(6, box=1 + Communicator.world().rank // 2, device="cpu")
grid = Grid(6, box=2 * math.pi, device="cpu")
with pytest.raises(ValueError, match="an eigenvalue"):
    Spectral(grid).solve_poisson(1.0, -27)
with pytest.raises(FileNotFoundError):
    save("absent/f.npy", Field(grid))
with pytest.raises(TypeError, match="cannot follow"):
    Field(grid, "uint8", halo=1, edges=Edge.neumann(30))"""
    job(3, sys.executable, "-c", program)


def test_the_callers_communicator_and_a_fair_share_of_cores(job):
    pytest.importorskip("mpi4py")
    program = """
import os, isokern as ik
from mpi4py import MPI
half = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank % 2)
grid = ik.grid.Grid((4, 4, 4 + MPI.COMM_WORLD.rank % 2), device="cpu", communicator=half)
assert (grid.ranks, grid.rank) == ((2, 1, 1), half.rank)
assert float(grid.sum(1.0)) == grid.size
assert ik.cpu_threads() <= max(1, os.cpu_count() // 4)"""
    job(4, sys.executable, "-c", program)


@pytest.mark.parametrize(("name", "content"), [("f.npy", "f"), ("f.npz", "dict(f=f, count=count)")])
def test_a_job_killed_while_saving_leaves_a_whole_checkpoint(job, tmp_path, name, content):
    program = f"""
import itertools, os, isokern as ik
f = ik.grid.Field(ik.grid.Grid(128, device="cpu"))
for count in itertools.count(1):
    f[...] = count
    ik.grid.save("{name}", {content})
    if count == 1 and f.grid.rank == 1:
        print(os.getpid(), flush=True)"""
    process = job.start(2, sys.executable, "-c", program)
    try:
        rank = int(next(line for line in process.stdout if line.strip().isdigit()))
        while not (tmp_path / f"{name}.partial").exists():
            assert process.poll() is None
            time.sleep(0.0005)
        os.kill(rank, signal.SIGKILL)
        process.communicate(timeout=120)
    finally:
        process.terminate()
    with open(tmp_path / name, "rb") as file:
        saved = np.load(file)
        saved = saved if content == "f" else saved["f"]
    assert saved.min() == saved.max() >= 1
    ik.grid.save(tmp_path / name, Field(Grid(2, device="cpu")))
    assert [path.name for path in tmp_path.iterdir()] == [name]
