"""Shapes that fill no tile, run or warp get kernels of their own. Sums are checked against the tree."""

import numpy as np
import pytest
from checks import assert_close, assert_same, spent, tree

import isokern as ik


def both(device, *shape, dtype="f4"):
    host = (np.random.default_rng(shape).normal(size=shape) * 50).astype(dtype)
    return host, ik.asarray(host, device=device)


@pytest.mark.parametrize("shape", [(9001, 3), (700, 37), (33, 300), (41, 5, 7, 9), (3, 9001), (65, 64, 68)])
def test_maps(shape, device):
    host, x = both(device, *shape)
    assert_same(x * x[0] - x[..., :1], host * host[0] - host[..., :1])
    assert_same(ik.moveaxis(x, -1, 0).copy(), np.moveaxis(host, -1, 0))
    x[1:, :-1] = 7
    host[1:, :-1] = 7
    assert_same(x, host)


def test_positions_past_what_an_int_holds(device):
    far = ik.arange(1 << 40, device=device).reshape(-1, 1 << 20)[:: 1 << 12, :: 1 << 15]
    host = np.add.outer(np.arange(256) << 32, np.arange(32) << 15)
    assert_same(far + 0, host)
    assert_same(far[:, 1:].sum(1), host[:, 1:].sum(1))
    assert_same(far - far.max(1, keepdims=True), host - host.max(1, keepdims=True))


@pytest.mark.parametrize("length", [2, 3, 4, 5, 10, 20, 37, 100, 250, 1001])
def test_many_short_rows(length, device):
    host, x = both(device, 70_001 if length < 6 else 301, length)
    host[0], x[0] = -0.0, -0.0
    total, least, place = ik.eval(x.sum(1), x.min(1), x.argmax(1))
    assert total.get().tobytes() == tree(host.T).tobytes()
    assert_same(least, host.min(1))
    assert_same(place, host.argmax(1))
    assert_same(x.T.copy().mean(0), tree(host.T) / np.float32(length))


@pytest.mark.parametrize("line", [2, 7, 12, 16])
def test_rows_of_several_lines(line, device):
    host, x = both(device, 11, 5, line)
    assert_same(x.sum((0, 2)), tree(host.transpose(0, 2, 1).reshape(-1, 5)))
    assert_same(x.var((0, 2)), x.transpose(1, 0, 2).copy().reshape(5, -1).var(1).get())


@pytest.mark.parametrize("length", [3, 10, 30, 31, 129, 333, 768, 1001, 4100, 20_001])
def test_folds_and_a_map_over_rows(length, device):
    host, x = both(device, 600 if length > 8000 else 67, length)
    shifted = x - x.max(1, keepdims=True)
    wanted = host - host.max(1, keepdims=True)
    assert_same(shifted / shifted.sum(1, keepdims=True), wanted / tree(wanted.T)[:, None])
    # Down the columns of a transpose, no items are combined as they are loaded.
    spread = ik.eval(x.T.copy().var(0))
    assert_close(spread, host.astype(float).var(1).astype("f4"), ulps=64)
    assert_same(x / x.var(1, keepdims=True), host / spread.get()[:, None])
    assert_same(x.var(1), spread.get())


@pytest.mark.parametrize("length", [17, 63, 65, 513, 5000])
def test_several_folds_in_one_pass(length, device):
    host, x = both(device, length)
    wide, whole = 1 + host.astype(float) / 1e4, host.astype("i1")
    got = ik.eval(
        x.sum(), (1 + x.astype(float) / 1e4).prod(), (-abs(x)).max(), abs(x).min(), x.astype("i4").sum()
    )
    wanted = tree(host), tree(wide, np.multiply), (-abs(host)).max(), abs(host).min(), host.astype("i4").sum()
    assert [each.item() for each in got] == list(wanted)
    assert ik.asarray(whole, device=device).max().item() == whole.max()


@pytest.mark.parametrize("dtype", ["u1", "f2", "f8", "c16"])
def test_columns_are_joined_in_one_pass(dtype, device):
    host, x = both(device, 37, 301, 4, dtype="i1")
    host, x = host.astype(dtype), ik.eval(x.astype(dtype))

    def joins(xp, a):
        shared = a[..., 0] + a[..., 1]
        yield xp.stack([shared, shared - a[..., 2], a[..., 3]], -1)
        yield xp.concatenate([a, a[::-1] + a, a[..., ::-1], a], 2)
        yield xp.roll(a, 1, 2)
        yield xp.stack([xp.roll(a[..., k], (k, 1), (0, 1)) for k in range(4)], 2)

    for k, (got, wanted) in enumerate(zip(joins(ik, x), joins(np, host), strict=True)):
        before = ik.counters()["launches"]
        assert_same(ik.eval(got), wanted, k)
        assert ik.counters()["launches"] - before == 1


def test_columns_that_are_assigned_together(device):
    host, x = both(device, 5000, 2)
    ik.assign((x[:, 0], x[:, 0] + x[:, 1]), (x[:, 1], x[:, 0] - x[:, 1]))
    assert_same(x, np.stack([host[:, 0] + host[:, 1], host[:, 0] - host[:, 1]], 1))


@pytest.mark.parametrize("taps", [2, 31, 70])
@pytest.mark.parametrize("mode", ["same", "full"])
def test_a_long_convolution_has_the_bits_of_its_pieces(taps, mode, main_device):
    host, x = both(main_device, 70_000)
    got = ik.convolve(x, x[:taps], mode).get()
    np.testing.assert_allclose(got, np.convolve(host.astype(float), host[:taps], mode), atol=0.05)
    assert_same(ik.convolve(x[:1000], x[:taps], mode)[:900], got[:900])
    assert_same(ik.convolve(x[-1000:], x[:taps], mode)[-900:], got[-900:])


def test_a_convolution_of_halves_sums_in_float32(main_device):
    host, x = both(main_device, 70_000, dtype="f2")
    for taps in (7, 31):
        products = np.lib.stride_tricks.sliding_window_view(host, taps) * (host[:taps] / 64)
        assert_same(ik.correlate(x, x[:taps] / 64), tree(products.T.astype("f4")).astype("f2"))


def test_the_edges_of_a_large_gradient(device):
    host, x = both(device, 3100, 3101)
    down, across = ik.gradient(x)
    assert_same(down - across, np.subtract(*np.gradient(host)))


def test_very_many_math_calls(device):
    def chain(x, each_step):
        for _ in range(20):
            x = each_step(ik.atan2(ik.sin(x), ik.exp(ik.cos(x)) ** 0.7) + 1)
        return x

    _, x = both(device, 100)
    assert_same(chain(x, lambda y: y), chain(x, ik.eval).get())


@pytest.mark.parametrize(("taps", "dtype"), [(17, "f4"), (32, "f8"), (101, "f4"), (250, "f4")])
def test_many_taps_follow_the_tree(taps, dtype, device):
    host, x = both(device, 40_002, dtype=dtype)
    host[:300], x[:300] = -0.0, -0.0
    for start in (0, 1):
        windows = np.lib.stride_tricks.sliding_window_view(host[start:], taps)
        got = ik.correlate(x[start:], abs(x[-taps:]))
        assert got.get().tobytes() == tree((windows * abs(host[-taps:])).T).tobytes()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_large_sums_down_columns(dtype, device):
    host, x = both(device, 4101, 37, dtype=dtype)
    total, top = ik.eval(x.sum(0), x.max(0))
    assert_same(total, tree(host))
    assert_same(top, host.max(0))
    assert_same(x.var(0), x.T.copy().var(1).get())
    assert_same(ik.concatenate([x, -x[:9]]).sum(0), tree(np.concatenate([host, -host[:9]])))


@pytest.mark.parametrize(("dtype", "size"), [("i1", 70_001), ("u1", 8_500_000), ("u2", 33_000), ("i4", 5000)])
def test_sums_of_small_integers_are_exact(dtype, size, main_device):
    for value in np.iinfo(dtype).min, np.iinfo(dtype).max:
        host = np.full(size, value, dtype)
        x = ik.asarray(host, device=main_device)
        total, mean, share, some = ik.eval(x.sum(), x.mean(), (x > 0).mean(), (x > 0).any())
        assert (total.item(), mean.item(), share.item(), some.item()) == (
            value * size,
            value,
            value > 0,
            value > 0,
        )
        assert_same(x.sum(dtype="f4"), tree(host.astype("f4")))


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
def test_transposes_with_ragged_edges(dtype, device):
    host = np.arange(531 * 277).reshape(531, 277).astype(dtype)
    x = ik.asarray(host, device=device)
    assert_same(x[::-1].T + x[:277, :1], host[::-1].T + host[:277, :1])


def test_what_is_computed_from_joined_columns_is_one_pass(device):
    def unit(xp, a):
        c = xp.cross(a, a[::-1] + 1)
        return c / xp.sqrt((c * c).sum(1))[:, None]

    host, x = both(device, 20_001, 3)
    result, cost = spent(lambda: unit(ik, x))
    assert_same(result, unit(np, host))
    assert (cost["launches"], cost["allocated_bytes"]) == (1, host.nbytes)


@pytest.mark.parametrize(("size", "dtype"), [(4097, "f4"), (50_001, "f8"), (36_864, "i1")])
def test_one_row_of_middling_length_sorts_stably(size, dtype, device):
    host = np.random.default_rng(size).integers(-99, 99, size).astype(dtype)
    if dtype != "i1":
        host[::7], host[3::11], host[5::13] = np.nan, -0.0, 0.0
    x, order = ik.asarray(host, device=device), np.argsort(host, stable=True)
    assert_same(ik.argsort(x), order)
    assert ik.sort(x).get().tobytes() == host[order].tobytes()


@pytest.mark.parametrize("dtype", ["?", "u1", "f4"])
def test_the_place_of_an_extreme_among_a_few(dtype, device):
    host = np.random.default_rng(1).integers(0, 3, (4, 3, 3001, 2)).astype(dtype)
    if dtype == "f4":
        host.flat[::5], host.flat[::7] = np.nan, -0.0
    x = ik.asarray(host, device=device)
    assert_same(x.argmax(1, keepdims=True), host.argmax(1, keepdims=True))
    assert_same(x.argmin(0), host.argmin(0))
    assert_same(x.argmax(-1), host.argmax(-1))


@pytest.mark.parametrize(
    ("order", "axes"), [((3, 2, 1, 0), (1,)), ((0, 3, 2, 1), (0, 2)), ((1, 3, 0, 2), (3,))]
)
def test_folds_of_permuted_views(order, axes, device):
    host, x = both(device, 9, 13, 17, 40)
    host, x = host.transpose(order), x.transpose(order)
    rows = np.moveaxis(host, axes, range(len(axes)))
    total = x.sum(axes)
    assert_same(total, tree(rows.reshape(-1, *total.shape)))
    assert total.strides == ik.empty_like(total).strides
    assert_same(x.argmax(axes[0], keepdims=True), host.argmax(axes[0], keepdims=True))


def test_sums_of_complex_numbers_follow_the_tree(device):
    host, x = both(device, 70, 2 * 2003)
    host, x = host.view("c8"), x.view("c8")
    assert_same(x.sum(1), tree(host.T))
    assert_same(x.sum(0), tree(host))


def test_many_wide_sums_in_one_kernel(device):
    host, x = both(device, 2 * 1001, dtype="f8")
    host, x = host.view("c16"), x.view("c16")
    for k, total in enumerate(ik.eval(*[(x + k).sum() for k in range(12)])):
        assert_same(total, tree(host + k))


@pytest.mark.parametrize("count", [5, 16])
def test_a_fold_across_a_stack_stores_no_layer(count, main_device):
    host, x = both(main_device, 260 + count, 257)
    for axis in 0, -1:
        layers, wanted = ([a[k : k + 260] * 3 for k in range(count)] for a in (x, host))
        got, cost = spent(lambda: ik.stack(layers, axis).mean(axis))  # noqa: B023
        assert_same(got, tree(np.stack(wanted)) / np.float32(count))
        assert cost["launches"] == 1 and cost["allocations"] <= 1
    weighted = (ik.stack(layers) * x[:count, :1, None]).sum(0)
    assert_same(weighted, tree(np.stack(wanted) * host[:count, :1, None]))


@pytest.mark.parametrize("window", [(3, 3), (4, 8), (6, 6)])
def test_folds_of_windows_follow_the_tree(window, main_device):
    host, x = both(main_device, 270, 271)
    host[5, 7] = x[5, 7] = np.nan
    wanted, windows = (
        np.lib.stride_tricks.sliding_window_view(host, window),
        ik.sliding_window_view(x, window),
    )
    weights = np.s_[9 : 9 + window[0], : window[1]]
    total, cost = spent(lambda: (windows * x[weights]).sum((2, 3)))
    assert_same(total, tree(np.moveaxis((wanted * host[weights]).reshape(*total.shape, -1), 2, 0)))
    assert cost["allocated_bytes"] < 2 * x.nbytes
    assert_same(windows.max((2, 3)), wanted.max((2, 3)))


def test_each_item_against_a_few(main_device):
    host, x = both(main_device, 70_001)
    assert_same(abs(x[:, None] - x[:11]).sum(1), tree(abs(host - host[:11, None])))
    edges = np.sort(host[:11])
    assert_same(ik.digitize(x, ik.asarray(edges, device=main_device)), np.digitize(host, edges))


@pytest.mark.parametrize("line", [2, 3, 8])
def test_passes_over_many_short_lines(line, main_device):
    host, x = both(main_device, 40_001, line + 1)
    for got, wanted in (x[:, 1:], host[:, 1:]), (x[:, 1:] - x[0, 1:], host[:, 1:] - host[0, 1:]):
        assert_same(got.sum(), tree(wanted.ravel()))
        assert got.argmax() == wanted.argmax()
        assert_same(got[got > 9], wanted[wanted > 9])
        assert_same(got.astype(int).cumsum(), wanted.astype(int).cumsum())


@pytest.mark.parametrize("columns", [2, 4])
def test_a_thin_product_stores_at_most_its_factor(columns, main_device):
    host, x = both(main_device, 40_001, 8)
    weights = np.s_[:9, :columns]
    got, cost = spent(lambda: ik.concatenate([ik.maximum(x, 0), x[:, :1]], 1) @ x[weights])
    factor = np.concatenate([np.maximum(host, 0), host[:, :1]], 1)
    assert_same(got, tree(factor.T[..., None] * host[weights][:, None]))
    assert cost["allocated_bytes"] < 1.3 * (factor.nbytes + got.nbytes)


@pytest.mark.parametrize("share", [0, 0.002, 0.5, 1])
def test_selections_of_any_density(share, device):
    host, x = both(device, 3, 100_003, dtype="f8")
    chances = np.random.default_rng(0).random(host.shape)
    mask = ik.asarray(chances, device=device) < share
    assert_same(x[mask], host[chances < share])
    assert_same(ik.flatnonzero(mask[:, 5:70]), np.flatnonzero(chances[:, 5:70] < share))


@pytest.mark.parametrize("block", [(2, 3), (3, 3), (8, 2)])
def test_maps_over_many_small_matrices(block, main_device):
    host, x = both(main_device, 2, 12_001, *block)
    assert_same(
        x[::-1, 1:] * x[0, 1:, :1] - x[0, 0, :, ::-1], host[::-1, 1:] * host[0, 1:, :1] - host[0, 0, :, ::-1]
    )
    assert_same(
        x[..., 0, :].astype("i1").repeat(block[0], 1),
        host[..., 0, :].astype(int).clip(-128, 127).astype("i1").repeat(block[0], 1),
    )
    x -= x[:, :, ::-1].copy()[:, :, :1]
    assert_same(x, host - host[:, :, -1:])


@pytest.mark.parametrize("line", [2, 4, 8, 10])
def test_math_calls_on_items_that_lie_apart(line, main_device):
    host, x = both(main_device, 140_001, line)
    for view in (lambda a: a[:, 0]), (lambda a: a[::-1, ::-1]), (lambda a: a - a[:, :1]):
        assert_same(ik.exp(view(x) / 9), ik.exp(ik.asarray(view(host), device=main_device) / 9).get())


@pytest.mark.parametrize("columns", [2, 7])
def test_folds_down_a_few_long_columns(columns, main_device):
    host, x = both(main_device, 3, 20_011, columns, dtype="f8")
    assert_same(x.sum(1), tree(host.transpose(1, 0, 2)))
    assert_same(x.argmin(1), host.argmin(1))


def test_passes_over_a_large_transpose(main_device):
    host, x = both(main_device, 1500, 1401)
    assert_same(x.T.sum(), tree(host.T.ravel()))
    assert_same((x.T * 2).var(), ik.asarray(host.T.ravel() * 2, device=main_device).var().get())
    assert x.T.argmax() == host.T.argmax()
    assert_same(x.T[x.T > 99], host.T[host.T > 99])


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_products_with_a_short_inner_axis(dtype, device):
    host, _ = both(device, 301, 140)
    host = host if dtype == "f4" else host.round().astype("f8").view(dtype)  # Whole parts multiply exactly.
    x = ik.asarray(host, device=device)
    for length in 5, 12:
        assert_same(x[:, :length] @ x[:length], tree(host.T[:length, :, None] * host[:length, None]))


def test_a_layer_between_two_reductions(main_device):
    host, x = both(main_device, 40_001, 12)
    scores = tree(host.T[..., None] * host[:12, None, :10])
    assert_same((x @ x[:12, :10]).argmax(1), scores.argmax(1))


def test_what_is_spread_wide_is_not_stored_for_speed(main_device):
    host, x = both(main_device, 100_001, 3)
    for work, wanted in [
        (lambda: ik.sliding_window_view(x.ravel(), 8).max(), host.max()),
        (lambda: abs(x[:, None] - x[:9]).max(), abs(host[:, None] - host[:9]).max()),
        (
            lambda: (x[:, :1] - x[:15, 0]) @ x[:15, :2],
            tree((host[:, :1] - host[:15, 0]).T[..., None] * host[:15, None, :2]),
        ),
    ]:
        got, cost = spent(work)
        assert_same(got, wanted)
        assert cost["allocated_bytes"] < x.nbytes
