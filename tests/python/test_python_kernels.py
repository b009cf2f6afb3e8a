"""@kernel, against NumPy and against the same function in Python."""

import cmath
import dataclasses
import gc
import math
import operator
import weakref
from typing import NamedTuple

import numpy as np
import pytest
from checks import assert_close, assert_same, edge_values

import isokern as ik

PARTICLE = ik.struct_dtype("walker", [("mass", "f4"), ("place", "f8", 2), ("alive", "?")])


def both(kernel, make, **options):
    """The arguments after a run on the device, which Python's run must match."""
    ours, pythons = make(), make()
    kernel(*ours, **options)
    kernel.interpret(*pythons, **options)
    for got, wanted in zip(ours, pythons, strict=True):
        if isinstance(got, ik.Array | ik.Accumulator):
            got, wanted = (a.result() if isinstance(a, ik.Accumulator) else a for a in (got, wanted))
            assert_same(got, wanted.get())
    return ours


@ik.kernel
def blur(out, x, weight=0.5):
    i, j = ik.index()
    out[i, j] = weight * x[i, j] + x[i - 1, (j + 1) % x.shape[1]]


def test_a_negated_exponent_gives_a_fraction(main_device):
    @ik.kernel
    def halve(out):
        k = ik.index()
        out[k] = 2**-k + (-1) ** k

    both(halve, lambda: [ik.zeros(5, device=main_device)])


def test_any_strides_and_lazy_inputs(device):
    host = np.arange(35, dtype="f4").reshape(5, 7) / 3
    x, out = ik.asarray(host, device=device), ik.zeros((7, 10), "f4", device)

    def wanted(x, weight):
        return weight * x + np.roll(x, (1, -1), (0, 1))

    blur(out[::-1, ::2], x.T[:, ::-1], weight=0.1)
    assert_same(out[::-1, ::2], wanted(host.T[:, ::-1], 0.1))
    assert not out[:, 1::2].any()
    blur(x=x * 2, out=out[1:6, 3:])
    assert_same(out[1:6, 3:], wanted(host * 2, 0.5))
    compiles = ik.counters()["compiles"]
    blur(out[:2], ik.asarray(np.ones((3, 11), "f4"), device=device), 3.0, shape=(2, 4))
    blur(out[:0], x)
    assert (out.get()[:2, :4] == 4).all() and ik.counters()["compiles"] == compiles


@pytest.mark.parametrize("shape", [(), (1009,), (2, 3, 5), (2, 3, 1, 4, 5)])
def test_index_covers_a_shape_of_any_rank(shape, main_device):
    @ik.kernel
    def number(out):
        at = (ik.index(),) if out.ndim == 1 else ik.index()
        flat = 0
        for k, extent in zip(at, out.shape, strict=True):
            flat = flat * extent + k
        out[at] += flat + out.size

    out = ik.zeros(shape, "i4", main_device)
    number(out)
    assert_same(out, (np.arange(out.size, dtype="i4") + out.size).reshape(shape))


@pytest.mark.parametrize("dtype", ["i1", "u4", "i8", "u8", "f2", "f4", "f8"])
def test_operators_are_numpys_at_the_edges(dtype, main_device):
    @ik.kernel
    def table(out, ratios, truths, a):
        i, j = ik.index()
        x, y = a[i], a[j]
        out[:, i, j] = (
            x + y,
            x - y,
            x * y,
            x // y,
            x % y,
            x**2,
            -x,
            abs(x),
            x // 4,
            x % 4,
            x // 7,
            x % 7,
            5 % y,
        )
        ratios[:, i, j] = x / y, x + 0.1, x * np.float32(0.1), x + True
        truths[:, i, j] = x < y, x == y, x > -1, x == 2**40, not x, x < np.int64(7)

    a = edge_values(dtype) if dtype != "f2" else np.array([0, -0.0, 0.3, -7, 65504, np.inf, np.nan], dtype)
    n = len(a)

    def make():
        outs = (ik.zeros((k, n, n), own, main_device) for k, own in ((13, dtype), (4, "f8"), (6, bool)))
        return *outs, ik.asarray(a, device=main_device)

    both(table, make, shape=(n, n))


def test_library_functions_have_the_bits_of_array_expressions(device):
    @ik.kernel
    def functions(near, exact, x, z):
        i = ik.index()
        u, w = x[i], z[i]
        near[i] = (
            np.sin(u), ik.erf(u), math.exp(u), u**1.5, np.arctan2(u, 2), abs(w), np.exp(w).imag,
            math.log(u, 3), math.hypot(u, 1, 2), cmath.phase(w), (w / (1 - 2j) * w.conjugate()).real,
            np.angle(w), ik.fma(u, u, 1),
        )  # fmt: skip
        exact[i] = (
            round(u * 2), round(u, 1), math.floor(-u), int(-u), divmod(u, 0.75)[1], np.clip(u, 1, 2.2),
            u**0.5, np.where(u > 1, u, 7), math.frexp(u)[1], np.ldexp(u, i), math.modf(u)[0],
            pow(i + 2, 9, 11), np.sign(1 - u), math.gcd(i, 6), math.isclose(u, 1.25), sum(x), max(x),
            min(u, 1, 2.0), any(x), operator.neg(u), u.astype(np.int8), x.dtype.type(0.1),
            np.finfo(x.dtype).eps, complex(u, 2).imag, np.heaviside(u - 1.25, 0.5),
        )  # fmt: skip

    host = np.array([0.25, 1.25, 1.75, 3.1], "f4")
    x, z = ik.asarray(host, device=device), ik.asarray((host - 1 + 0.7j).astype("c8"), device=device)
    ours, pythons = ([ik.zeros((4, n), device=device) for n in (13, 25)] for _ in range(2))
    functions(*ours, x, z, shape=4)
    functions.interpret(*pythons, x, z, shape=4)
    assert_same(ours[1], pythons[1].get())
    assert_close(ours[0].astype("f4"), pythons[0].get().astype("f4"))
    for k, same in enumerate(
        [ik.sin(x), ik.erf(x), ik.exp(x.astype("f8")), x**1.5, ik.arctan2(x, 2), abs(z)]
    ):
        assert_same(ours[0][:, k], same.get().astype("f8"), k)


class Point(NamedTuple):
    x: float
    y: float


@dataclasses.dataclass
class Settings:
    scale: float
    offsets: ik.Array


WEIGHTS, LIMITS = [0.5, 0.25], {"most": 3}


def farther(a, b=Point(0.0, 0.0), *, by=1):  # noqa: B008
    return Point(a.x - b.x, (a.y - b.y) * by)


def test_structs_tuples_small_arrays_and_outer_names(device):
    shift = 2

    @ik.kernel
    def move(walkers, model, settings, rule, mode):
        i = ik.index()
        own = walkers[i]
        x, y = farther(Point(own.place[0], own["place"][-1]), by=shift)
        best = np.full((2, LIMITS["most"]), math.inf, np.float32)
        for k, offset in enumerate(reversed(settings.offsets)):
            best[k % 2, k // 2] = rule(offset, x)
        first, *rest = best[0]
        own.place = first * settings.scale, y + sum(w * r for w, r in zip(WEIGHTS, rest, strict=True))
        own.mass *= model.mass
        if mode == "cull" and i in (1, 3):
            walkers[i] = model
        own.alive = own.alive and 0 < i <= 3

    def make():
        host = np.zeros(5, PARTICLE)
        host["mass"], host["place"], host["alive"] = np.arange(5), np.arange(10).reshape(5, 2) / 7, True
        settings = Settings(0.3, ik.arange(6, device=device) / 9)
        return ik.asarray(host, device=device), host[2].copy(), settings, lambda a, b: a - b, "cull"

    walkers = both(move, make)[0].get()
    assert walkers["mass"].tolist() == [0, 2, 4, 2, 8] and walkers["place"][0, 0] == np.float32(5 / 9) * 0.3


def test_operands_are_evaluated_in_pythons_order(device):
    def take(queue):
        queue[0] += 1
        return queue[0]

    @ik.kernel
    def order(out, queue):
        out[take(queue)] = queue[0] * 10 + take(queue)
        out[0] = (n := take(queue)) + (n := n * 100) + n
        out[queue[0]] += take(queue) > 0 < take(queue) < 0 < take(queue)
        out[-1], out[-2] = queue[0], take(queue)

    out, _ = both(order, lambda: (ik.ones(8, int, device), ik.zeros(1, int, device)), shape=1)
    assert out.get().tolist() == [603, 1, 1, 1, 1, 1, 6, 5]


def test_draws_atomics_and_accumulators(device):
    @ik.kernel
    def deposit(drawn, counts, top, density, rng):
        i = ik.index()
        u = rng.uniform_at(i, np.float64)
        drawn[:, i] = u, rng.normal_at(i), rng.bits_at(i)
        ik.atomic_add(counts, int(u * 4), 1)
        ik.atomic_max(top, 0, i)
        ik.atomic_or(top, 1, 1 << i % 5)
        ik.atomic_compare_exchange(top, -1, 0, 9)
        density.add((i % 2, -1), u * 1e17 ** (i % 3 == 0))

    def make():
        arrays = ik.zeros((3, 50), device=device), ik.zeros(4, "i4", device), ik.zeros(3, int, device)
        return *arrays, ik.Accumulator((2, 3), device=device), ik.random.Threefry(5)

    drawn, counts, top, density, rng = both(deposit, make, shape=50)
    u = ik.random.Threefry(5).uniform(50, "f8").get()
    assert_same(drawn[:2], [u, ik.random.Threefry(5).normal(50).get()])
    assert_same(counts, np.bincount((u * 4).astype(int)).astype("i4"))
    assert top.get().tolist() == [49, 31, 9] and rng.state["draws"] == 1
    assert density.result()[1, 2] == math.fsum(u[k] * 1e17 ** (k % 3 == 0) for k in range(1, 50, 2))


@ik.kernel
def group_sums(sums, x):
    mine, part = ik.local_index(), ik.shared_array(8, x.dtype)
    part[mine] = x[ik.index()]
    step = len(part) // 2
    while step:
        ik.barrier()
        if mine < step:
            part[mine] += part[mine + step]
        step //= 2
    if mine == 0:
        sums[ik.group_index()] = part[0]


def test_groups_share_an_array(device):
    sums, x = both(
        group_sums, lambda: (ik.zeros(3, int, device), ik.arange(24, device=device) ** 2), shape=24, group=8
    )
    assert_same(sums, x.get().reshape(3, 8).sum(1))
    for run in group_sums, group_sums.interpret:
        with pytest.raises(ValueError, match=r"group \(8,\) must divide the shape \(20,\)"):
            run(sums, x, shape=20, group=8)
    with pytest.raises(ik.CompileError, match="call the kernel with group="):
        group_sums(sums, x)
    with pytest.raises(IndexError):
        group_sums.interpret(sums, x, shape=32, group=8)


def check(value, i):
    assert value >= 0, f"item {i} is {value:.1f}"
    return value


def test_prints_come_in_order_and_assertions_name_their_line(device, capsys):
    @ik.kernel
    def talk(x):
        i = ik.index()
        print("item", i, x[i], (i > 0, 1j * x[i]), f"{x[i]:6.2f}|", sep=";")
        x[i] = check(x[i], i) + 1

    x = ik.asarray([0.1, 2, 3], "f4", device)
    talk.interpret(x.copy())
    wanted = capsys.readouterr().out
    talk(x)
    assert capsys.readouterr().out == wanted and wanted.startswith("item;0;0.1;")
    x[1] = -4
    with pytest.raises(
        AssertionError,
        match=r"test_python_kernels.py:\d+:5: assertion failed: item 1 is -4.0\n  assert value",
    ):
        talk(x)
    assert x[1] == -4


SCALE = 2


def scaled(x):
    return x * SCALE


def test_a_changed_constant_or_helper_is_seen(monkeypatch):
    extra = 0

    @ik.kernel
    def apply(out):
        out[0] = scaled(10) + extra + WEIGHTS[-1]

    def result():
        apply(out := ik.zeros(1, device="cpu"))
        return float(out[0])

    assert result() == 20.25
    monkeypatch.setitem(globals(), "SCALE", 3)
    assert result() == 30.25
    extra = 100
    assert result() == 130.25
    monkeypatch.setitem(globals(), "scaled", lambda x: -x)
    assert result() == 90.25
    WEIGHTS.append(1)
    try:
        assert result() == 91
    finally:
        WEIGHTS.pop()
    watched = weakref.ref(apply)
    apply = None
    gc.collect()
    assert watched() is None


def test_a_kernel_replays_under_jit_and_runs_in_strict_mode(device):
    @ik.jit
    def twice(x):
        out = ik.empty_like(x)
        blur(out, x + 1)
        return out * 2

    @ik.kernel
    def add_up(total, x):
        ik.atomic_add(total, 0, x[0, 0])

    with ik.strict():
        for value in 1.0, 2.0, 3.0:
            assert_same(twice(ik.full((2, 3), value, "f4", device)), np.full((2, 3), 3 * value + 3, "f4"))
        with pytest.raises(ik.StrictError):
            add_up(ik.zeros(1, device=device), ik.ones((1, 1), device=device))
