"""Products of vectors, matrices and tensors."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._keywords import converted, delivered
from isokern._typing import ArrayLike, Casting, DTypeLike, ProductOrder

__all__ = ["dot", "matmul", "outer", "tensordot", "vecdot"]


def chains(name: str, order: Any, *operands: Any) -> bool:
    """Whether `order` asks for fused multiply-adds. NumPy's words for a layout that C order meets do not."""
    if order is not None and not (isinstance(order, str) and order in ("tree", "fma", "C", "K", "A")):
        shapes = " and ".join(str(np.shape(x)) for x in operands)
        raise ValueError(f"{name} of shapes {shapes}: order must be 'tree' or 'fma', not {order!r}")
    return bool(order == "fma")


def dot(a: ArrayLike, b: ArrayLike, out: Array | None = None, *, order: ProductOrder = "tree") -> Array:
    """NumPy's dot product, summed as in `matmul`."""
    result = _core._dot(a, b, chains("dot", order, a, b))
    return result if out is None else delivered(result, out)


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    out: Array | None = None,
    *,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
    order: ProductOrder = "tree",
) -> Array:
    """The matrix product, summed by the tree.

    With `order="fma"` each result is a chain of fused multiply-adds in ascending order. That is about twice
    as fast for large matrices and has a larger error. Either gives the same bits on every device.
    """
    left, right = converted(np.matmul, (a, b), dtype, casting)
    result = _core._matmul(left, right, chains("matmul", order, a, b))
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


def tensordot(
    a: ArrayLike, b: ArrayLike, axes: int | Sequence[Any] = 2, *, order: ProductOrder = "tree"
) -> Array:
    """Products summed over pairs of axes: two lists of them, or `a`'s last and `b`'s first `axes`."""
    pairs: Any = axes
    if not np.iterable(pairs):
        pairs = range(-operator.index(pairs), 0), range(pairs)
    return _core._tensordot(a, b, pairs[0], pairs[1], chains("tensordot", order, a, b))
