"""Norms and products, under NumPy's names. All are sums by the tree; there are no factorizations."""

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray
from isokern._manipulation import matrix_transpose
from isokern._products import matmul, outer, tensordot, vecdot
from isokern._typing import ArrayLike, Axes

__all__ = ["matmul", "matrix_transpose", "norm", "outer", "tensordot", "vecdot", "vector_norm"]


def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """The vector norm of the items along the axes."""
    return _core.norm(x, ord, axis, keepdims)


def norm(x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """A vector norm of any order, or a matrix's Frobenius norm."""
    x = asarray(x)
    axes = x.ndim if axis is None else len(axis) if isinstance(axis, tuple | list) else 1
    if ord is None or (ord == "fro" and axes == 2):
        return _core.norm(x, 2, axis, keepdims)
    if axes != 1 or isinstance(ord, str):
        raise ValueError(f"norm: there is no order {ord!r} over {axes} axes; see vector_norm")
    return _core.norm(x, ord, axis, keepdims)
