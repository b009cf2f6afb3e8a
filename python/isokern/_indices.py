"""Making indices, and choosing, adding and dropping items by them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from isokern import _core
from isokern._core import Array
from isokern._creation import arange, asarray, index_array, together
from isokern._manipulation import _is_fortran, moveaxis, take
from isokern._typing import ArrayLike, DeviceLike, DTypeLike, ShapeLike

__all__ = [
    "compress", "delete", "extract", "indices", "insert", "put_along_axis", "ravel_multi_index",
    "unravel_index",
]  # fmt: skip


def put_along_axis(arr: Array, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """Writes where `take_along_axis` reads. Where an index repeats, the last value stays."""
    if not isinstance(arr, Array):
        raise TypeError(f"put_along_axis writes to an isokern array, not to {type(arr).__name__}")
    if axis is not None:
        _core._put_along_axis(arr, indices, values, axis)
    elif np.ndim(indices) == 1:
        _core._put(arr, index_array(indices, arr.device), values)
    else:
        raise ValueError(
            f"put_along_axis: with no axis the indices must be a vector, not {np.shape(indices)}"
        )


def _extents(shape: Any, order: str) -> list[int]:
    return list(np.atleast_1d(np.asarray(shape)))[:: -1 if _is_fortran(order) else 1]


def unravel_index(indices: ArrayLike, shape: ShapeLike, order: str = "C") -> tuple[Array, ...]:
    """For flat positions, the index along each axis. It waits, to check their range."""
    return _core._unravel_index(indices, _extents(shape, order))[:: -1 if _is_fortran(order) else 1]


def ravel_multi_index(
    multi_index: Sequence[ArrayLike] | Array,
    dims: ShapeLike,
    mode: str | Sequence[str] = "raise",
    order: str = "C",
) -> Array:
    """The flat positions, for an index along each axis. With "raise" it waits, to check their range."""
    step = -1 if _is_fortran(order) else 1
    modes = mode if isinstance(mode, str) else ",".join(mode[::step])
    return _core._ravel_multi_index(list(multi_index)[::step], _extents(dims, order), modes)


def indices(
    dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False, *, device: DeviceLike = None
) -> Any:
    """Each item's index along each axis: stacked, or with `sparse` as a tuple that broadcasts. It is lazy."""
    grids = _core._meshgrid([arange(n, dtype=dtype, device=device) for n in dimensions], "ij", sparse)
    return grids if sparse else _core.stack(grids) if grids else _core.empty(0, dtype, device)


def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: Array | None = None) -> Array:
    """The slices along an axis for which the vector `condition` holds."""
    condition, a = together(condition, a)
    if condition.ndim != 1:
        raise ValueError(f"compress: the condition must be a vector, not shape {condition.shape}")
    return take(a, _core._flatnonzero(condition), axis, out)


def extract(condition: ArrayLike, arr: ArrayLike) -> Array:
    """The items for which the condition holds, with both in C order."""
    condition, arr = together(condition, arr)
    return compress(condition.ravel(), arr)


def _along(arr: ArrayLike, axis: int | None) -> tuple[Array, int]:
    a = asarray(arr).ravel() if axis is None else asarray(arr)
    return a, normalize_axis_index(axis or 0, a.ndim)


def _cut(a: Array, axis: int, start: int | None, stop: int | None) -> Array:
    return a[(*[slice(None)] * axis, slice(start, stop))]


def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> Array:
    """The array without the slices that an integer, a slice, indices or a mask name."""
    a, axis = _along(arr, axis)
    if isinstance(obj, int | np.integer) and -a.shape[axis] <= obj < a.shape[axis]:
        at = int(obj) % a.shape[axis]
        return _core.concatenate([_cut(a, axis, None, at), _cut(a, axis, at + 1, None)], axis)
    kept = _core.ones(a.shape[axis], bool, a.device)
    kept[obj if isinstance(obj, slice) else index_array(obj, a.device)] = False
    return compress(kept, a, axis)


def insert(arr: ArrayLike, obj: Any, values: ArrayLike, axis: int | None = None) -> Array:
    """The array with values before the indices `obj`, which are read on the host."""
    a, axis = _along(arr, axis)
    n = a.shape[axis]
    places = np.arange(*obj.indices(n)) if isinstance(obj, slice) else np.asarray(obj)
    places = (
        np.flatnonzero(places)
        if places.dtype == bool
        else places.astype(int, casting="same_kind" if places.size else "unsafe")
    )
    if places.ndim > 1 or ((places < -n) | (places > n)).any():
        raise IndexError(f"insert: the indices must be a number or a vector from {-n} to {n}")
    new = asarray(values, a.dtype, a.device)
    new = new.reshape((1,) * (a.ndim - new.ndim) + new.shape)
    new = moveaxis(new, 0, axis) if places.ndim == 0 else new
    count = new.shape[axis] if places.size == 1 else places.size
    new = _core.broadcast_to(new, (*a.shape[:axis], count, *a.shape[axis + 1 :]))
    places = np.where(places < 0, places + n, places)
    if places.size == 1:
        return _core.concatenate(
            [_cut(a, axis, None, places.item()), new, _cut(a, axis, places.item(), None)], axis
        )
    keys = _core.concatenate([asarray(places, device=a.device), arange(n, device=a.device)])
    return take(_core.concatenate([new, a], axis), _core._argsort(keys, -1, False), axis, mode="clip")
