"""What runs in one launch, with no memory but its result's."""

import numpy as np
import pytest
from checks import assert_close, assert_same, spent

import isokern as ik


def in_one_launch(work):
    result, cost = spent(work)
    assert (cost["launches"], cost["allocated_bytes"]) == (1, result.nbytes)
    return result


def noise(*shape, dtype="f4"):
    return np.random.default_rng(3).random(shape).astype(dtype)


def life(xp, cells):
    shifts = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]
    neighbours = sum(xp.roll(xp.roll(cells, i, 0), j, 1) for i, j in shifts)
    return (neighbours == 3) | (cells == 1) & (neighbours == 2)


EXPRESSIONS = {
    "slices": lambda xp, a: (a * a)[1:, ::2] - (a * a)[:-1, ::2],
    "slices of a broadcast": lambda xp, a: -(a[:, :1] + a[0]).T[::-3, 5:],
    "roll": lambda xp, a: xp.roll(a + 1, 7, 1) * xp.roll(a, (2, -3), (0, 1)),
    "life": lambda xp, a: life(xp, a.view("u1")[:, 2::4]),
    "concatenate": lambda xp, a: 2 * xp.concatenate([a, a[:9] - 1, a[::2]]),
    "stack": lambda xp, a: xp.stack([a, -a, a * a], axis=1) + 1,
    "a short sum": lambda xp, a: xp.sqrt((a[:, :3] * a[:, 3:6]).sum(axis=1)),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_one_launch(name, device):
    host = 2 * noise(70, 90)
    a = ik.asarray(host, device=device)
    assert_same(in_one_launch(lambda: EXPRESSIONS[name](ik, a)), EXPRESSIONS[name](np, host))


def test_reductions_take_joins_and_slices(device):
    host = np.arange(6000, dtype="i4").reshape(60, 100) % 7
    a = ik.asarray(host, device=device)

    def energy(xp, s):
        return (s * xp.roll(s, 1, 0) + xp.concatenate([s[:, 1:] * 2, s[:, :1]], axis=1))[1:].sum(axis=1)

    assert_same(in_one_launch(lambda: energy(ik, a)), energy(np, host))


@pytest.mark.parametrize("shifts", [[(1, 1)], [(1, 0), (-1, 0), (2, 0)], [(1, 0), (-1, 0), (1, 1), (-1, 1)]])
def test_the_cpu_stores_many_seams_once_before_it_reduces(shifts):
    host = np.arange(60_000, dtype="i8").reshape(200, 300) % 7
    a = ik.asarray(host, device="cpu")

    def energy(xp, s):
        return (s * sum(xp.roll(s, *shift) for shift in shifts)).sum()

    total, cost = spent(lambda: energy(ik, a))
    assert_same(total, energy(np, host))
    assert cost["allocated_bytes"] // a.nbytes == 1


def test_one_use_fuses_whatever_has_a_name(device):
    rng = ik.random.Philox(1, device)
    x, y = rng.uniform(100_000), ik.asarray(noise(100_000), device=device) * 2
    assert spent(lambda: ((x - y) ** 2).mean())[1]["allocated_bytes"] < 1000
    z = rng.normal(100_000)
    assert spent(lambda: ((z - z.mean()) ** 2).mean())[1]["allocated_bytes"] < 2 * 1000  # two sums
    assert x.is_lazy and y.is_lazy and z.is_lazy


def test_draws_in_a_join(device):
    rng = ik.random.Philox(1, device)
    draws = [rng.uniform(n) for n in (1027, 5, 2050)]
    joined, total = ik.eval(ik.concatenate(draws) + 1), (ik.concatenate(draws) > 0.5).sum().item()
    host = np.concatenate([part.get() for part in draws])
    assert_same(joined, host + 1)
    assert total == (host > 0.5).sum()


def forces(xp, points):
    d = points[:, None] - points[None]
    r2 = (d * d).sum(axis=-1) + 0.01
    return d, (d / (r2 * xp.sqrt(r2))[..., None]).sum(axis=1)


def test_all_pairs_need_no_square_of_memory(device):
    host = noise(600, 3, dtype="f8")
    points = ik.asarray(host, device=device)
    before = ik.counters()["allocated_bytes"]
    for _ in range(3):
        d, pull = forces(ik, points)
        points -= 1e-6 * pull
        host = host - 1e-6 * forces(np, host)[1]
    assert_close(points, host, ulps=10_000)
    assert ik.counters()["allocated_bytes"] - before < 100 * host.nbytes and d.is_lazy


def test_short_reductions_keep_the_tree(device):
    a = ik.asarray(noise(50, 13), device=device)
    for fold in ik.sum, ik.prod, ik.mean, ik.max:
        assert_same(in_one_launch(lambda fold=fold: -fold(a, 1)), -fold(a, 1).get())


def softmax(x, done):
    e = ik.exp(x - done(x.max(axis=-1, keepdims=True)))
    return e / done(e.sum(axis=-1, keepdims=True))


def layer_norm(x, done):
    mean, variance = done(x.mean(-1, keepdims=True)), done(x.var(-1, keepdims=True))
    return (x - mean) / ik.sqrt(variance + 1e-5) * x[(0,) * (x.ndim - 1)] + 1


def layer_norm_by_hand(x, done):
    centred = x - done(x.mean(-1, keepdims=True))
    return centred / ik.sqrt(done((centred**2).mean(-1, keepdims=True)) + 1e-5)


def log_softmax(x, done):
    shifted = x - done(x.max(axis=-1, keepdims=True))
    return shifted - ik.log(done(ik.exp(shifted).sum(axis=-1, keepdims=True)))


def one_hot(x, done):
    return ik.arange(x.shape[-1], device=x.device) == done(x.argmax(-1))[..., None]


@pytest.mark.parametrize(
    ("work", "shape"),
    [(softmax, (301, 19)), (softmax, (2, 4096)), (layer_norm, (3, 5, 1001)), (layer_norm, (301, 10)),
     (layer_norm_by_hand, (70, 256)), (log_softmax, (70, 254)), (one_hot, (3, 5, 1001))],
)  # fmt: skip
def test_rows_are_read_once(work, shape, device):
    x = ik.asarray(noise(*shape) * 9, device=device)
    assert_same(in_one_launch(lambda: work(x, lambda fold: fold)), work(x, ik.eval).get())


@pytest.mark.parametrize(
    ("length", "dtype"), [(2, "f8"), (5, "c8"), (33, "f4"), (8192, "f4"), (20_000, "f8"), (40_003, "f4")]
)
def test_rows_of_any_length_keep_the_tree(length, dtype, device):
    x = ik.asarray(noise(600 if device.is_gpu else 40, length, dtype=dtype), device=device)
    assert_same(x * x.sum(1, keepdims=True), (x * ik.eval(x.sum(1, keepdims=True))).get())
    if dtype != "c8":
        assert_same(layer_norm(x, lambda fold: fold), layer_norm(x, ik.eval).get())


def test_rows_of_views_draws_and_targets(device):
    host = noise(9, 12, 50, dtype="f8")
    x, draws = ik.asarray(host, device=device), ik.random.Philox(1, device).uniform((40, 102))

    def centred(a, axes):
        return a - a.mean(axes, keepdims=True)

    for a, axes in [(x[:, ::2, 1:], (1, 2)), (x.T, 2), (draws, 1)]:
        got = in_one_launch(lambda a=a, axes=axes: centred(a, axes))
        assert_same(got, (a - ik.eval(a.mean(axes, keepdims=True))).get())
    before = ik.counters()["launches"]
    x[...] = x - x.min(2, keepdims=True)
    assert ik.counters()["launches"] == before + 1
    assert_same(x, host - host.min(2, keepdims=True))


def test_kernels_compute_their_lazy_arguments(device):
    host = noise(40, 30)
    a, out = ik.asarray(host, device=device), ik.empty((40, 30), "f4", device)
    # The expression's own text sees none of these names.
    scale = ik.ElementwiseKernel(
        "float *x0, const float *n, const bool *v1, float s",
        "x0[i] = v1[i] ? twice(n[i]) : s",
        "#define v0 error\nfloat twice(float v2) { return fabs(v2) * 2; }",
    )
    total = ik.ReductionKernel("f4", "0", "a + b", "a[i] * y[i]", "const float *a, const float *y")
    running = ik.ScanKernel("i4", "const uint *k, int *sums", "k[i]", "a + b", "0", "sums[i] = item - k[i]")
    sums = ik.empty(1200, "i4", device)
    before = ik.counters()
    scale(out, ik.roll(a, 1, 0) - a[0], a > 0.25, 7)
    assert ik.counters()["launches"] - before["launches"] == 1
    product = total(ik.exp(a), a)
    running((a * 9).astype("i4"), sums)
    assert ik.counters()["allocated_bytes"] - before["allocated_bytes"] < 1000
    assert_same(out, np.where(host > 0.25, abs(np.roll(host, 1, 0) - host[0]) * 2, np.float32(7)))
    assert_same(product, (ik.exp(a) * a).sum().get())
    digits = (host * 9).astype("i4").ravel()
    assert_same(sums, np.cumsum(digits, dtype="i4") - digits)


def test_lazy_arguments_keep_their_meaning(device):
    host = noise(1000)
    a = ik.asarray(host, device=device)
    add = ik.ElementwiseKernel("float *y, const float *x", "y[i] += x[i]")
    add(a, a[::-1] * 2)
    host += host[::-1] * 2
    add(a, ik.arange(2000, dtype="f4", device=device)[::2] + 1, range=range(990, 5, -3))
    host[990:5:-3] += np.arange(2000, dtype="f4")[::2][990:5:-3] + 1
    assert_same(a, host)
    with pytest.raises(ValueError, match="'x' has 999 items"):
        add(a, a[1:] + 1)
    native = ik.ElementwiseKernel("float *y, const float *x", "y[i] = x[i]", math="native")
    out = ik.empty_like(a)
    native(out, a * a + a)
    assert_same(out, host * host + host)
