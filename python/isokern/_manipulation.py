"""Rearranging arrays: NumPy's signatures over the core's views and gathers."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from isokern import _core
from isokern._core import Array
from isokern._creation import arange, asarray, beside, either, index_array
from isokern._keywords import delivered
from isokern._typing import ArrayLike, DeviceLike, DTypeLike, ShapeLike

__all__ = [
    "as_strided", "astype", "broadcast_arrays", "broadcast_shapes", "copy", "copyto", "diagonal",
    "matrix_transpose", "moveaxis", "ndim", "permute_dims", "put", "ravel", "repeat", "reshape", "roll",
    "shape", "size", "take", "take_along_axis", "tile", "transpose", "unstack",
]  # fmt: skip

broadcast_shapes = np.broadcast_shapes


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The extents."""
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: ArrayLike, axis: int | Sequence[int] | None = None) -> int:
    """The number of items, in all or along some axes."""
    extents = shape(a)
    return math.prod(
        extents if axis is None else (extents[d] for d in normalize_axis_tuple(axis, len(extents)))
    )


def astype(x: Array, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None) -> Array:
    """The items as another dtype, perhaps on another device."""
    return asarray(x, dtype, device, copy=copy or None)


def copy(a: ArrayLike) -> Array:
    """New items, in C order."""
    return asarray(a, copy=True)


def copyto(dst: Any, src: ArrayLike, casting: Any = "same_kind", where: Any = True) -> None:
    """`dst[...] = src`, where the mask holds. Either may be a NumPy array."""
    if isinstance(dst, Array):
        if dst.dtype.names is None:  # NumPy judges the conversion, on no items.
            dtype = src.dtype if isinstance(src, Array) else np.asarray(src).dtype
            sample: Any = src if isinstance(src, int | float | complex) else np.empty(0, dtype)
            np.copyto(np.empty(0, dst.dtype), sample, casting)
        if where is not True:  # With another dtype, promotion would round the items that stay.
            src = _core.where(beside(where, dst), asarray(src, dst.dtype, dst.device), dst)
        dst[...] = src
    else:
        np.copyto(dst, np.asarray(src), casting, np.asarray(where))


def _is_fortran(order: str | None) -> bool:
    if order not in (None, "C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return order == "F"


def reshape(a: ArrayLike, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> Array:
    """A view where strides allow, else a copy. One extent may be -1."""
    a = asarray(a, copy=copy or None)
    result = a.T.reshape(np.atleast_1d(np.asarray(shape))[::-1]).T if _is_fortran(order) else a.reshape(shape)
    if copy is False and a.size and not _core.may_share_memory(a, result):
        raise ValueError(f"strides {a.strides} cannot show shape {result.shape} without a copy")
    return result


def ravel(a: ArrayLike, order: str = "C") -> Array:
    """`reshape(a, -1, order)`"""
    return (asarray(a).T if _is_fortran(order) else asarray(a)).ravel()


def flatten(self: Array, order: str = "C") -> Array:
    """New items, along one axis."""
    return (self.T if _is_fortran(order) else self).copy().ravel()


def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes in this order, by default reversed."""
    return asarray(a).transpose(axes)


permute_dims = transpose


def matrix_transpose(a: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    return asarray(a).mT


def moveaxis(a: ArrayLike, source: int | Sequence[int], destination: int | Sequence[int]) -> Array:
    """A view with some axes moved, and the others in their order."""
    a = asarray(a)
    moved, places = normalize_axis_tuple(source, a.ndim), normalize_axis_tuple(destination, a.ndim)
    if len(moved) != len(places):
        raise ValueError(f"moveaxis: the source {moved} and the destination {places} differ in length")
    chosen = dict(zip(places, moved, strict=True))
    others = (axis for axis in range(a.ndim) if axis not in moved)
    return a.transpose([chosen[place] if place in chosen else next(others) for place in range(a.ndim)])


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    """Views of one shape."""
    return _core._broadcast_arrays(arrays)


def as_strided(a: Array, shape: ShapeLike, strides: Sequence[int], offset: int = 0) -> Array:
    """Any view within the memory under `a`. Strides and the offset from its first item are bytes."""
    if any(count % a.itemsize for count in (*strides, offset)):
        raise ValueError(
            f"as_strided: strides {strides} and offset {offset} must be multiples of {a.itemsize}"
        )
    return _core._as_strided(a, shape, [step // a.itemsize for step in strides], offset // a.itemsize)


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of a diagonal, as the last axis."""
    return _core._diagonal(a, offset, axis1, axis2)


def unstack(a: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The views along one axis."""
    return _core._unstack(a, axis)


def roll(a: ArrayLike, shift: int | Sequence[int], axis: int | Sequence[int] | None = None) -> Array:
    """Items moved along the axes, with those that leave at one end coming in at the other."""
    a = asarray(a)
    if axis is None:
        return roll(a.ravel(), shift, 0).reshape(a.shape)
    if type(shift) is int and type(axis) is int and abs(shift) < 1 << 62:
        return _core._roll(a, shift, axis)
    result = a
    pairs: Iterable[Any]
    if type(shift) is tuple and type(axis) is tuple and len(shift) == len(axis):
        pairs = zip(shift, axis, strict=True)
    else:
        pairs = np.broadcast(shift, axis)
    for count, along in pairs:
        along = normalize_axis_index(along, a.ndim)
        result = _core._roll(result, operator.index(count) % max(1, a.shape[along]), along)
    return a.copy() if result is a else result


def tile(a: ArrayLike, reps: int | Sequence[int]) -> Array:
    """The whole array, repeated along each axis."""
    return _core._tile(a, np.asarray(reps).tolist())


def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> Array:
    """Each item, repeated along an axis. The counts decide the shape, so it waits for an array of them."""
    counts = repeats if isinstance(repeats, Array) or np.size(repeats) != 1 else np.asarray(repeats).item()
    return _core._repeat(a, counts, axis)


def _bounded(indices: Array, extent: int, mode: str) -> Array:
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode == "raise":
        return indices
    indices = indices.astype(np.int64) if indices.dtype.kind in "iu" else indices
    return indices % extent if mode == "wrap" else _core._clip(indices, 0, extent - 1)


def take(
    a: ArrayLike, indices: ArrayLike, axis: int | None = None, out: Array | None = None, mode: str = "raise"
) -> Array:
    """The items at `indices` along an axis, or with none in C order."""
    a = beside(a, indices) if isinstance(indices, Array) else asarray(a)
    return delivered(_core._take(a, index_array(indices, a.device), axis, mode), out, "unsafe")


def take_along_axis(a: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Array:
    """From each line along the axis, the items at that line's indices."""
    a = asarray(a).ravel() if axis is None else asarray(a)
    return _core._take_along_axis(a, index_array(indices, a.device), axis or 0)


def put(
    a: Array,
    indices: ArrayLike | None = None,
    values: ArrayLike | None = None,
    mode: str = "raise",
    *,
    ind: ArrayLike | None = None,
    v: ArrayLike | None = None,
) -> None:
    """`a.flat[indices] = values`. Too few values repeat. Where an index repeats, the last value stays.

    `ind` and `v` are NumPy's names.
    """
    indices, values = either(indices=indices, ind=ind), either(values=values, v=v)
    if indices is None or values is None:
        raise TypeError("put: indices and values are required")
    where = _bounded(index_array(indices, a.device), a.size, mode).ravel()
    if not isinstance(values, int | float | complex | np.generic):
        is_list = isinstance(values, list | tuple)  # Its integers are checked against the dtype's range.
        values = (asarray(values, a.dtype, a.device) if is_list else beside(values, a)).ravel()
        if values.size == 0:
            return
        if values.size != where.size:
            values = take(values, arange(where.size, device=a.device), mode="wrap")
    _core._put(a, where, values)
