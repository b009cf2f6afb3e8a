"""`einsum`, and the small products and diagonals."""

import operator
import string
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, together
from isokern._keywords import cast, delivered
from isokern._manipulation import moveaxis
from isokern._products import chains
from isokern._typing import ArrayLike, Casting, DTypeLike, ProductOrder

__all__ = ["cross", "diag", "diagflat", "einsum", "inner", "kron", "trace"]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _spelled(sublist: Any) -> str:
    if not all(label is ... or 0 <= operator.index(label) < len(_LETTERS) for label in sublist):
        raise ValueError(f"einsum: subscripts must be from 0 to {len(_LETTERS) - 1}, and are {sublist}")
    return "".join("..." if label is ... else _LETTERS[label] for label in sublist)


def einsum(
    *operands: Any,
    out: Array | None = None,
    dtype: DTypeLike = None,
    casting: Casting = "safe",
    optimize: Any = False,
    order: ProductOrder = "tree",
) -> Array:
    """Einstein's summation. It chooses the pairs itself, whatever `optimize` is. `order` is `matmul`'s."""
    if operands and isinstance(operands[0], str):
        subscripts, arrays = operands[0], together(*operands[1:])
    else:
        subscripts = ",".join(map(_spelled, operands[1::2]))
        subscripts += "->" + _spelled(operands[-1]) if len(operands) % 2 else ""
        arrays = together(*operands[:-1:2])
    if dtype is None and isinstance(out, Array):
        dtype = np.result_type(out, *arrays)
    if dtype is not None:
        arrays = [cast(a, dtype, casting, f"operand {k}") for k, a in enumerate(arrays)]
    return delivered(_core._einsum(subscripts, arrays, chains("einsum", order, *arrays)), out, casting)


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """Products summed over the last axis of each, by the tree."""
    return _core._inner(a, b)


def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross products of vectors with three items. It is lazy."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = together(a, b)
    return moveaxis(_core._cross(moveaxis(a, axisa, -1), moveaxis(b, axisb, -1), -1), -1, axisc)


def kron(a: ArrayLike, b: ArrayLike) -> Array:
    """The Kronecker product: a copy of `b` for each item of `a`, times that item."""
    return _core._kron(a, b)


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike = None,
    out: Array | None = None,
) -> Array:
    """The sum of a diagonal."""
    return delivered(_core._trace(a, offset, axis1, axis2, dtype), out, "unsafe")


def diag(v: ArrayLike, k: int = 0) -> Array:
    """A view of a matrix's k-th diagonal, or the lazy matrix with a vector there."""
    return _core._diag(v, k)


def diagflat(v: ArrayLike, k: int = 0) -> Array:
    """The matrix with all the items on its k-th diagonal."""
    return _core._diag(asarray(v).ravel(), k)
