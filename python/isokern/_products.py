"""Products of vectors, matrices and tensors. All are summed by the tree."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._keywords import converted, delivered
from isokern._typing import ArrayLike, Casting, DTypeLike

__all__ = ["dot", "matmul", "outer", "tensordot", "vecdot"]


def dot(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """NumPy's dot product, summed by the tree."""
    return _core.dot(a, b) if out is None else delivered(_core.dot(a, b), out)


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    out: Array | None = None,
    *,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> Array:
    """The matrix product, summed by the tree."""
    result = _core.matmul(*converted(np.matmul, (a, b), dtype, casting))
    if out is None:
        return result
    return delivered(result, out, casting, fixed_axes=sum(np.ndim(x) > 1 for x in (a, b)))


def outer(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """Every product of an item of `a` and one of `b`."""
    return delivered(_core._outer(a, b), out, fixed_axes=0)


def vecdot(
    a: ArrayLike,
    b: ArrayLike,
    /,
    out: Array | None = None,
    *,
    axis: int = -1,
    keepdims: bool = False,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> Array:
    """The sums of `conj(a) * b` along an axis."""
    left, right = converted(np.vecdot, (a, b), dtype, casting)
    sums = _core._vecdot(left, right, axis)
    return delivered(_core.expand_dims(sums, axis) if keepdims else sums, out, casting, fixed_axes=0)


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[Any] = 2) -> Array:
    """Products summed over pairs of axes: two lists of them, or `a`'s last and `b`'s first `axes`."""
    pairs: Any = axes
    if not np.iterable(pairs):
        pairs = range(-operator.index(pairs), 0), range(pairs)
    return _core._tensordot(a, b, pairs[0], pairs[1])
