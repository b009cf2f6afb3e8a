"""NumPy's functions on isokern arrays.

One that isokern has, with the arguments given, stays on the device. Any other runs on read-only host copies.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from isokern._arguments import is_mismatch
from isokern._core import Array
from isokern._dtypes import AbsentDTypeError
from isokern._keywords import HostOnlyError, elementwise

_NAMESPACES = {"numpy": "isokern", "numpy.fft": "isokern.fft", "numpy.linalg": "isokern.linalg"}
_UNLIKE = (np.partition, np.save)  # isokern's functions of these names do something else.
_TAKE_LIKE = (np.arange, np.array, np.asarray, np.empty, np.zeros)
_METHODS = {
    "reduce": {
        "add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max", "logical_and": "all",
        "logical_or": "any",
    },
    "accumulate": {"add": "cumsum", "multiply": "cumprod"},
}  # fmt: skip


def _on_host(value: Any) -> Any:
    if isinstance(value, Array):
        host = value.get()
        host.flags.writeable = False  # A write to the copy would be lost.
        return host
    return type(value)(map(_on_host, value)) if type(value) in (list, tuple) else value


def _run_on_host(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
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


def _is_about_signature(error: TypeError) -> bool:
    signs = ("unexpected keyword argument", "positional argument", "multiple values")
    return is_mismatch(error) or any(sign in str(error) for sign in signs)


def array_function(self: Array, function: Any, types: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if not all(issubclass(kind, Array | np.ndarray) for kind in types):
        return NotImplemented
    namespace = sys.modules.get(_NAMESPACES.get(function.__module__, ""))
    own = getattr(namespace, function.__name__, None)
    if own is None or function in _UNLIKE or isinstance(kwargs.get("out"), np.ndarray):
        return _run_on_host(function, args, kwargs)
    try:
        if function in _TAKE_LIKE and kwargs.get("device") is None:
            return own(*args, **kwargs | {"device": self.device})
        return own(*args, **kwargs)
    except (HostOnlyError, AbsentDTypeError):
        pass
    except TypeError as error:
        if not _is_about_signature(error):
            raise
    return _run_on_host(function, args, kwargs)


def _is_foreign(value: Any) -> bool:
    return hasattr(value, "__array_ufunc__") and not isinstance(value, Array | np.ndarray)


def _keywords(ufunc: np.ufunc, method: str) -> tuple[str, ...]:
    """Those that work on the device."""
    if method == "__call__":
        return ("out", "dtype", "casting", *(["axis", "keepdims"] if ufunc is np.vecdot else ["where"]))
    chosen = ["where", *([] if ufunc in (np.logical_and, np.logical_or) else ["initial"])]
    return ("out", "axis", "keepdims", *chosen, *(["dtype"] if ufunc in (np.add, np.multiply) else []))


def array_ufunc(self: Array, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    outs = kwargs.get("out", ())
    if any(map(_is_foreign, (*inputs, *outs))):
        return NotImplemented
    name = ufunc.__name__ if method == "__call__" else _METHODS.get(method, {}).get(ufunc.__name__, "")
    own = getattr(sys.modules["isokern"], name, None) if getattr(np, ufunc.__name__, None) is ufunc else None
    if method == "at" and isinstance(inputs[0], Array):
        raise TypeError(
            f"numpy.{ufunc.__name__}.at cannot change an isokern array: use a kernel with atomics"
        )
    if kwargs.get("dtype") is None:
        kwargs.pop("dtype", None)
    is_known = all(key in _keywords(ufunc, method) for key in kwargs) and all(x is not None for x in inputs)
    if own is not None and is_known and not any(isinstance(out, np.ndarray) for out in outs):
        try:
            if method == "__call__" and ufunc.signature is None:
                return elementwise(ufunc, own, inputs, **kwargs) if kwargs else own(*inputs)
            named = kwargs | {"out": outs[0] if outs else None}
            return own(*inputs, **(named if method == "__call__" else {"axis": 0} | named))
        except AbsentDTypeError:
            pass
    return _run_on_host(getattr(ufunc, method), inputs, kwargs)
