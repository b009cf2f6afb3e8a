import itertools

import numpy as np
import pytest
from checks import assert_same, edge_values

import isokern as ik

RNG = np.random.default_rng(5)


@pytest.fixture
def both(main_device):
    """A host array, and its copy on the device."""
    return lambda items: (np.asarray(items), ik.asarray(items, device=main_device))


def test_running_totals(both):
    host, x = both(RNG.integers(-3, 4, (4, 50, 9), np.int8))
    for axis in (None, 1, -1):
        assert_same(x.cumsum(axis), host.cumsum(axis), axis)
    assert_same(ik.cumprod(x, 0, np.int8), np.cumprod(host, 0, np.int8))
    assert_same(np.add.accumulate(x, axis=-1), np.add.accumulate(host, axis=-1))
    assert_same(
        ik.cumulative_sum(x, axis=-1, include_initial=True),
        np.cumulative_sum(host, axis=-1, include_initial=True),
    )
    assert ik.cumprod(x, 0, out=x) is x
    assert_same(x, np.cumprod(host, 0, np.int8))


def test_scan_kernel_compacts(device):
    host = RNG.integers(0, 1000, 30001, np.int32)
    x, out, count = (
        ik.asarray(host, device=device),
        ik.zeros(30001, np.int32, device),
        ik.zeros(1, np.int32, device),
    )
    kernel = ik.ScanKernel(
        np.int32,
        arguments="const int *x, int *out, int *count, int limit",
        input_expr="x[i] > limit",
        scan_expr="a + b",
        neutral="0",
        output_statement="if (item != prev_item) out[prev_item] = x[i]; if (i == 0) *count = last_item",
    )
    kernel(x, out, count, 300, size=30000)
    assert_same(out[: count.item()], host[:30000][host[:30000] > 300])
    assert [parameter.is_written for parameter in kernel.parameters(device)] == [False, True, True, False]
    assert "ik_scan" in kernel.source(x, out, count, 300)


def test_selection(both):
    host, x = both(RNG.integers(-2, 3, (70, 301)).astype(np.float32))
    assert_same(x[x > 0], host[host > 0])
    assert_same(ik.copy_if(x, x[0] > 0), host[:, host[0] > 0].ravel())
    for ours, theirs in zip(ik.partition(x, x > 0), (host[host > 0], host[host <= 0]), strict=True):
        assert_same(ours, theirs)
    assert_same(ik.argwhere(x), np.argwhere(host))
    assert_same(ik.unique_consecutive(x[0]), host[0][np.r_[True, np.diff(host[0]) != 0]])
    host[host < 0], x[x < 0] = -host[host < 0], -x[x < 0]
    assert_same(x, host)
    with pytest.warns(ik.HostFallbackWarning):
        assert np.partition(x[0], 7)[7] == np.sort(host[0])[7]


@pytest.mark.parametrize("dtype", ["?", "i2", "u8", "f8"])
def test_sorts_are_numpys_stable_sorts(both, dtype):
    host, x = both(RNG.choice(edge_values(dtype), (30, 200)))
    for axis in (0, None):
        assert_same(ik.argsort(x, axis=axis), np.argsort(host, axis, "stable"), axis)
    values, indices = ik.sort_with_indices(x)
    assert values.get().tobytes() == np.sort(host, kind="stable").tobytes()
    assert_same(indices, np.argsort(host, kind="stable"))


def test_descending_in_place_and_by_key(both):
    host, x = both(RNG.choice(edge_values("f8"), 300))
    order = np.argsort(-host, kind="stable")
    records = np.zeros(300, np.dtype([("tag", "u1"), ("v", "f8", 2)], align=True))
    records["tag"] = np.arange(300) % 256
    keys, tags, moved = ik.sort_by_key(x, np.arange(300), records, descending=True)
    assert_same(keys, host[order])
    assert_same(tags, order)
    np.testing.assert_array_equal(moved.get()["tag"], order % 256)
    (by_size,) = ik.RadixSort(np.float64, "double *x", "fabs(x[i])", ["x"])(x)
    assert by_size.get().tobytes() == host[np.argsort(abs(host), kind="stable")].tobytes()
    x[::2].sort()
    host[::2].sort()
    assert_same(x, host)


def test_unique_and_searchsorted(both):
    host, x = both(RNG.choice(edge_values("f8"), (20, 9)))
    assert_same(np.unique(x), np.unique(host))
    for ours, theirs in zip(ik.unique(x, True, True, True), np.unique(host, True, True, True), strict=True):
        assert_same(ours, theirs)
    assert_same(ik.unique_counts(x).counts, np.unique_counts(host).counts)
    assert ik.unique_all(x[:0]).counts.shape == (0,)
    for side in ("left", "right"):
        assert_same(ik.searchsorted(ik.sort(x[0]), x, side), np.searchsorted(np.sort(host[0]), host, side))
    host, x = both(RNG.integers(0, 2, (3, 40)).astype("f8"))
    for ours, theirs in zip(
        ik.unique(x, True, True, True, 1), np.unique(host, True, True, True, 1), strict=True
    ):
        assert_same(ours, theirs)


def test_bad_input():
    x = ik.asarray([3, 1, 2], device="cpu")
    with pytest.raises(np.exceptions.AxisError):
        ik.sort(x, axis=1)
    with pytest.raises(np.exceptions.AxisError):
        x.cumsum(-2)
    with pytest.raises(ValueError, match=r"keys have shape \(3,\), but values\[0\] has \(2,\)"):
        ik.sort_by_key(x, x[1:])
    with pytest.raises(TypeError, match="condition of bools"):
        ik.partition(x, 1)
    with pytest.raises(ValueError, match="kind must be"):
        x.argsort(kind="bubble")


@pytest.mark.parametrize("dtype", ["i1", "i4", "f2", "f4", "f8"])
def test_rows_of_every_length_that_a_network_sorts(dtype):
    rng = np.random.default_rng(5)
    for length in [*range(1, 70), 100, 255, 1000, 2049, 4097, 20_001, 65_536, 65_537, 300_000]:
        keys = (
            (rng.normal(size=(3, length)) * (100 if dtype in ("i1", "u2", "f2") else 1e9))
            .astype(int)
            .astype(dtype)
        )
        keys[1] = rng.choice(edge_values(dtype) if dtype != "f2" else [0.0, -0.0, np.nan, -np.inf, 1], length)
        x, order = ik.asarray(keys, device="cpu"), np.argsort(keys, stable=True)
        assert ik.sort(x).get().tobytes() == np.take_along_axis(keys, order, 1).tobytes(), length
        assert_same(ik.argsort(x), order, length)
        assert_same(ik.sort(x[0], descending=True), np.sort(keys[0])[::-1], length)


@pytest.mark.parametrize("dtype", ["u4", "f4", "f8"])
def test_searches_at_the_edges(dtype, main_device):
    wanted = edge_values(dtype)
    ordered = np.sort(np.repeat(wanted, 3))
    for items in [*(ordered[:count] for count in (0, 1, 12, 15, 16, None)), ordered[-12:], ordered[::5]]:
        for side in "left", "right":
            found = ik.searchsorted(*(ik.asarray(a, device=main_device) for a in (items, wanted)), side=side)
            assert_same(found, np.searchsorted(items, wanted, side))


def test_a_thread_with_a_small_stack_sorts(python):
    text = """
import threading, numpy as np, isokern as ik
def work():
    for shape in (65536, (5, 65536), 1 << 20):
        for dtype in ("f4", "f8"):
            host = np.random.default_rng(0).random(shape, dtype)
            x = ik.asarray(host, device="cpu")
            print(np.array_equal(ik.argsort(x).get(), np.argsort(host, kind="stable")),
                  np.array_equal(ik.sort(x).get(), np.sort(host)))
threading.stack_size(512 << 10)
threading.Thread(target=work).start()
"""
    assert python("-c", text).split() == 12 * ["True"]


@pytest.mark.parametrize("threads", [1, 16])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
def test_uneven_keys_on_the_cpu(dtype, threads):
    rng, before = np.random.default_rng(6), ik.cpu_threads()
    kinds = {
        "normal": lambda n: rng.normal(size=n) * 1e15,
        "mostly one key": lambda n: np.where(rng.random(n) < 0.8, 5, rng.normal(size=n) * 1e15),
        "close, but for one": lambda n: np.append(2.0**40 + rng.permutation(n - 1) / 4, -1e18),
        "few": lambda n: rng.choice(rng.normal(size=9) * 1e18, n),
        "a pattern": lambda n: np.resize(rng.normal(size=64) * 1e15, n) + np.arange(n),
        "edges": lambda n: rng.permutation(
            np.append(rng.normal(size=n - 300) * 1e15, [0.0, -0.0, np.nan if dtype != "i8" else 1] * 100)
        ),
    }
    ik.set_cpu_threads(threads)
    try:
        for (kind, make), shape in itertools.product(
            kinds.items(), [(5, 400), (2, 2048), (9, 3000), (1, 20_000), (2, 70_000), (1, 600_000)]
        ):
            keys = np.stack([make(shape[1]) for _ in range(shape[0])]).astype(dtype)
            x, order = ik.asarray(keys, device="cpu"), np.argsort(keys, stable=True)
            assert ik.sort(x).get().tobytes() == np.take_along_axis(keys, order, 1).tobytes(), (kind, shape)
            assert_same(ik.argsort(x), order, (kind, shape))
            assert_same(ik.argsort(x, descending=True), np.argsort(-keys, stable=True), (kind, shape))
    finally:
        ik.set_cpu_threads(before)


def test_a_mask_may_hold_any_byte(device):
    mask = ik.asarray(np.array([0, 2, 0, 255, 1], "u1"), device=device).view(bool)
    assert ik.count_nonzero(mask) == 3
    assert ik.arange(5, device=device)[mask].tolist() == [1, 3, 4]


def test_the_order_of_nans_which_the_array_api_leaves_open(main_device):
    x = ik.asarray([np.nan, 2, np.nan, 1, 2], device=main_device)
    assert_same(ik.sort(x, descending=True), np.array([2, 2, 1, np.nan, np.nan]))
    assert ik.argsort(x, descending=True).tolist() == [1, 4, 3, 0, 2]
    values, *places = ik.unique_all(x)
    assert_same(values, np.array([1, 2, np.nan, np.nan]))
    assert [part.tolist() for part in places] == [[3, 1, 0, 2], [2, 1, 3, 0, 1], [1, 2, 1, 1]]
    assert ik.unique_inverse(x).inverse_indices.tolist() == [2, 1, 3, 0, 1]
