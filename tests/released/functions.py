"""Functions of each item, reductions, products, scans, sorts and selection, against NumPy's values."""

import math
import operator

import numpy as np
from common import both_ways, expect, gives, reals

import isokern as ik

A, B, CUBE = reals(1, 3, 4), reals(2, 3, 4), reals(3, 2, 3, 4)
WHOLE, SHIFTS = (A * 50).astype(np.int64), (abs(B) * 5).astype(np.int64) + 1
SPECIAL = np.array([[0.5, -2.5, np.inf, np.nan]] * 3)
REPEATS = np.array([3.0, 1.0, 3.0, 3.0, 2.0, 1.0])
NEAR = 1e-12

NOT_NUMPYS = {
    "rsqrt": lambda x: 1 / np.sqrt(x), "exp10": lambda x: 10.0**x, "sinpi": lambda x: np.sin(np.pi * x),
    "cospi": lambda x: np.cos(np.pi * x), "erf": np.vectorize(math.erf), "erfc": np.vectorize(math.erfc),
    "tgamma": np.vectorize(math.gamma), "lgamma": np.vectorize(math.lgamma),
}  # fmt: skip
OF_EACH_ITEM = [
    ("""negative positive abs absolute sign square reciprocal sin cos tan sinpi cospi asin arcsin acos arccos
     atan arctan sinh cosh tanh asinh arcsinh atanh arctanh exp exp2 exp10 expm1 log1p cbrt erf erfc degrees
     rad2deg radians deg2rad""", [A]),
    ("sqrt rsqrt log log2 log10 acosh arccosh tgamma lgamma", [A + 2]),
    ("isnan isinf isfinite floor ceil trunc rint", [SPECIAL]),
    ("signbit", [A]),
    ("conj conjugate angle", [A + 1j * B]),
    ("bitwise_invert bitwise_not invert logical_not", [WHOLE]),
    ("""add subtract multiply divide true_divide floor_divide remainder mod fmod atan2 arctan2 hypot copysign
     nextafter logaddexp""", [A, B]),
    ("minimum maximum fmin fmax", [SPECIAL, B]),
    ("pow power", [A + 2, B]),
    ("ldexp", [A, SHIFTS]),
    ("""equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor bitwise_and
     bitwise_or bitwise_xor bitwise_left_shift left_shift bitwise_right_shift right_shift""",
     [WHOLE % 4, SHIFTS]),
]  # fmt: skip


def of_each_item(device):
    for names, hosts in OF_EACH_ITEM:
        given = dict(zip("xy", map(ik.asarray, hosts), strict=False))
        for name in names.split():
            want = (NOT_NUMPYS.get(name) or getattr(np, name))(*hosts)
            gives(want, getattr(ik, name), **given, out=None, tolerance=NEAR)
    a, b = ik.asarray(A), ik.asarray(B)
    first, second = ik.empty_like(a), ik.empty_like(a)
    assert ik.negative(a, out=first) is first and ik.add(a, b, second) is second
    expect((first, second, ik.add(A, 1), ik.fabs(a)), (-A, A + B, A + 1, abs(A)))
    expect(ik.fma(a, b, 2), A * B + 2, NEAR)
    expect((ik.where(a > 0, a, 0), ik.where(a > 0)), (np.where(A > 0, A, 0), np.nonzero(A > 0)))
    gives(np.frexp(A), ik.frexp, x=a)
    gives(np.modf(A * 4), ik.modf, x=a * 4)
    expect(
        (ik.divmod(WHOLE, SHIFTS), divmod(ik.asarray(WHOLE), 7)), (divmod(WHOLE, SHIFTS), divmod(WHOLE, 7))
    )
    z = ik.asarray(A + 1j * B)
    expect((z.conj(), z.conjugate()), (A - 1j * B, A - 1j * B))


def operators(device):
    x, y = ik.asarray(WHOLE), ik.asarray(SHIFTS)
    for name in "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le gt ge eq ne".split():
        function = getattr(operator, name)
        expect((function(x, y), function(3, y)), (function(WHOLE, SHIFTS), function(3, SHIFTS)))
    expect((-x, +x, abs(x), ~x, WHOLE + y), (-WHOLE, WHOLE, abs(WHOLE), ~WHOLE, WHOLE + SHIFTS))
    changed, host = ik.asarray(WHOLE), WHOLE.copy()
    for name in "iadd isub imul ifloordiv ipow ilshift irshift ixor imod ior iand".split():
        assert getattr(operator, name)(changed, y) is changed
        assert changed.tolist() == getattr(operator, name)(host, SHIFTS).tolist(), name
    square = ik.asarray(A[:, :3])
    square /= 2
    square @= ik.asarray(B[:, :3])
    expect(square, A[:, :3] / 2 @ B[:, :3], NEAR)


def short_expressions(device):
    a, special = ik.asarray(A), ik.asarray(SPECIAL)
    gives(A.clip(-0.5, 0.25), ik.clip, a, min=-0.5, max=0.25, out=None)
    gives(A.clip(None, 0.25), a.clip, min=None, max=0.25, out=ik.empty_like(a))
    for function in (ik.round, ik.around):
        gives(A.round(2), function, x=a, decimals=2, out=None, tolerance=NEAR)
    gives(A.round(1), a.round, decimals=1, out=None, tolerance=NEAR)
    gives([[0.5, -2.5, 9, 7]] * 3, ik.nan_to_num, x=special, only={"nan": 7, "posinf": 9, "neginf": -9})
    close = {"a": special, "b": special + 0.01, "rtol": 0.01, "atol": 0.001, "equal_nan": True}
    gives([[False, True, True, True]] * 3, ik.isclose, **close)
    assert both_ways(ik.allclose, **close) == (False, False) and ik.allclose(special, special, equal_nan=True)
    assert both_ways(ik.array_equal, a=special, b=special, equal_nan=True) == (True, True)
    assert ik.array_equal(a, a[0]) is False


def reductions(device):
    cube = ik.asarray(CUBE)

    def as_function_and_method(name, want, array, **named):
        gives(want, getattr(ik, name), a=array, **named, tolerance=NEAR)
        if name not in ("amin", "amax"):
            gives(want, getattr(array, name), **named, tolerance=NEAR)

    for name in ("sum", "prod", "mean"):
        want = getattr(CUBE, name)(1, keepdims=True)
        as_function_and_method(name, want, cube, axis=1, dtype=ik.float64, out=None, keepdims=True)
    for name in ("min", "amin", "max", "amax", "argmin", "argmax"):
        want = getattr(np, name)(CUBE, 1, keepdims=True)
        as_function_and_method(name, want, cube, axis=1, out=None, keepdims=True)
    for name in ("any", "all", "count_nonzero"):
        want = getattr(np, name)(CUBE > 0, 1, keepdims=True)
        as_function_and_method(name, want, cube > 0, axis=1, out=None, keepdims=True)
    for name in ("var", "std"):
        want, named = getattr(CUBE, name)(1, ddof=1, keepdims=True), {"axis": 1, "dtype": None, "out": None}
        as_function_and_method(name, want, cube, **named, ddof=1, keepdims=True)
        as_function_and_method(name, want, cube, **named, ddof=0, keepdims=True, correction=1)
    out = ik.empty(())
    assert cube.sum(out=out) is out
    expect(out, CUBE.sum(), NEAR)
    lengths = abs(CUBE).sum(1, keepdims=True)
    gives(lengths, ik.norm, a=cube, ord=1, axis=1, keepdims=True, tolerance=NEAR)
    gives(lengths, ik.linalg.norm, x=cube, ord=1, axis=1, keepdims=True, tolerance=NEAR)
    expect(ik.linalg.vector_norm(cube, axis=1, keepdims=True, ord=1), lengths, NEAR)
    expect(ik.linalg.norm(cube[0], "fro"), np.sqrt((CUBE[0] ** 2).sum()), NEAR)
    for found in both_ways(ik.statistics, a=cube, axis=1, only={"keepdims": False, "compensated": False}):
        assert isinstance(found, ik.Statistics) and found.count == found[0] == 3
        want = CUBE.min(1), CUBE.max(1), CUBE.sum(1), CUBE.mean(1), CUBE.var(1)
        expect((found.min, found.max, found.sum, found.mean, found.variance), want, NEAR)
        expect(found[1:], want, NEAR)


def products(device):
    a, b = ik.asarray(A), ik.asarray(B)
    for function in (ik.dot, ik.matmul, ik.linalg.matmul):
        gives(A @ B.T, function, a=a, b=b.T, tolerance=NEAR)
    gives(A @ B.T, a.dot, b=b.T, tolerance=NEAR)
    expect((a @ b.T, A @ b.T), (A @ B.T, A @ B.T), NEAR)
    gives(np.vdot(A + 1j * B, B), ik.vdot, a=a + 1j * b, b=b, tolerance=NEAR)
    for space in (ik, ik.linalg):
        gives(np.outer(A[0], B[0]), space.outer, a=a[0], b=b[0])
        expect(space.vecdot(a, b, axis=0), (A * B).sum(0), NEAR)
        gives(A @ B.T, space.tensordot, a=a, b=b, axes=([1], [1]), tolerance=NEAR)


def running_totals(device):
    a = ik.asarray(A)
    for name, other, first in [("cumsum", ik.cumulative_sum, 0.0), ("cumprod", ik.cumulative_prod, 1.0)]:
        want = getattr(A, name)(1)
        gives(want, getattr(ik, name), a=a, axis=1, dtype=ik.float64, out=None, tolerance=NEAR)
        gives(want, getattr(a, name), axis=1, dtype=None, out=ik.empty_like(a), tolerance=NEAR)
        got = other(a, axis=1, dtype=ik.float64, out=None, include_initial=True)
        expect(got, np.hstack([np.full((3, 1), first), want]), NEAR)
    expect(ik.cumsum(a), A.cumsum(), NEAR)


def sorting(device):
    a, b = ik.asarray(A), ik.asarray(B)
    order, down = {"axis": 1, "kind": "stable"}, {"stable": True, "descending": True}
    values, indices = -np.sort(-A, 1), (-A).argsort(1)
    gives(values, ik.sort, a=a, **order, only=down)
    gives(indices, ik.argsort, a=a, **order, only=down)
    gives(indices, a.argsort, **order, only=down)
    gives((values, indices), ik.sort_with_indices, a=a, axis=1, only={"descending": True})
    expect(ik.sort_by_key(a, b, axis=1, descending=True), (values, np.take_along_axis(B, indices, 1)))
    changed = ik.asarray(A)
    assert both_ways(changed.sort, **order, only=down) == (None, None)
    expect(changed, values)
    many = reals(4, 10_000)
    expect((ik.sort(many), ik.sort(a, None)), (np.sort(many), np.sort(A, None)))
    expect(ik.argsort([1.0, math.nan, 0.0, -0.0, 1.0]), [2, 3, 0, 4, 1])
    found = {"v": [1.0, 2.5], "side": "right", "sorter": REPEATS.argsort()}
    gives([2, 3], ik.searchsorted, a=REPEATS, **found)
    gives([2, 3], ik.asarray(REPEATS).searchsorted, **found)


def selection(device):
    a, x = ik.asarray(A), ik.asarray(REPEATS)
    gives(np.nonzero(A > 0), ik.nonzero, a=a > 0)
    expect((a > 0).nonzero(), np.nonzero(A > 0))
    gives(np.flatnonzero(A > 0), ik.flatnonzero, a=a > 0)
    gives(np.argwhere(A > 0), ik.argwhere, a=a > 0)
    gives(A[A > 0], ik.copy_if, a=a, condition=a > 0)
    gives((A[A > 0], A[A <= 0]), ik.partition, a=a, condition=a > 0)
    gives([3.0, 1.0, 3.0, 2.0, 1.0], ik.unique_consecutive, a=x)
    values, firsts, inverse, counts = want = [1.0, 2.0, 3.0], [1, 4, 0], [2, 0, 2, 2, 1, 0], [2, 1, 3]
    everything = {"return_index": True, "return_inverse": True, "return_counts": True, "axis": None}
    gives(want, ik.unique, ar=x, **everything, only={"equal_nan": True, "sorted": True})
    expect((ik.unique(x), ik.unique_values(x), ik.unique_all(x)), (values, values, want))
    found = ik.unique_all(x)
    expect(
        (found.values, found.indices, found.inverse_indices, found.counts), (values, firsts, inverse, counts)
    )
    found = ik.unique_counts(x)
    expect((found, found.values, found.counts), ((values, counts), values, counts))
    found = ik.unique_inverse(x)
    expect((found, found.values, found.inverse_indices), ((values, inverse), values, inverse))
