"""Scatters, histograms and the Accumulator, against exact arithmetic and NumPy."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from checks import assert_close, assert_same

import isokern as ik


def nearest(terms, dtype):
    """The order's definition: the exact sum, rounded once to nearest with ties to even."""
    limits = np.finfo(dtype)
    if not np.isfinite(terms).all():
        return sum(float(x) for x in terms if not np.isfinite(x))
    total = sum(Fraction(float(x)) for x in terms)
    if total == 0:
        return -0.0 if np.signbit(terms).all() else 0.0
    exponent = abs(total.numerator).bit_length() - total.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, limits.minexp) - limits.nmant)
    rounded = round(total / unit) * unit
    return (abs(float(rounded)) if abs(rounded) <= float(limits.max) else np.inf) * (1 if total > 0 else -1)


def exact_sums(old, index, values):
    groups = [[x] for x in old]
    for k, value in zip(index, values, strict=True):
        groups[k].append(value)
    return np.array(
        [nearest(group, old.dtype) if len(group) > 1 else group[0] for group in groups], old.dtype
    )


def assert_bits(got, want):
    assert_same(got, want)
    np.testing.assert_array_equal(np.signbit(got.get()) | np.isnan(want), np.signbit(want) | np.isnan(want))


def awkward(kind, rng, n, dtype):
    limits = np.finfo(dtype)
    signs = rng.choice([-1, 1], n)
    values = {
        "normal": lambda: rng.normal(size=n),
        "wide": lambda: np.ldexp(
            signs * rng.random(n), rng.integers(limits.minexp - limits.nmant, limits.maxexp, n)
        ),
        "cancelling": lambda: signs * rng.choice([2.0**60, 1, 3e-12], n),
        "ties": lambda: signs * rng.choice([1, limits.eps / 2, limits.eps**3], n),
        "subnormal": lambda: signs * rng.integers(0, 2**limits.nmant, n) * float(limits.smallest_subnormal),
        "huge": lambda: signs * rng.choice([1, 0.5, limits.eps / 4], n) * float(limits.max),
        "special": lambda: rng.choice([np.inf, -np.inf, np.nan, 1.5], n, p=[0.05, 0.05, 0.02, 0.88]),
        "zeros": lambda: rng.choice([-0.0, 0.0, 1, -1], n, p=[0.88, 0.04, 0.04, 0.04]),
    }[kind]()
    return values.astype(dtype)


KINDS = ["normal", "wide", "cancelling", "ties", "subnormal", "huge", "special", "zeros"]


@pytest.mark.parametrize(("target", "terms"), [("f4", "f4"), ("f8", "f8"), ("f4", "f8"), ("f8", "f4")])
def test_sums_are_exact(target, terms, device):
    rng = np.random.default_rng(1)
    for kind in KINDS:
        for bins, n in [(3, 900), (300, 900)]:
            old, values = awkward(kind, rng, bins, target), awkward(kind, rng, n, terms)
            index = rng.integers(-bins, bins, n)
            a = ik.asarray(old, device=device)
            ik.scatter_add(a, index, values)
            assert_bits(a, exact_sums(old, index, values))


@pytest.mark.parametrize(("bins", "n"), [(1, 200_000), (9000, 60_000), (400_000, 300_000), (3_000_000, 500)])
def test_any_number_of_bins_in_any_order(bins, n, device):
    rng = np.random.default_rng(2)
    index = np.where(rng.random(n) < 0.5, bins // 2, rng.integers(0, bins, n))
    values = rng.integers(-(2**40), 2**40, n)
    want = np.zeros(bins, np.int64)
    np.add.at(want, index, values)
    for dtype in "i8", "f4", "f8":
        a = ik.zeros(bins, dtype, device)
        ik.scatter_add(a, index, values if dtype == "i8" else values / 64)
        assert_same(a, want if dtype == "i8" else (want / 64).astype(dtype))
    for scatter, ufunc in (ik.scatter_min, np.minimum), (ik.scatter_max, np.maximum):
        a, want = ik.zeros(bins, "i8", device), np.zeros(bins, "i8")
        scatter(a, index, values)
        ufunc.at(want, index, values)
        assert_same(a, want)
    for dtype in "f4", "f8":
        a, want = ik.zeros(bins, dtype, device), np.zeros(bins, dtype)
        a[index] = want[index] = values
        assert_same(a, want)


def test_scratch_is_bounded_for_any_range(device):
    rng = np.random.default_rng(3)
    old, values, index = np.zeros(30_000), awkward("wide", rng, 30_000, "f8"), rng.integers(0, 30_000, 30_000)
    a, given, where = (ik.asarray(x, device=device) for x in (old, values, index))
    with ik.Profiler() as profiler:
        ik.scatter_add(a, where, given)
    assert max(record.bytes for record in profiler.records()) < 4 * (
        old.nbytes + values.nbytes + index.nbytes
    )
    assert_bits(a, exact_sums(old, index, values))


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f4", "c8", "c16"])
def test_dtypes_and_indices_are_numpys(dtype, main_device):
    rng = np.random.default_rng(4)

    def numbers(*shape):
        parts = rng.integers(0 if dtype in "u2 u8" else -99, 99, (2, *shape)) * (rng.random(shape) < 0.7)
        return (parts[0] % 3 + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)

    rows, columns = rng.integers(0, 6, 40), rng.integers(-5, 5, 40)
    cases = [(rows, numbers(40, 5)), ((rows, columns), numbers(40))]
    if dtype == "i4":
        cases += [((slice(1, None, 2), columns), 7), (numbers(6, 5) > 0, 1), (2, numbers(5)), ([], 1)]
    for scatter, ufunc in (
        (ik.scatter_add, np.add),
        (ik.scatter_min, np.minimum),
        (ik.scatter_max, np.maximum),
    ):
        for index, values in cases:
            host = numbers(10, 6)
            a = ik.asarray(host, device=main_device)
            scatter(a[::-2].T, index, values)
            ufunc.at(host[::-2].T, index, values)
            assert_same(a, host, (scatter, index))


def test_extremes_of_special_values(device):
    a = ik.asarray([0.0, -0.0, np.nan, 1, np.inf], device=device)
    low, high = a.copy(), a.copy()
    ik.scatter_min(low, [0, 1, 2, 3, 3, 4], [-0.0, 0.0, -5, np.nan, 0, -np.inf])
    ik.scatter_max(high, [0, 1, 2, 3, 3, 4], [-0.0, 0.0, 5, np.nan, 2, -np.inf])
    assert_bits(low, np.array([-0.0, -0.0, np.nan, np.nan, -np.inf]))
    assert_bits(high, np.array([0.0, 0.0, np.nan, np.nan, np.inf]))


def test_along_an_axis(main_device):
    a, lines = ik.zeros((2, 3), "i4", main_device), np.array([[2, 2, 0, 2], [1, 0, 1, 1]])
    ik.scatter_add(a, [1, 1], 10, axis=1)
    ik.scatter_add(a, lines, np.arange(4, dtype="i4"), axis=-1)
    assert_same(a, np.int32([[2, 20, 4], [1, 25, 0]]))
    assert_same(ik.bincount(ik.asarray(lines, device=main_device), axis=1), [[1, 0, 3], [1, 3, 0]])
    assert_same(ik.histogram(ik.asarray(lines.T, device=main_device), 2, (1, 3), axis=0)[0], [[0, 3], [3, 0]])


def test_terms_fuse_and_may_read_the_target(device):
    rng, a = ik.random.Philox(1, device), ik.zeros(16, "f4", device)
    where, values = rng.integers(300_000, "i4", 0, 16), rng.uniform(300_000)
    before = ik.counters()["allocated_bytes"]
    ik.scatter_add(a, where, values * 2)
    assert ik.counters()["allocated_bytes"] - before < 30_000
    want = np.bincount(where.get(), 2 * values.get()).astype("f4")
    old = a + 0
    ik.scatter_add(a, ik.arange(16, device=device)[::-1], a)
    assert_same(old, want)
    assert_same(a, want + want[::-1])


def test_bad_input_leaves_the_target(device):
    a = ik.ones((4, 2), "c8", device)
    for error, words, index, values in [
        (IndexError, "index 4 is out of bounds for axis 0", [0, 4], 1),
        (IndexError, "index -3 is out of bounds for axis 1", ([0, 1], [0, -3]), 1),
        (IndexError, "integers", [0.5], 1),
        (ValueError, r"shape \(3,\)", [0, 1], [1, 2, 3]),
    ]:
        for scatter in ik.scatter_add, ik.scatter_max:
            with pytest.raises(error, match=words):
                scatter(a, index, values)
    with pytest.raises(TypeError, match="float64 values into int64"):
        ik.scatter_add(ik.zeros(2, int, device), [0], 0.5)
    assert_same(a, np.ones((4, 2), "c8"))


def test_replays(device):
    rng = np.random.default_rng(5)
    a, plain = ik.zeros(9, "f4", device), ik.zeros(9, "f4", device)

    @ik.jit
    def step(index, values):
        ik.scatter_add(a, index, values)
        return ik.bincount(index, minlength=9)

    for kind in "normal", "huge", "wide", "special":
        index, values = (
            ik.asarray(x, device=device) for x in (rng.integers(2, 9, 50), awkward(kind, rng, 50, "f4"))
        )
        assert_same(step(index, values), np.bincount(index.get(), minlength=9))
        ik.scatter_add(plain, index, values)
        assert_same(a, plain.get())
    with pytest.raises(IndexError):
        step(index + 8, values)
    assert_same(a, plain.get())


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_an_accumulator_is_exact_over_calls_kernels_and_merges(dtype, device):
    name, rng = {"f4": "float", "f8": "double"}[dtype], np.random.default_rng(6)
    kernel = ik.ElementwiseKernel(
        f"const long *bin, const {name} *x, accumulator_{name} *sums", "accumulate(&sums[bin[i]], x[i])"
    )
    for kind in KINDS[:-1]:
        index, values = rng.integers(0, 40, 600), awkward(kind, rng, 600, dtype)
        first, second = ik.Accumulator(40, dtype, device), ik.Accumulator(40, dtype, "cpu")
        first.add(index[:300], values[:300])
        second.add(index[300:320], values[300:320])
        kernel(ik.asarray(index[320:], device=device), ik.asarray(values[320:], device=device), first)
        first.merge(pickle.loads(pickle.dumps(second)))
        assert_bits(first.result(), exact_sums(np.zeros(40, dtype), index, values))
    first.clear()
    assert_bits(first.result(), np.zeros(40, dtype))


def test_an_accumulator_carries(device):
    sums = ik.Accumulator(2, "f8", device)
    ik.Program("""__global__ void add(accumulator_double *sums) {
      for (int k = 0; k < 500; ++k) accumulate(sums + threadIdx.x % 2, threadIdx.x % 2 ? 63.9 : -63.9);
    }""").kernel("add")(sums, grid=4, block=64)
    for _ in range(70):
        sums.merge(sums)
    total = float(Fraction(63.9) * 64_000 * 2**70)
    assert_same(sums.result(), [-total, total])


@pytest.mark.parametrize(("dtype", "value"), [("c8", 0.5 - 2j), ("c16", 1e300j + 1), ("i8", 2**61)])
def test_other_accumulators(dtype, value, device):
    sums = ik.Accumulator((2, 2), dtype, device)
    sums.add(([1] * 64, [0] * 64), value)
    sums.add(([1] * 64, [0] * 64), -value)
    sums.add(0, [value, 3])
    sums.merge(sums)
    assert_same(sums.result(), np.array([[2 * value, 6], [0, 0]], dtype))
    with pytest.raises(ValueError, match="bins of"):
        sums.merge(ik.Accumulator(4, dtype, device))


def test_bincount(device):
    rng = np.random.default_rng(7)
    x, weights = rng.integers(0, 50, 2000).astype("u1"), awkward("cancelling", rng, 2000, "f4")
    given = ik.asarray(x, device=device)
    assert_same(ik.bincount(given), np.bincount(x))
    assert_same(ik.bincount(given, weights, 60), exact_sums(np.zeros(60), x, weights))
    assert_same(ik.bincount(given[:0], minlength=2), [0, 0])
    with pytest.raises(ValueError, match="-1 is negative"):
        ik.bincount(ik.asarray([1, -1], device=device))
    with pytest.raises(MemoryError, match=str(8 * (2**40 + 1))):  # at once, not when the memory is full
        ik.bincount(ik.asarray([2**40], device=device))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_histograms_are_numpys(dtype, main_device):
    rng = np.random.default_rng(8)
    x, y = (rng.integers(-300, 700, (2, 3000)) / (1 if dtype == "i2" else 10)).astype(dtype)
    weights, on_device = rng.integers(0, 9, 3000).astype("f4"), ik.asarray(x, device=main_device)
    for name, rest, options in [
        ("histogram", [], {}),
        ("histogram", [], {"bins": 37, "range": (-0.7, 25.2), "weights": weights}),
        ("histogram", [], {"bins": [-5, 0.1, 0.1, 7, 8, 30.5]}),
        ("histogram", [], {"bins": "sturges", "density": True}),
        ("histogram2d", [y], {"bins": (9, [0, 1, 50]), "weights": weights}),
        ("histogram2d", [y], {"bins": 7, "range": [(0, 21), (-3, 60)], "density": True}),
    ]:
        got, want = getattr(ik, name)(on_device, *rest, **options), getattr(np, name)(x, *rest, **options)
        assert_close(got[0], want[0], options, ulps=8 if options.get("density") else 0)
        for edges, expected in zip(got[1:], want[1:], strict=True):
            assert_same(edges, expected, options)
    points = x.reshape(-1, 3)
    assert_same(ik.histogramdd(on_device.reshape(-1, 3), (2, 3, 4))[0], np.histogramdd(points, (2, 3, 4))[0])


def test_histograms_of_awkward_values(main_device):
    x = ik.asarray([np.nan, np.inf, 1, 1], device=main_device)
    assert_same(ik.histogram(x, 2, (0, 1))[0], [0, 2])
    assert_same(ik.histogram(x[2:], 2)[1], [0.5, 1, 1.5])
    assert_same(ik.histogram(x[:0], 2)[0], [0, 0])
    for words, options in (
        ("not finite", {}),
        ("at least one bin", {"bins": 0}),
        ("not fall", {"bins": [1, 0]}),
    ):
        with pytest.raises(ValueError, match=words):
            ik.histogram(x, **options)


def test_numpys_spellings(main_device):
    a = ik.zeros(3, "u1", main_device)
    np.add.at(a, [0, 0, 2], 7)
    np.subtract.at(a, [0, 1], np.uint8([1, 2]))
    np.maximum.at(a, ik.asarray([2, 2], device=main_device), np.uint8([9, 8]))
    assert_same(a, np.uint8([13, 254, 9]))
    with ik.strict():
        assert_same(np.add.reduceat(a, [0, 2]), np.uint64([267, 9]))
        assert_same(np.bincount(a[::2], minlength=14)[9:], [1, 0, 0, 0, 1])
        assert_same(np.histogram(a, bins=2)[0], [2, 1])


def test_wide_integers_neither_round_nor_wrap(main_device):
    total, low = ik.zeros(1, device=main_device), ik.full(2, 5, "u1", main_device)
    ik.scatter_add(total, [0, 0], [2**53 + 1, -(2**53)])
    np.subtract.at(total, [0, 0], [1.0, 2.0])
    assert_same(total, [-2.0])
    ik.scatter_min(low, [0, 1], [256, 3])
    assert_same(low, np.uint8([5, 3]))


def test_a_ranges_dtype_rounds_the_edges(main_device):
    x, half = np.float32([0.1, 0.2, 0.3]), np.float16([0.1, 0.2, 0.3, 0.7])
    for host, bins, ends in [
        (x, 2, (x.min(), x.max())),
        (x, 2, np.float64([0.1, 0.3])),
        (half, 6, (0.1, 0.7)),
        (half, 3, None),
        (np.arange(50.0) ** 3, "doane", None),
        (np.arange(50.0) ** 3, "auto", None),
    ]:
        results = ik.histogram(ik.asarray(host, device=main_device), bins, ends)
        for got, want in zip(results, np.histogram(host, bins, ends), strict=True):
            assert_same(got, want, (bins, ends))
