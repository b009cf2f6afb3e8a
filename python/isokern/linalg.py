"""Norms and products, under NumPy's names. All are sums by the tree; there are no factorizations."""

from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray
from isokern._manipulation import matrix_transpose, moveaxis
from isokern._products import matmul, outer, tensordot, vecdot
from isokern._typing import ArrayLike, Axes, DTypeLike

__all__ = [
    "cross", "diagonal", "matmul", "matrix_norm", "matrix_power", "matrix_transpose", "norm", "outer",
    "tensordot", "trace", "vecdot", "vector_norm",
]  # fmt: skip


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross products of vectors with three items along the axis."""
    return _core._cross(x1, x2, axis)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A view of a diagonal of the last two axes."""
    return _core._diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike = None) -> Array:
    """The sum of a diagonal of the last two axes."""
    return _core._trace(x, offset, -2, -1, dtype)


def matrix_power(a: ArrayLike, n: int) -> Array:
    """Square matrices to a power that is not negative, by repeated squaring."""
    return _core._matrix_power(a, n)


def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """The vector norm of the items along the axes."""
    return _core.norm(x, ord, axis, bool(keepdims))


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Array:
    """The norm over the last two axes, of order "fro", 1, -1 or an infinity."""
    if isinstance(ord, str) and ord != "fro":
        raise ValueError(f"there is no matrix norm of order {ord!r}: isokern has no singular values")
    return _core._matrix_norm(x, None if isinstance(ord, str) else ord, keepdims)


def norm(x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """`vector_norm` over one axis, and `matrix_norm` over two. With no order, the 2-norm over any."""
    x = asarray(x)
    given: Any = range(x.ndim) if axis is None else axis
    axes = () if ord is None else normalize_axis_tuple(given, x.ndim)
    if ord is None or (ord == "fro" and len(axes) == 2):
        return vector_norm(x, axis=axis, keepdims=keepdims)
    if len(axes) == 2:
        norms = matrix_norm(moveaxis(x, axes, (-2, -1)), ord=ord)
        return _core.expand_dims(norms, axes) if keepdims else norms
    if len(axes) != 1 or isinstance(ord, str):
        raise ValueError(f"norm: there is no order {ord!r} over {len(axes)} axes; see vector_norm")
    return vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
