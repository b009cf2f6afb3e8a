"""Sorting, searching and running totals: NumPy's signatures over the core's scans and sorts."""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.lib.array_utils import normalize_axis_index

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, beside, full
from isokern._manipulation import take
from isokern._typing import ArrayLike, DTypeLike

__all__ = [
    "argsort", "argwhere", "cumulative_prod", "cumulative_sum", "flatnonzero", "searchsorted", "sort",
    "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip


def _check_kind(kind: str | None) -> None:
    if kind not in (None, "stable", "quicksort", "mergesort", "heapsort"):
        raise ValueError(f"kind must be 'stable', 'quicksort', 'mergesort', 'heapsort' or None, not {kind!r}")


def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """A sorted copy. It is stable whatever `kind` and `stable` say, and NaNs go last in either direction."""
    _check_kind(kind)
    return _core._sort(asarray(a), axis, descending)


def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """The indices that `sort` would take the items from."""
    _check_kind(kind)
    a = asarray(a)
    return _core._argsort(a if a.ndim else a.ravel(), axis, descending)


def sort_in_place(
    self: Array,
    axis: int = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> None:
    """Sorts the items along an axis, stably."""
    self[...] = sort(self, normalize_axis_index(axis, self.ndim), kind, descending=descending)


def _cumulative(
    scan: Callable[..., Array],
    initial: int | None,
    x: ArrayLike,
    axis: int | None,
    dtype: DTypeLike,
    out: Array | None,
) -> Array:
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of shape {x.shape} needs an axis")
    if initial is None:
        return scan(x, axis, dtype, out)
    totals = scan(x, axis, dtype if dtype is not None or out is None else out.dtype)
    axis = normalize_axis_index(axis or 0, totals.ndim)
    first = full((*totals.shape[:axis], 1, *totals.shape[axis + 1 :]), initial, totals.dtype, x.device)
    return _core._deliver(_core.concatenate([first, totals], axis), out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """`cumsum`, perhaps after a leading 0."""
    return _cumulative(_core.cumsum, 0 if include_initial else None, x, axis, dtype, out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """`cumprod`, perhaps after a leading 1."""
    return _cumulative(_core.cumprod, 1 if include_initial else None, x, axis, dtype, out)


def flatnonzero(a: ArrayLike) -> Array:
    """The positions in C order of the items that are not zero."""
    return _core._flatnonzero(a)


def argwhere(a: ArrayLike) -> Array:
    """A row of indices for each item that is not zero."""
    return _core._argwhere(a)


def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None) -> Array:
    """Where each of `v` would go in the sorted `a`: before its equals, or with "right" after them."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    a = beside(a, v) if isinstance(v, Array) else asarray(a)
    return _core._searchsorted(a if sorter is None else take(a, sorter), v, side == "right")


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct values, or slices along an axis, sorted.

    If asked for, there follow: where each first occurs; which of them each item is; how often each occurs.
    """
    found = _core._unique(ar, return_index, return_inverse, return_counts, axis, equal_nan)
    results = [array for array in found if array is not None]
    return tuple(results) if len(results) > 1 else results[0]


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """All that `unique` can tell, with every NaN distinct."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct values and how often each occurs, with every NaN distinct."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct values and which of them each item is, with every NaN distinct."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct values, sorted, with every NaN distinct."""
    values: Array = unique(x, equal_nan=False)
    return values
