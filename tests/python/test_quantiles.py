"""Order statistics against NumPy, on rows short enough to be sorted and long enough to be selected."""

import numpy as np
import pytest
from checks import assert_same

import isokern as ik

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
METHODS = """linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf closest_observation
    interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased""".split()
LONG = 20_000


def any_bits(dtype, shape):
    size = np.prod(shape) * np.dtype(dtype).itemsize
    host = (
        np.random.default_rng(0)
        .integers(0, 2 if dtype == "?" else 256, size, "u1")
        .view(dtype)
        .reshape(shape)
    )
    return np.where(np.isnan(host), host.dtype.type(0), host)


@pytest.mark.parametrize("dtype", "? i1 i2 u4 i8 f2 f4 f8".split())
def test_every_digit_is_selected(main_device, dtype):
    host = any_bits(dtype, (2, 140_001))
    a, q = ik.asarray(host, device=main_device), [0.1, 0.93]
    assert_same(ik.quantile(a, q, 1, method="lower"), np.quantile(host, q, 1, method="lower"))
    assert_same(ik.median(a[:, :LONG], 1), np.median(host[:, :LONG], 1))


@pytest.mark.parametrize("length", [7, LONG])
def test_nans_ties_and_infinities(device, length):
    rng = np.random.default_rng(1)
    host = rng.choice([-np.inf, -1e300, -1, -0.0, 0, 5e-324, 1, 1 + 2**-52, 1e308, np.inf], (5, length))
    host[1, ::3], host[2], host[3, 1:], host[4, 2] = np.nan, -np.nan, -np.nan, np.nan
    a, q = ik.asarray(host, device=device), [0, 0.35, 0.75, 1]
    for name, args in [("median", ()), ("nanmedian", ()), ("quantile", (q,)), ("nanquantile", (q,))]:
        assert_same(getattr(ik, name)(a, *args, axis=1), getattr(np, name)(host, *args, axis=1), name)
    assert not np.signbit(ik.median(-ik.zeros(length, device=device)).get())


@pytest.mark.parametrize("method", METHODS)
def test_methods(method):
    rng = np.random.default_rng(2)
    q = [0, 1, 0.5, 0.25, 0.1, 1 / 3, 0.75, 0.3, 0.001, 0.999, *rng.random(9)]
    host = rng.normal(size=(24, 24)).astype("f4")
    host[np.triu_indices(24, 1)] = np.nan  # Rows of every count.
    a = ik.asarray(host, device="cpu")
    expected = np.stack([np.quantile(row[~np.isnan(row)], q, method=method) for row in host], 1)
    assert_same(ik.nanquantile(a, q, 1, method=method), expected)
    for percent in (30, 87.5):
        assert_same(
            ik.percentile(a[-1], percent, method=method), np.percentile(host[-1], percent, method=method)
        )


def test_arguments():
    host = np.random.default_rng(3).integers(-99, 99, (3, 4, 5), "i2")
    a = ik.asarray(host, device="cpu")
    for axis in (None, -1, (2, 0), ()):
        for keepdims in (False, True):
            assert_same(ik.median(a, axis, keepdims=keepdims), np.median(host, axis, keepdims=keepdims))
            for q in (0.3, 1, [[0.1, 0.2]], np.float64(0.7), np.float32([0.5]), []):
                if axis != () or np.size(q):
                    expected = np.quantile(host, q, axis, keepdims=keepdims)
                    assert_same(ik.quantile(a, q, axis, keepdims=keepdims), expected, (axis, q))
    out = ik.empty((4, 5), "f8", "cpu")
    assert ik.nanpercentile(a, 40, 0, out) is out
    assert_same(out, np.percentile(host, 40, 0))
    assert_same(ik.median(a[:, :0], 1), np.full((3, 5), np.nan))
    assert_same(ik.median(a[0, 0, 0]), np.float64(host[0, 0, 0]))
    with ik.strict():
        assert_same(np.percentile(a, q=20, axis=1), np.percentile(host, 20, 1))


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("ik.quantile(a, 1.5)", ValueError, r"\[0, 1\]"),
        ("ik.percentile(a, [5, float('nan')])", ValueError, r"\[0, 100\]"),
        ("ik.quantile(a, 0.5, method='mid')", ValueError, "'midpoint'"),
        ("ik.quantile(a > 0, 0.5)", TypeError, "bools"),
        ("ik.median(a * 1j)", TypeError, "complex"),
        ("ik.median(a, (0, -1))", ValueError, "ax"),
        ("ik.median(a, out=a)", ValueError, "shape"),
        ("ik.argpartition(a, 3)", ValueError, "out of bounds"),
    ],
)
def test_errors(text, kind, words):
    with pytest.raises(kind, match=words):
        eval(text, {"ik": ik, "a": ik.ones(3, device="cpu")})


def partition_order(row, kth):
    """The definition: a stable sort by where each item lies among those of the ranks `kth`."""
    pivots = np.sort(row)[kth]
    pivots.sort()
    return np.argsort(
        np.searchsorted(pivots, row, "left") + np.searchsorted(pivots, row, "right"), kind="stable"
    )


@pytest.mark.parametrize("length", [50, LONG])
def test_argpartition(device, length):
    host = np.random.default_rng(4).normal(size=(length, 2)).round(1).astype("f4")
    host[::7, 1] = np.nan
    a, kth = ik.asarray(host, device=device), [3, -2, length // 2]
    order = ik.argpartition(a, kth, 0)
    assert_same(order, np.stack([partition_order(row, kth) for row in host.T], 1))
    assert_same(ik.take_along_axis(a, order, 0)[kth], np.sort(host, 0)[kth])
    assert_same(ik.argpartition(a, range(9), None), np.argsort(host, None, kind="stable"))


def test_selection_replays_and_downloads_nothing(device):
    def spread(x):
        return ik.nanmedian(abs(x - ik.median(x))) + ik.quantile(x, [0.2, 0.9])

    replayed = ik.jit(spread)
    for seed in range(4):
        host = np.random.default_rng(seed).normal(size=LONG).astype("f4")
        a = ik.asarray(host, device=device)
        assert_same(replayed(a), np.median(abs(host - np.median(host))) + np.quantile(host, [0.2, 0.9]))
    before = ik.counters()
    ik.eval(spread(a))
    assert ik.counters()["downloaded_bytes"] == before["downloaded_bytes"]


@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
@pytest.mark.parametrize(("axis", "shape"), [(None, (3, 5, 4)), (1, (5,)), ((2, 0), (4, 3))])
def test_weights(name, axis, shape):
    rng = np.random.default_rng(1)
    a, weights = rng.random((3, 5, 4)), rng.integers(1, 4, shape) * (np.arange(shape[-1]) != 1)
    a[1, 2, 2] = np.nan
    if name == "nanquantile" and shape != a.shape:  # NumPy's takes only whole weights for several axes.
        weights, axis = np.ones(a.shape) + np.arange(4), 2
    options = {"axis": axis, "method": "inverted_cdf", "weights": weights, "keepdims": axis == 1}
    q = [0, 0.3, 0.5, 1]
    assert_same(getattr(ik, name)(ik.asarray(a), q, **options), getattr(np, name)(a, q, **options))


@pytest.mark.parametrize(("length", "dtype"), [(1, "f4"), (3, "f2"), (4, "f8"), (9, "i1"), (16, "f4")])
def test_very_many_very_short_rows(length, dtype, main_device):
    count = 1 << 18
    host = np.random.default_rng(length).integers(-3, 4, (count, length)).astype(dtype)
    host[: 1 << 16] = (
        np.arange(1 << 16)[:, None] >> np.arange(length) & 1
    )  # A network that sorts these sorts all.
    if dtype != "i1":
        host[1 << 16 :: 5, 0], host[1 << 16 :: 7, -1], host[1 << 16 :: 3, length // 2] = np.nan, -0.0, np.inf
    x, ordered = ik.asarray(host, device=main_device), np.sort(host)
    assert_same(ik.median(x, 1), np.median(host, 1) + 0)
    ordered = np.where(np.isnan(ordered[:, -1]), np.nan, ordered.T + 0).astype(dtype)
    for first in range(0, length, 6):
        places = np.linspace(0, 1, length)[first : first + 6]
        assert_same(ik.quantile(x[:, ::-1], places, 1, method="nearest"), ordered[first : first + 6])
