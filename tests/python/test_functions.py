"""Every function of items, and every reduction, against NumPy."""

import itertools
import operator
import os

import numpy as np
import pytest
from checks import NUMBERS, assert_close, assert_same, edge_values

import isokern as ik

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EXACT_UNARY = """negative positive sign square conj bitwise_invert logical_not isnan isinf isfinite signbit
    floor ceil trunc rint sqrt reciprocal fabs""".split()
CLOSE_UNARY = """abs angle cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh
    tanh asinh acosh atanh degrees radians""".split()
EXACT_BINARY = """add subtract multiply divide floor_divide remainder fmod minimum maximum fmin fmax
    copysign nextafter equal not_equal less less_equal greater greater_equal logical_and logical_or
    logical_xor bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift""".split()
CLOSE_BINARY = "pow atan2 hypot logaddexp".split()
REDUCTIONS = "sum prod mean min max argmin argmax any all count_nonzero var std".split()
THOROUGH = "ISOKERN_TEST_THOROUGH" in os.environ
SOME = NUMBERS if THOROUGH else [np.dtype(code) for code in ("i1", "u8", "f4", "c16")]


def expected_of(name, *hosts):
    """NumPy's result, with float32 for its float16, or None where it has no such function."""
    try:
        result = getattr(np, name)(*hosts)
    except TypeError:
        return None
    if result.dtype != np.float16:
        return result
    return getattr(np, name)(*(h.astype("f4") if isinstance(h, np.ndarray) else h for h in hosts))


@pytest.mark.parametrize("name", EXACT_UNARY + CLOSE_UNARY + EXACT_BINARY + CLOSE_BINARY)
def test_result_dtypes(name):
    arity = 2 if name in EXACT_BINARY + CLOSE_BINARY else 1
    operands = [(np.ones(2, dtype), ik.empty(2, dtype, "cpu")) for dtype in NUMBERS]
    scalars = [(value, value) for value in (True, 3, 2.5, 1j, np.float32(2), np.int16(2))]
    for pairs in itertools.product(operands + scalars, repeat=arity):
        hosts, arrays = zip(*pairs, strict=True)
        if not any(isinstance(array, ik.Array) for array in arrays):
            continue
        expected = expected_of(name, *hosts)
        if expected is None:
            with pytest.raises(TypeError):
                getattr(ik, name)(*arrays)
        else:
            assert getattr(ik, name)(*arrays).dtype == expected.dtype, hosts


@pytest.mark.parametrize("dtype", SOME, ids=str)
def test_values_at_the_edges(main_device, dtype):
    x, y = (grid.ravel() for grid in np.meshgrid(edge_values(dtype), edge_values(dtype)))
    a, b = ik.asarray(x, device=main_device), ik.asarray(y, device=main_device)
    results = {}
    for name in EXACT_UNARY + CLOSE_UNARY + EXACT_BINARY + CLOSE_BINARY:
        arity = 2 if name in EXACT_BINARY + CLOSE_BINARY else 1
        if dtype.kind in "iu" and name in ("pow", "reciprocal"):
            continue
        expected = expected_of(name, *(x, y)[:arity])
        if expected is not None and (THOROUGH or dtype.kind not in "iu" or expected.dtype.kind != "f"):
            results[name] = getattr(ik, name)(*(a, b)[:arity]), expected
    ik.eval([result for result, _ in results.values()])
    for name, (result, expected) in results.items():
        is_exact = name in EXACT_UNARY + EXACT_BINARY and dtype.kind != "c"
        if is_exact:
            assert_same(result, expected, name)
            if expected.dtype.kind == "f" and name not in ("minimum", "maximum", "fmin", "fmax"):
                zeros = expected == 0  # Their signs, which equality does not see.
                assert np.signbit(result.get()[zeros]).tolist() == np.signbit(expected[zeros]).tolist(), name
        else:  # A complex power's error grows with |y log x|, in NumPy too.
            assert_close(result, expected, name, 40 if (name, dtype.kind) == ("pow", "c") else 8)


def test_operators_reflected_and_in_place(main_device):
    x, y = np.array([5, -3, 8, 1], "i4"), np.array([2, 3, 1, 4], "i4")
    a, b = ik.asarray(x, device=main_device), ik.asarray(y, device=main_device)
    names = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le gt ge eq ne".split()
    cases = [
        (getattr(operator, name)(*arrays), getattr(operator, name)(*hosts))
        for name in names
        for arrays, hosts in (((a, b), (x, y)), ((3, b), (3, y)))
    ]
    ik.eval([result for result, _ in cases])
    for result, expected in cases:
        assert_same(result, expected)
    alias = a
    a -= b
    assert a is alias
    assert_same(a, x - y)
    with pytest.raises(TypeError, match="float64"):
        a /= 2
    assert_same(a, x - y)


def test_integers_compare_by_value(main_device):
    x, y = np.array([-1, 2**63 - 1, 5], "i8"), np.array([2**64 - 1, 2**63, 5], "u8")
    a, b = ik.asarray(x, device=main_device), ik.asarray(y, device=main_device)
    for result, expected in zip(
        ik.eval(a < b, b == a, b > -1, a < 2**63, a < 2**70),
        (x < y, y == x, y > -1, x < 2**63, x < 2**70),
        strict=True,
    ):
        assert_same(result, expected)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_reduction_dtypes_and_shapes(name):
    for dtype, axis, keepdims in itertools.product(NUMBERS, (None, 0, -1, (0, 2), ()), (False, True)):
        if name.startswith("arg") and isinstance(axis, tuple):
            continue
        expected = np.asarray(getattr(np, name)(np.ones((2, 3, 4), dtype), axis, keepdims=keepdims))
        if dtype.kind == "c" and name in ("var", "std") and (axis, keepdims) != (None, False):
            continue  # These are not lazy, and each would compile.
        result = getattr(ik, name)(ik.empty((2, 3, 4), dtype, "cpu"), axis, keepdims=keepdims)
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)


@pytest.mark.parametrize("axis", [None, 1])
def test_reduction_values(device, axis):
    host = np.random.default_rng(0).integers(-2, 3, (5, 14, 3)).astype("f8")[::-1, ::2]
    a = ik.asarray(host[::-1], device=device)[::-1]
    results = ik.eval([getattr(a, name)(axis) for name in REDUCTIONS])
    for name, result in zip(REDUCTIONS, results, strict=True):
        assert_close(result, getattr(np, name)(host, axis), name, ulps=32)


def test_statistics_take_one_pass(device):
    host = np.float32([1e8, 1, -1e8, 1, 3])
    a = ik.asarray(host, device=device)
    before = ik.counters()["launches"]
    stats = ik.statistics(a, compensated=True)
    assert ik.counters()["launches"] == before + 1
    assert (stats.count, stats.min.item(), stats.max.item(), stats.sum.item()) == (5, -1e8, 1e8, 5)
    assert stats.mean.item() == 1
    assert stats.variance.item() == pytest.approx(host.astype("f8").var(), rel=1e-6)
