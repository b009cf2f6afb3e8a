"""Products of vectors, matrices and tensors. All are summed by the tree."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from isokern import _core
from isokern._core import Array
from isokern._creation import pair
from isokern._keywords import converted, delivered
from isokern._manipulation import moveaxis
from isokern._typing import ArrayLike, Casting, DTypeLike

__all__ = ["dot", "matmul", "outer", "tensordot", "vecdot"]

_MAX_AXES = 32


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
    """The matrix product, summed by the tree. It is no BLAS."""
    result = _core.matmul(*converted(np.matmul, (a, b), dtype, casting))
    if out is None:
        return result
    return delivered(result, out, casting, fixed_axes=sum(np.ndim(x) > 1 for x in (a, b)))


def outer(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """Every product of an item of `a` and one of `b`."""
    a, b = pair(a, b)
    return delivered(a.ravel()[:, None] * b.ravel(), out, fixed_axes=0)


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
    a, b = (moveaxis(x, axis, -1) for x in pair(*converted(np.vecdot, (a, b), dtype, casting)))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vecdot: the vectors have {a.shape[-1]} and {b.shape[-1]} items")
    products = (_core.conj(a) if a.dtype.kind == "c" else a) * b
    sums = products.sum(-1, products.dtype)
    return delivered(_core.expand_dims(sums, axis) if keepdims else sums, out, casting, fixed_axes=0)


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[Any] = 2) -> Array:
    """Products summed over pairs of axes: two lists of them, or `a`'s last and `b`'s first `axes`."""
    a, b = pair(a, b)
    pairs: Any = axes
    if not np.iterable(pairs):
        pairs = range(-operator.index(pairs), 0), range(pairs)
    left, right = normalize_axis_tuple(pairs[0], a.ndim), normalize_axis_tuple(pairs[1], b.ndim)
    if [a.shape[axis] for axis in left] != [b.shape[axis] for axis in right]:
        raise ValueError(f"tensordot: axes {left} of shape {a.shape} do not match axes {right} of {b.shape}")
    summed = tuple(range(a.ndim - len(left), a.ndim))
    a, b = moveaxis(a, left, summed), moveaxis(b, right, range(len(right)))
    rows, inner, columns = a.shape[: a.ndim - len(left)], b.shape[: len(right)], b.shape[len(right) :]
    if a.ndim + len(columns) > _MAX_AXES:  # As matrices, the items keep their order in the tree.
        m, k, n = map(math.prod, (rows, inner, columns))
        return tensordot(a.reshape(m, k), b.reshape(k, n), 1).reshape(rows + columns)
    products = a[(..., *[None] * len(columns))] * b
    return products.sum(summed, products.dtype)
