"""Running NumPy's own functions for isokern arrays: on host copies, or on stand-ins that have no items."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array

# These read only the shape and the dtype of their first argument, or `result_type` and `common_type` of all.
_ABOUT_THE_FIRST = {
    np.shape, np.ndim, np.size, np.can_cast, np.iscomplexobj, np.isrealobj, np.min_scalar_type,
    np.empty_like, np.zeros_like, np.ones_like, np.full_like,
    np.diag_indices_from, np.tril_indices_from, np.triu_indices_from,
}  # fmt: skip
_ABOUT_ALL = {np.result_type, np.common_type}
_ABOUT_MEMORY = {np.may_share_memory, np.shares_memory}
QUESTIONS: set[Any] = _ABOUT_THE_FIRST | _ABOUT_ALL | _ABOUT_MEMORY


def _on_host(value: Any) -> Any:
    if isinstance(value, Array):
        host = value.get()
        host.flags.writeable = False  # A write to the copy would be lost.
        return host
    return type(value)(map(_on_host, value)) if type(value) in (list, tuple) else value


def run_on_host(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """The arrays in `out` get the results; nothing else can be written."""
    given = {name: _on_host(value) for name, value in kwargs.items() if name != "out"}
    if "out" not in kwargs:
        return function(*_on_host(args), **given)
    several = isinstance(kwargs["out"], tuple)
    outs = kwargs["out"] if several else (kwargs["out"],)
    copies = tuple(out.get() if isinstance(out, Array) else out for out in outs)
    results = function(*_on_host(args), **given, out=copies if several else copies[0])
    for out, copy in zip(outs, copies, strict=True):
        if isinstance(out, Array):
            out[...] = copy
    if len(outs) == 1:
        return results if outs[0] is None else outs[0]
    return tuple(result if out is None else out for result, out in zip(results, outs, strict=True))


def _stand_in(value: Any) -> Any:
    return np.broadcast_to(np.zeros((), value.dtype), value.shape) if isinstance(value, Array) else value


def _at_its_offset(a: Array) -> Any:
    """Only its addresses may be looked at."""
    start = a.itemsize + _core._underlying_memory(a)[1]
    layout = {"shape": a.shape, "strides": a.strides, "typestr": f"|V{a.itemsize}", "data": (start, True)}
    return np.asarray(SimpleNamespace(__array_interface__=layout | {"version": 3}))


def _share_memory(function: Any, a: Any, b: Any, *rest: Any, **named: Any) -> bool:
    if not (isinstance(a, Array) and isinstance(b, Array) and _core.may_share_memory(a, b)):
        return False
    first, second = (_core._underlying_memory(x)[0] for x in (a, b))
    if function is np.may_share_memory or first.shape != second.shape:
        return True
    return bool(function(_at_its_offset(a), _at_its_offset(b), *rest, **named))


def without_items(function: Any, args: Any, kwargs: dict[str, Any]) -> Callable[[], Any] | None:
    """For one of the QUESTIONS, what answers it with no download. None if this call needs items after all."""
    if function in _ABOUT_MEMORY:
        return lambda: _share_memory(function, *args, **kwargs)
    if function is np.min_scalar_type and args[0].ndim == 0:
        return None
    fill = args[1] if len(args) > 1 else kwargs.get("fill_value")
    if function is np.full_like and isinstance(fill, Array):
        return None
    return lambda: function(*map(_stand_in, args), **{key: _stand_in(x) for key, x in kwargs.items()})
