"""Statistics that leave NaNs out, and those with weights. All are summed by the tree."""

from typing import Any

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, together
from isokern._keywords import delivered
from isokern._typing import ArrayLike, Axes, DTypeLike

__all__ = [
    "average", "corrcoef", "cov", "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean",
    "nanmin", "nanprod", "nanstd", "nansum", "nanvar", "ptp",
]  # fmt: skip


def reduced(
    name: str,
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike,
    out: Array | None,
    keepdims: bool,
    initial: Any,
    where: Any,
) -> Array:
    """By the ufunc of this name, or as "mean", "nanmean", "nansum" or "nanprod"."""
    mask = None if where is True else where
    return delivered(_core._reduce(a, name, axis, dtype, keepdims, initial, mask), out, "unsafe")


def variance(
    skips_nans: bool,
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike,
    ddof: float,
    keepdims: bool,
    where: Any,
    mean: Any,
    correction: float,
) -> Array:
    """In two passes, the first of which finds the mean unless it is given."""
    if ddof and correction:
        raise ValueError("give ddof or correction, not both")
    mask = None if where is True else where
    return _core._variance(a, skips_nans, axis, dtype, keepdims, ddof + correction, mask, mean)


def nansum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """`sum`, with NaN as 0."""
    return reduced("nansum", a, axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """`prod`, with NaN as 1."""
    return reduced("nanprod", a, axis, dtype, out, keepdims, initial, where)


def nanmin(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """The least item that is not NaN, or NaN if there is none."""
    return reduced("fmin", a, axis, None, out, keepdims, initial, where)


def nanargmin(a: ArrayLike, axis: Axes = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first least item that is not NaN. It waits, to check that there is one."""
    return delivered(_core._nanargmin(a, axis, keepdims), out)


def nanmax(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """The greatest item that is not NaN, or NaN if there is none."""
    return reduced("fmax", a, axis, None, out, keepdims, initial, where)


def nanargmax(a: ArrayLike, axis: Axes = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first greatest item that is not NaN. It waits, to check that there is one."""
    return delivered(_core._nanargmax(a, axis, keepdims), out)


def nanmean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """The mean of the items that are not NaN."""
    return reduced("nanmean", a, axis, dtype, out, keepdims, None, where)


def nanvar(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: Any = None,
    correction: float = 0,
) -> Array:
    """The variance of the items that are not NaN, in two passes."""
    return delivered(variance(True, a, axis, dtype, ddof, keepdims, where, mean, correction), out)


def nanstd(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: Any = None,
    correction: float = 0,
) -> Array:
    """The standard deviation of the items that are not NaN, in two passes."""
    return delivered(_core.sqrt(variance(True, a, axis, dtype, ddof, keepdims, where, mean, correction)), out)


def nancumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None
) -> Array:
    """`cumsum`, with NaN as 0."""
    return delivered(_core._nancumsum(a, axis, dtype), out, "unsafe")


def nancumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None
) -> Array:
    """`cumprod`, with NaN as 1."""
    return delivered(_core._nancumprod(a, axis, dtype), out, "unsafe")


def ptp(a: ArrayLike, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The greatest item less the least."""
    return delivered(_core._ptp(a, axis, keepdims), out)


def average(
    a: ArrayLike,
    axis: Axes = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and with `returned` the sum of the weights too."""
    both = _core._average(a, weights, axis, keepdims)
    return both if returned else both[0]


def _variables(m: ArrayLike, y: ArrayLike | None, rowvar: bool) -> Array:
    given = [asarray(m)] if y is None else together(m, y)
    rows = [a if rowvar else a.T for a in given]
    if y is not None and not rowvar and given[1].shape[:1] == (1,):  # NumPy takes one row as it is.
        rows[1] = given[1]
    return rows[0] if y is None else _core._vstack(rows)


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike = None,
) -> Array:
    """The covariances of the rows of `m` and then `y`, or without `rowvar` of their columns."""
    return _core._cov(
        _variables(m, y, rowvar), int(not bias) if ddof is None else ddof, fweights, aweights, dtype
    )


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike = None
) -> Array:
    """Pearson's correlation coefficients, of the variables that `cov` takes."""
    return _core._corrcoef(_variables(x, y, rowvar), dtype)
