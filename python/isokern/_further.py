"""NumPy's rarer arguments of the compiled functions and methods.

The core hands a call over only after refusing its arguments, so the usual calls pay nothing for these.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from isokern import _core, _manipulation
from isokern._arguments import is_mismatch
from isokern._core import Array
from isokern._keywords import cast, elementwise
from isokern._statistics import reduced, variance
from isokern._typing import ArrayLike, Axes, DTypeLike

_Call = Callable[..., Any]


def _of_each_item(function: _Call, ufunc: np.ufunc) -> _Call:
    def unary(
        x: Any, out: Any = None, *, where: Any = True, dtype: Any = None, casting: Any = "same_kind"
    ) -> Any:
        return elementwise(ufunc, function, [x], out, where, dtype, casting)

    def binary(
        x: Any, y: Any, out: Any = None, *, where: Any = True, dtype: Any = None, casting: Any = "same_kind"
    ) -> Any:
        return elementwise(ufunc, function, [x, y], out, where, dtype, casting)

    return unary if ufunc.nin == 1 else binary


def _total(
    name: str,
    /,
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    return reduced(name, a, axis, dtype, out, keepdims, initial, where)


def _extreme(
    name: str,
    /,
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    return reduced(name, a, axis, None, out, keepdims, initial, where)


def _truth(
    name: str,
    /,
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    return reduced(name, a, axis, None, out, keepdims, None, where)


def _mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    return reduced("mean", a, axis, dtype, out, keepdims, None, where)


def _spread(
    finish: _Call,
    /,
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    correction: float = 0,
    *,
    where: Any = True,
    mean: Any = None,
) -> Array:
    return _core._deliver(
        finish(variance(False, a, axis, dtype, ddof, keepdims, where, mean, correction)), out
    )


def _astype(self: Array, dtype: DTypeLike, *, casting: Any = "unsafe", copy: bool = True) -> Array:
    result = cast(self, dtype, casting, "the array")
    return result.astype(dtype, copy=copy and result.dtype == self.dtype)


def _reshape(self: Array, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
    return _manipulation.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)


_REDUCTIONS: dict[str, _Call] = {
    "sum": functools.partial(_total, "add"),
    "prod": functools.partial(_total, "multiply"),
    "min": functools.partial(_extreme, "minimum"),
    "max": functools.partial(_extreme, "maximum"),
    "any": functools.partial(_truth, "logical_or"),
    "all": functools.partial(_truth, "logical_and"),
    "mean": _mean,
    "var": functools.partial(_spread, _core.positive),
    "std": functools.partial(_spread, _core.sqrt),
}
_METHODS: dict[str, tuple[_Call, set[str]]] = {
    "astype": (_astype, {"casting"}),
    "ravel": (_manipulation.ravel, {"order"}),
    "reshape": (_reshape, {"order", "copy"}),
}
# These are typed as `sin` is.
_NOT_NUMPYS = ("rsqrt", "exp10", "sinpi", "cospi", "erf", "erfc", "tgamma", "lgamma")


def _fuller(function: _Call) -> tuple[_Call, set[str]] | None:
    """What takes a compiled function's further arguments, and their names."""
    name = function.__name__
    is_function, is_method = (vars(owner).get(name) is function for owner in (_core, Array))
    if name in _REDUCTIONS and (is_function or is_method):
        return _REDUCTIONS[name], {"initial", "where", "mean"}
    ufunc = np.sin if name in _NOT_NUMPYS else getattr(np, name, None)
    if is_function and isinstance(ufunc, np.ufunc) and ufunc.nout == 1 and ufunc.signature is None:
        return _of_each_item(function, ufunc), {"where", "dtype", "casting"}
    return _METHODS.get(name) if is_method else None


def second_try(error: Exception, function: _Call, given: list[Any], named: dict[str, Any]) -> _Call | None:
    """What to call instead, if `function(*given, **named)` raised `error` for its further arguments."""
    if not is_mismatch(error) or not (found := _fuller(function)):
        return None
    fuller, further = found
    try:
        arguments = inspect.signature(fuller).bind(*given, **named).arguments
    except TypeError:
        return None
    return functools.partial(fuller, *given, **named) if further & arguments.keys() else None
