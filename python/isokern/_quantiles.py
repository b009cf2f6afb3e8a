"""Medians, quantiles and `argpartition`: NumPy's signatures over the core's selection."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, beside
from isokern._keywords import delivered
from isokern._manipulation import moveaxis, take_along_axis
from isokern._typing import ArrayLike

__all__ = ["argpartition", "median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

_Axis = int | Sequence[int] | None


def median(
    a: ArrayLike,
    axis: _Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The middle item, or the mean of the two. NaN if there is one. The input never changes."""
    return delivered(_core._median(asarray(a), axis, keepdims), out)


def nanmedian(
    a: ArrayLike,
    axis: _Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The median of the items that are not NaN."""
    return delivered(_core._nanmedian(asarray(a), axis, keepdims), out)


def _weighted(
    a: Array, weights: Array, fractions: Any, axis: _Axis, keepdims: bool, skips_nan: bool
) -> Array:
    """The first item at which the running share of the weights reaches each fraction."""
    axes = normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)
    last, extents = range(a.ndim - len(axes), a.ndim), tuple(a.shape[d] for d in axes)
    items = moveaxis(a, axes, last)
    if weights.shape not in (a.shape, extents):
        raise ValueError(f"the weights have shape {weights.shape}, and the items {a.shape}")
    if (weights < 0).any():
        raise ValueError("the weights must not be negative")
    weights = moveaxis(weights, axes, last) if weights.shape == a.shape else weights
    rows = (*items.shape[: last.start], math.prod(extents))
    items, weights = _core.sort_by_key(
        items.reshape(rows), _core.broadcast_to(weights, items.shape).reshape(rows)
    )
    totals = _core.cumsum(
        _core.where(_core.isnan(items), 0, weights) if skips_nan else weights, -1, np.float64
    )
    shares = (totals / totals[..., -1:]).astype(np.result_type(fractions, np.float32))
    wanted = beside(fractions.reshape(fractions.shape + (1,) * len(rows)), a)
    ranks = _core.minimum(((shares < wanted) | (shares == 0)).sum(-1, keepdims=True), rows[-1] - 1)
    found = take_along_axis(items[(None,) * fractions.ndim], ranks)[..., 0]
    if not skips_nan:
        found = _core.where(_core.isnan(items[..., -1]), items[..., -1], found)
    kept = tuple(1 if d in axes else extent for d, extent in enumerate(a.shape))
    return found.reshape(fractions.shape + kept) if keepdims else found


def _quantile_function(name: str, whole: int, doc: str) -> Callable[..., Array]:
    def function(
        a: ArrayLike,
        q: Any,
        axis: _Axis = None,
        out: Array | None = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
        *,
        weights: ArrayLike | None = None,
    ) -> Array:
        a, given = asarray(a), np.asarray(q)
        if given.dtype.kind not in "biuf":
            raise TypeError(f"{name}: q must be real numbers, not {given.dtype}")
        if not ((given >= 0) & (given <= whole)).all():
            raise ValueError(f"{name}: q must lie in [0, {whole}], not {q}")
        if weights is not None:
            if method != "inverted_cdf":
                raise ValueError(f"{name}: only the method 'inverted_cdf' takes weights, not {method!r}")
            found = _weighted(a, beside(weights, a), given / whole, axis, keepdims, name.startswith("nan"))
            return delivered(found, out)
        if whole == 1 and given.dtype.kind != "f" and method == "linear":
            method = "lower"  # NumPy keeps the dtype then.
        is_weak, fractions = type(q) in (int, float), (given.astype(float) / whole).ravel().tolist()
        result = _core._quantile(a, fractions, is_weak, axis, keepdims, method, name.startswith("nan"))
        if not is_weak:
            result = result.reshape(given.shape + result.shape[1:])
            if result.dtype != a.dtype and given.dtype.kind == "f":
                result = result.astype(np.result_type(a.dtype, given.dtype, np.float16), copy=False)
        return delivered(result, out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


quantile = _quantile_function("quantile", 1, "The values below which the fractions `q` of the items lie.")
percentile = _quantile_function("percentile", 100, "`quantile`, with `q` in percent.")
nanquantile = _quantile_function("nanquantile", 1, "`quantile` of the items that are not NaN.")
nanpercentile = _quantile_function("nanpercentile", 100, "`percentile` of the items that are not NaN.")


def argpartition(
    a: ArrayLike, kth: int | Sequence[int], axis: int | None = -1, kind: str = "introselect"
) -> Array:
    """Indices that put the items of the ranks `kth` in their sorted places, and the others around them."""
    if kind != "introselect":
        raise ValueError(f"argpartition: kind must be 'introselect', not {kind!r}")
    return _core._argpartition(asarray(a), kth, axis)
