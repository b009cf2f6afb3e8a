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
from isokern._creation import asarray, beside, full
from isokern._keywords import cast, elementwise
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


def _mask(where: Any, a: Array) -> Array:
    mask = beside(where, a)
    if mask.dtype != np.bool_:
        raise TypeError(f"where must hold bools, not {mask.dtype}")
    return _core.broadcast_to(mask, a.shape)


def _chosen(a: Array, where: Any, otherwise: Any) -> Array:
    return a if where is True else _core.where(_mask(where, a), a, np.asarray(otherwise, a.dtype))


def _total(
    reduce: _Call,
    combine: _Call,
    neutral: int,
    /,
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    result = reduce(_chosen(asarray(a), where, neutral), axis, dtype, None, keepdims)
    return _core._deliver(
        result if initial is None else combine(np.asarray(initial, result.dtype), result), out
    )


def _extreme(
    reduce: _Call,
    combine: _Call,
    /,
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    a = asarray(a)
    if initial is None:
        if where is not True:
            raise ValueError(f"{reduce.__name__}: where needs initial, the result for no items")
        result = reduce(a, axis, None, keepdims)
    elif a.size == 0:
        result = full(a.any(axis, None, keepdims).shape, initial, a.dtype, a.device)
    else:
        result = combine(
            np.asarray(initial, a.dtype), reduce(_chosen(a, where, initial), axis, None, keepdims)
        )
    return _core._deliver(result, out)


def _truth(
    reduce: _Call,
    neutral: bool,
    /,
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    return reduce(_chosen(asarray(a), where, neutral), axis, out, keepdims)


def _mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    a = asarray(a)
    if where is True:
        return a.mean(axis, dtype, out, keepdims)
    total = _chosen(a, where, 0).sum(
        axis, np.result_type(a.dtype, 1.0) if dtype is None else dtype, None, keepdims
    )
    return _core._deliver(_per_item(total, _mask(where, a).sum(axis, keepdims=keepdims)), out)


def _per_item(total: Array, count: Array) -> Array:
    return (total / count.astype(np.result_type(total.real.dtype, 1.0))).astype(total.dtype)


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
    """In two passes, the first of which finds the mean unless it is given."""
    if ddof and correction:
        raise ValueError("give ddof or correction, not both")
    a = asarray(a)
    apart = a - (_mean(a, axis, dtype, None, True, where=where) if mean is None else mean)
    apart = apart.astype(np.result_type(apart.dtype, 1.0))
    squares = apart.real * apart.real + apart.imag * apart.imag if apart.dtype.kind == "c" else apart * apart
    count = _mask(where, a).sum(axis, keepdims=keepdims)
    total = _chosen(squares, where, 0).sum(axis, dtype, None, keepdims)
    return _core._deliver(finish(_per_item(total, _core.maximum(count - (ddof + correction), 0))), out)


def _astype(self: Array, dtype: DTypeLike, *, casting: Any = "unsafe", copy: bool = True) -> Array:
    result = cast(self, dtype, casting, "the array")
    return result.astype(dtype, copy=copy and result.dtype == self.dtype)


def _reshape(self: Array, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
    return _manipulation.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)


_REDUCTIONS: dict[str, _Call] = {
    "sum": functools.partial(_total, _core.sum, _core.add, 0),
    "prod": functools.partial(_total, _core.prod, _core.multiply, 1),
    "min": functools.partial(_extreme, _core.min, _core.minimum),
    "max": functools.partial(_extreme, _core.max, _core.maximum),
    "any": functools.partial(_truth, _core.any, False),
    "all": functools.partial(_truth, _core.all, True),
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
