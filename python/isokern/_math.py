"""NumPy's other names for the core's functions, and the functions that are short expressions of them."""

from typing import Any, NamedTuple

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, beside, either
from isokern._keywords import cast, converted, delivered, elementwise
from isokern._typing import ArrayLike, Axes, Casting, DTypeLike, Outs

__all__ = [
    "Statistics", "absolute", "allclose", "amax", "amin", "angle", "arccos", "arccosh", "arcsin", "arcsinh",
    "arctan", "arctan2", "arctanh", "around", "array_equal", "bitwise_not", "clip", "conjugate", "deg2rad",
    "diff", "divmod", "fabs", "frexp", "imag", "invert", "isclose", "left_shift", "mod", "modf", "nan_to_num",
    "power", "rad2deg", "real", "right_shift", "round", "statistics", "true_divide",
]  # fmt: skip

absolute, amax, amin, conjugate = _core.abs, _core.max, _core.min, _core.conj
arccos, arcsin, arctan, arctan2 = _core.acos, _core.asin, _core.atan, _core.atan2
arccosh, arcsinh, arctanh = _core.acosh, _core.asinh, _core.atanh
bitwise_not = invert = _core.bitwise_invert
left_shift, right_shift = _core.bitwise_left_shift, _core.bitwise_right_shift
deg2rad, rad2deg = _core.radians, _core.degrees
mod, power, true_divide = _core.remainder, _core.pow, _core.divide


def real(x: ArrayLike, /) -> Array:
    """A view of the real parts."""
    return asarray(x).real


def imag(x: ArrayLike, /) -> Array:
    """A view of the imaginary parts."""
    return asarray(x).imag


def angle(x: ArrayLike, out: Array | bool | None = None, *, deg: bool = False) -> Array:
    """The argument of each item, in radians or with `deg` in degrees. `deg` may also come second."""
    if isinstance(out, int | np.bool_):
        out, deg = None, bool(out)
    return _core.multiply(_core.angle(x), 180 / np.pi, out) if deg else _core.angle(x, out)


def fabs(
    x: ArrayLike,
    /,
    out: Array | None = None,
    *,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> Array:
    """The absolute value, as a real."""
    if out is None and dtype is None and casting == "same_kind":
        return _core._fabs(x)
    result: Array = elementwise(np.fabs, _core._fabs, [x], out, where, dtype, casting)
    return result


def _divmod(x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    return _core.floor_divide(x, y), _core.remainder(x, y)


def divmod(
    x: ArrayLike,
    y: ArrayLike,
    /,
    out: Outs = None,
    *,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> tuple[Array, Array]:
    """`(x // y, x % y)`"""
    quotient, rest = elementwise(np.divmod, _divmod, [x, y], out, where, dtype, casting)
    return quotient, rest


def frexp(
    x: ArrayLike,
    out: Outs = None,
    *,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> tuple[Array, Array]:
    """The fraction in [0.5, 1) and the int32 exponent."""
    fraction, exponent = elementwise(np.frexp, _core.frexp, [x], out, where, dtype, casting)
    return fraction, exponent


def modf(
    x: ArrayLike,
    out: Outs = None,
    *,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> tuple[Array, Array]:
    """The fractional and the whole part."""
    fraction, whole = elementwise(np.modf, _core.modf, [x], out, where, dtype, casting)
    return fraction, whole


def clip(
    x: ArrayLike,
    /,
    min: Any = None,
    max: Any = None,
    out: Array | None = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> Array:
    """`minimum(maximum(x, min), max)`. Either may be None. `a_min` and `a_max` are their older names."""
    if a_min is not None or a_max is not None:
        min, max = either(min=min, a_min=a_min), either(max=max, a_max=a_max)
    x = beside(x, min) if isinstance(min, Array) else beside(x, max) if isinstance(max, Array) else asarray(x)
    if dtype is not None:
        x = cast(x, dtype, casting, "x")
        min, max = (
            None if bound is None else converted(np.maximum, (x, bound), dtype, casting)[1]
            for bound in (min, max)
        )
    if x.dtype.kind in "iu":  # A Python integer beyond the dtype's range clips nothing.
        min = None if type(min) is int and min <= np.iinfo(x.dtype).min else min
        max = None if type(max) is int and max >= np.iinfo(x.dtype).max else max
    if min is None:
        result = x.astype(x.dtype) if max is None else _core.minimum(x, max)
    else:
        result = _core.maximum(x, min) if max is None else _core._clip(x, min, max)
    return delivered(result, out, casting, where, 0)


def round(x: ArrayLike, decimals: int = 0, out: Array | None = None) -> Array:
    """To the nearest multiple of `10 ** -decimals`, with ties to the even one."""
    return _core._deliver(_core._round(x, decimals), out)


around = round


def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> Array:
    """NaN and the infinities replaced, by default with 0 and the dtype's limits. Without `copy`, in `x`."""
    if not copy and not isinstance(x, Array):
        raise TypeError(f"nan_to_num: copy=False needs an isokern array, not {type(x).__name__}")
    result = _core._nan_to_num(x, nan, posinf, neginf)
    return result if copy else delivered(result, x)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`, item by item."""
    return _core._isclose(a, b, rtol, atol, equal_nan)


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds for every item."""
    return _core._allclose(a, b, rtol, atol, equal_nan)


def array_equal(a: ArrayLike, b: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether the shapes and all the items are equal."""
    if any(x is None or isinstance(x, str) for x in (a, b)):
        return bool(type(a) is type(b) and a == b)
    return _core._array_equal(a, b, equal_nan)


def diff(a: ArrayLike, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    """The n-th differences of neighbours along an axis."""
    return _core._diff(a, n, axis, prepend, append)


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
