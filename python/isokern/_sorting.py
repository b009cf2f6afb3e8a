"""Sorting, searching and running totals: NumPy's signatures over the core's scans and sorts."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from isokern import _core
from isokern._core import Array, empty
from isokern._creation import asarray, beside, full
from isokern._manipulation import moveaxis, take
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
    return _core.nonzero(asarray(a).ravel())[0]


def argwhere(a: ArrayLike) -> Array:
    """A row of indices for each item that is not zero."""
    a = asarray(a)
    return _core.stack(_core.nonzero(a), 1) if a.ndim else empty((int(bool(a)), 0), np.int64, a.device)


@functools.cache
def _searcher(dtype: np.dtype[Any], right: bool) -> _core.ElementwiseKernel:
    name = {"f4": "float", "f8": "double"}.get(dtype.str[1:]) or (
        ("u" if dtype.kind == "u" else "") + {1: "char", 2: "short", 4: "int", 8: "long"}[dtype.itemsize]
    )
    passes = "!BEFORE(wanted[i], items[low + step])" if right else "BEFORE(items[low + step], wanted[i])"
    return _core.ElementwiseKernel(
        f"long *found, const {name} *wanted, const {name} *items, long count",
        f"""long low = 0;
        while (count > 0) {{
          const long step = count / 2;
          const bool passes = {passes};
          low += passes ? step + 1 : 0;
          count = passes ? count - step - 1 : step;
        }}
        found[i] = low""",
        "#define BEFORE(x, y) (x < y || (y != y && x == x))",
        name="searchsorted",
    )


def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None) -> Array:
    """Where each of `v` would go in the sorted `a`: before its equals, or with "right" after them."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    a = beside(a, v) if isinstance(v, Array) else asarray(a)
    if a.ndim != 1:
        raise ValueError(f"searchsorted: the sorted array must have one axis, and has shape {a.shape}")
    v = beside(v, a)
    dtype = np.result_type(a.dtype, v.dtype, np.uint8 if a.dtype == v.dtype == np.bool_ else np.bool_)
    if dtype.kind not in "iuf":
        raise TypeError(f"searchsorted: items must be bools, integers or reals, not {dtype}")
    items = a if sorter is None else take(a, sorter)
    found = empty(v.shape, np.int64, a.device)
    _searcher(dtype, side == "right")(found, asarray(v, dtype), asarray(items, dtype), items.size)
    return found


def _keys(column: Array) -> list[Array]:
    """The most telling first. Complex numbers go by their parts, after NumPy's ranking of those with NaNs."""
    if column.dtype.kind != "c":
        return [column]
    real, imag = column.real, column.imag
    return [_core.isnan(real).astype(np.uint8) * 2 + _core.isnan(imag), real, imag]


def _order_of_rows(rows: Array) -> Array:
    """The indices that sort the rows of a matrix, with the first column deciding first."""
    keys = [key for column in rows.T for key in _keys(column)]
    order = argsort(keys.pop())
    for key in reversed(keys):
        order = _core.sort_by_key(key[order], order)[1]
    return order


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
    ar = asarray(ar)
    if axis is not None:
        axis = normalize_axis_index(axis, ar.ndim)
    if axis is None or ar.ndim == 1:
        if ar.dtype.kind == "c":
            order = _order_of_rows(ar.reshape(ar.size, 1))
            items = take(ar, order)
        elif return_index or return_inverse:
            items, order = _core.sort_with_indices(ar, None)
        elif equal_nan and not return_counts:
            return _core.unique_consecutive(sort(ar, None))
        else:
            items = sort(ar, None)
        differs = items[1:] != items[:-1]
        if equal_nan and ar.dtype.kind in "fc":
            differs = differs & ~_core.isnan(items[:-1])
    else:
        items = moveaxis(ar, axis, 0)
        order = (
            _order_of_rows(items.reshape(len(items), -1))
            if ar.size
            else argsort(full(len(items), 0, device=ar.device))
        )
        items = items[order]
        differs = (items[1:] != items[:-1]).any(tuple(range(1, ar.ndim)))

    is_first = _core.concatenate([full(min(len(items), 1), True, device=ar.device), differs])
    firsts = flatnonzero(is_first)
    results = [moveaxis(items[firsts], 0, axis or 0)]
    if return_index:
        results.append(order[firsts])
    if return_inverse:
        inverse = empty(len(items), np.int64, ar.device)
        inverse[order] = _core.cumsum(is_first) - 1
        results.append(inverse.reshape(ar.shape) if axis is None else inverse)
    if return_counts:
        results.append(_core.concatenate([firsts, full(1, len(items), np.int64, ar.device)])[1:] - firsts)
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
