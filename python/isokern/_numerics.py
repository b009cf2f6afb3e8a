"""Calculus on samples, and functions that are pieced together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, together
from isokern._keywords import cast, elementwise
from isokern._typing import ArrayLike, Casting, DTypeLike

__all__ = [
    "convolve", "correlate", "ediff1d", "gradient", "heaviside", "interp", "iscomplex", "isneginf",
    "isposinf", "isreal", "polyval", "select", "sinc", "trapezoid", "unwrap",
]  # fmt: skip


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Array:
    """The convolution of two vectors, summed by the tree. `mode` is "full", "same" or "valid"."""
    return _core._slide(a, v, mode, True)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> Array:
    """The sums of `a[n + k] * conj(v[n])`, by the tree."""
    return _core._slide(a, v, mode, False)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: Any = None,
    right: Any = None,
    period: float | None = None,
) -> Array:
    """Straight lines between the points (`xp`, `fp`), at `x`. Without a period, `xp` must not decrease."""
    return _core._interp(x, xp, fp, left, right, period)


def gradient(
    f: ArrayLike, *varargs: ArrayLike, axis: int | Sequence[int] | None = None, edge_order: int = 1
) -> Any:
    """Central differences: an array for one axis, else a tuple. A spacing is a number or the coordinates."""
    f = together(f, *(x for x in varargs if isinstance(x, Array)))[0]
    axes = range(f.ndim) if axis is None else normalize_axis_tuple(axis, f.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and np.ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: there are {len(spacings)} spacings for {len(axes)} axes")
    slopes = tuple(_core._gradient(f, d, step, edge_order) for d, step in zip(axes, spacings, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: float = 1.0, axis: int = -1) -> Array:
    """The integral by the trapezoidal rule, summed by the tree."""
    if np.ndim(dx) if x is None else np.ndim(x) == 0:
        raise ValueError("trapezoid: dx must be a number, and x an array of coordinates")
    return _core._trapezoid(y, dx if x is None else x, axis)


def unwrap(p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * np.pi) -> Array:
    """Jumps of at least `discont`, by default half the period, are shortened by whole periods."""
    return _core._unwrap(p, period, axis, discont)


def ediff1d(ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None) -> Array:
    """The differences of neighbours in C order, between what is given to begin and to end with."""
    steps = _core._diff(asarray(ary).ravel(), 1, 0, None, None)
    parts = together(*(part for part in (to_begin, steps, to_end) if part is not None))
    return _core.concatenate([cast(part.ravel(), steps.dtype, "same_kind", "an end") for part in parts])


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """A polynomial by Horner's rule, with the highest power's coefficient first. It is lazy."""
    return _core._polyval(p, x)


def sinc(x: ArrayLike) -> Array:
    """`sin(pi * x) / (pi * x)`, and 1 at 0."""
    return _core._sinc(x)


def heaviside(
    x: ArrayLike,
    at_zero: ArrayLike,
    /,
    out: Array | None = None,
    *,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> Array:
    """0 below zero, and 1 above."""
    result: Array = elementwise(np.heaviside, _core._heaviside, [x, at_zero], out, where, dtype, casting)
    return result


def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> Array:
    """The choice of the first condition that holds. It is lazy."""
    choices = [*choicelist, default]
    arrays = together(*condlist, *(x for x in choices if not np.isscalar(x)))
    uploaded = iter(arrays[len(condlist) :])
    *chosen, otherwise = (x if np.isscalar(x) else next(uploaded) for x in choices)
    return _core._select(arrays[: len(condlist)], chosen, otherwise)


def isreal(x: ArrayLike) -> Array:
    """Whether the imaginary part is 0."""
    return asarray(x).imag == 0


def iscomplex(x: ArrayLike) -> Array:
    """Whether the imaginary part is not 0."""
    return asarray(x).imag != 0


def isposinf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether it is infinity."""
    return _core.logical_and(_core.isinf(x), ~_core.signbit(x), out)


def isneginf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether it is minus infinity."""
    return _core.logical_and(_core.isinf(x), _core.signbit(x), out)
