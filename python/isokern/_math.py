"""NumPy's other names for the core's functions, and the functions that are short expressions of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, beside
from isokern._manipulation import moveaxis
from isokern._typing import ArrayLike, Axes

__all__ = [
    "Statistics", "absolute", "allclose", "amax", "amin", "arccos", "arccosh", "arcsin", "arcsinh", "arctan",
    "arctan2", "arctanh", "around", "array_equal", "bitwise_not", "clip", "conjugate", "deg2rad", "diff",
    "divmod", "fabs", "imag", "invert", "isclose", "left_shift", "mod", "nan_to_num", "outer", "power",
    "rad2deg", "real", "right_shift", "round", "statistics", "tensordot", "true_divide", "vecdot",
]  # fmt: skip

absolute, amax, amin, conjugate = _core.abs, _core.max, _core.min, _core.conj
arccos, arcsin, arctan, arctan2 = _core.acos, _core.asin, _core.atan, _core.atan2
arccosh, arcsinh, arctanh = _core.acosh, _core.asinh, _core.atanh
bitwise_not = invert = _core.bitwise_invert
left_shift, right_shift = _core.bitwise_left_shift, _core.bitwise_right_shift
deg2rad, rad2deg = _core.radians, _core.degrees
mod, power, true_divide = _core.remainder, _core.pow, _core.divide


def _pair(a: ArrayLike, b: ArrayLike) -> tuple[Array, Array]:
    first = beside(a, b) if isinstance(b, Array) else asarray(a)
    return first, beside(b, first)


def real(x: ArrayLike, /) -> Array:
    """A view of the real parts."""
    return asarray(x).real


def imag(x: ArrayLike, /) -> Array:
    """A view of the imaginary parts."""
    return asarray(x).imag


def fabs(x: ArrayLike, /) -> Array:
    """The absolute value, as a real."""
    return _core.copysign(x, np.float32(1))


def divmod(x: ArrayLike, y: ArrayLike, /) -> tuple[Array, Array]:
    """`(x // y, x % y)`"""
    return _core.floor_divide(x, y), _core.remainder(x, y)


def clip(x: ArrayLike, /, min: Any = None, max: Any = None, out: Array | None = None) -> Array:
    """`minimum(maximum(x, min), max)`. Either bound may be None."""
    x = asarray(x)
    if x.dtype.kind in "iu":  # A Python integer beyond the dtype's range clips nothing.
        min = None if type(min) is int and min <= np.iinfo(x.dtype).min else min
        max = None if type(max) is int and max >= np.iinfo(x.dtype).max else max
    if min is None:
        result = x.astype(x.dtype) if max is None else _core.minimum(x, max)
    else:
        result = _core.maximum(x, min) if max is None else _core._clip(x, min, max)
    return _core._deliver(result, out)


def round(x: ArrayLike, decimals: int = 0, out: Array | None = None) -> Array:
    """To the nearest multiple of `10 ** -decimals`, with ties to the even one."""
    x = asarray(x)
    scale = 10.0 ** abs(decimals)
    if x.dtype.kind in "iu" and decimals >= 0:
        result = x
    elif decimals == 0:
        result = _core.rint(x)
    elif x.dtype.kind == "c":
        result = x.copy()
        _core.assign((result.real, round(x.real, decimals)), (result.imag, round(x.imag, decimals)))
    else:
        result = _core.rint(x * scale) / scale if decimals > 0 else _core.rint(x / scale) * scale
    return _core._deliver(result.astype(x.dtype), out)


around = round


def nan_to_num(
    x: ArrayLike, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    """NaN and the infinities replaced, by default with 0 and the dtype's limits."""
    x = asarray(x)
    if x.dtype.kind == "c":
        result = x.copy()
        for part in (result.real, result.imag):
            part[...] = nan_to_num(part, nan=nan, posinf=posinf, neginf=neginf)
        return result
    if x.dtype.kind != "f":
        return x.astype(x.dtype)
    top = float(np.finfo(x.dtype).max)
    result = _core.where(x == np.inf, top if posinf is None else float(posinf), x)
    result = _core.where(x == -np.inf, -top if neginf is None else float(neginf), result)
    return _core.where(_core.isnan(x), float(nan), result)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`, item by item."""
    if isinstance(a, Array) and a.dtype.kind in "fc" and type(b) in (int, float):
        b = asarray(b, a.dtype, a.device)
    elif isinstance(b, Array) and b.dtype.kind in "fc" and type(a) in (int, float):
        a = asarray(a, b.dtype, b.device)
    a, b = _pair(a, b)
    b = b if b.dtype.kind in "fc" else b.astype(np.float64)
    close = (abs(a - b) <= atol + rtol * abs(b)) & _core.isfinite(b) | (a == b)
    return close | _core.isnan(a) & _core.isnan(b) if equal_nan else close


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds for every item."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a: ArrayLike, b: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether the shapes and all the items are equal."""
    a, b = _pair(a, b)
    if a.shape != b.shape:
        return False
    return bool(((a == b) | _core.isnan(a) & _core.isnan(b) if equal_nan else a == b).all())


def diff(a: ArrayLike, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    """The n-th differences of neighbours along an axis."""
    a = asarray(a)
    if n < 0:
        raise ValueError(f"diff: the order must not be negative, and is {n}")
    axis = normalize_axis_index(axis, a.ndim)
    if n and (prepend is not None or append is not None):
        edge = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        parts = [beside(part, a) for part in (prepend, a, append) if part is not None]
        a = _core.concatenate([part if part.ndim else _core.broadcast_to(part, edge) for part in parts], axis)
    for _ in range(n):
        a = _core._diff(a, axis)
    return a


def outer(a: ArrayLike, b: ArrayLike) -> Array:
    """Every product of an item of `a` and one of `b`."""
    a, b = _pair(a, b)
    return a.ravel()[:, None] * b.ravel()


def vecdot(a: ArrayLike, b: ArrayLike, /, *, axis: int = -1) -> Array:
    """The sums of `conj(a) * b` along an axis."""
    a, b = (moveaxis(x, axis, -1) for x in _pair(a, b))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vecdot: the vectors have {a.shape[-1]} and {b.shape[-1]} items")
    products = (_core.conj(a) if a.dtype.kind == "c" else a) * b
    return products.sum(-1, products.dtype)


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[Any] = 2) -> Array:
    """Products summed over pairs of axes: two lists of them, or `a`'s last and `b`'s first `axes`."""
    a, b = _pair(a, b)
    pairs: Any = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    left, right = normalize_axis_tuple(pairs[0], a.ndim), normalize_axis_tuple(pairs[1], b.ndim)
    if [a.shape[axis] for axis in left] != [b.shape[axis] for axis in right]:
        raise ValueError(f"tensordot: axes {left} of shape {a.shape} do not match axes {right} of {b.shape}")
    summed = tuple(range(a.ndim - len(left), a.ndim))
    spread = moveaxis(a, left, summed)[(..., *[None] * (b.ndim - len(right)))]
    products = spread * moveaxis(b, right, range(len(right)))
    return products.sum(summed, products.dtype)


class Statistics(NamedTuple):
    """What `statistics` returns."""

    count: int  # type: ignore[assignment]
    min: Array
    max: Array
    sum: Array
    mean: Array
    variance: Array


def statistics(
    a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, compensated: bool = False
) -> Statistics:
    """Six results in one pass. `compensated` about doubles the precision of the sum and the mean."""
    return Statistics(*_core._statistics(asarray(a), axis, keepdims, compensated))
