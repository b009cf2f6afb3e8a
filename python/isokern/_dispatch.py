"""Where NumPy's functions run when they are given isokern arrays.

A call stays on the device if it did in release 0.1.0, or in strict mode if isokern has a function of that
name that takes the arguments. Any other runs on host copies and warns, or in strict mode is refused.
"""

import contextlib
import functools
import inspect
import sys
from typing import Any

import numpy as np

from isokern import _dtypes, _released, _ufunc
from isokern._core import Array, is_strict
from isokern._host import QUESTIONS, run_on_host, without_items
from isokern._strict import note_fallback

_NAMESPACES = {
    "numpy": "isokern",
    "numpy.fft": "isokern.fft",
    "numpy.linalg": "isokern.linalg",
    "numpy.lib.stride_tricks": "isokern",
}
_UNLIKE = {np.partition}  # isokern's function of this name does something else.
# Files and text are the host's by nature, and nothing is computed from them.
_OUTPUTS = {np.save, np.savez, np.savez_compressed, np.savetxt, np.array2string, np.array_repr, np.array_str}
# These see an isokern array only as `like`.
_TAKE_LIKE = {
    np.arange, np.array, np.asarray, np.empty, np.zeros, np.ones, np.full, np.eye, np.identity, np.tri,
}  # fmt: skip
# These convert host data to a dtype that the call states.
_CONVERT = {np.array, np.asarray, np.ascontiguousarray, np.copyto, np.full_like, np.linspace}
_Call = tuple[Any, dict[str, Any]]


def _absent_dtype(values: Any, dtype: Any = None) -> str | None:
    """Says which dtype isokern lacks, if the call names or holds one."""
    if dtype is not None and not _dtypes.exists(dtype):
        return f"isokern has no dtype {np.dtype(dtype)}"
    for value in values:
        if isinstance(value, np.ndarray | np.generic) and not _dtypes.exists(value.dtype):
            return f"isokern has no dtype {value.dtype}"
        if type(value) in (list, tuple) and (lack := _absent_dtype(value)):
            return lack
    return None


@functools.cache
def _signature(function: Any) -> inspect.Signature | None:
    with contextlib.suppress(ValueError, TypeError):
        if inspect.isfunction(function) or inspect.ismethod(function) or _is_numpys(function):
            return inspect.signature(function)
    return None


def _is_numpys(function: Any) -> bool:
    return function.__module__.startswith("numpy") and function not in _TAKE_LIKE


def _respelled(function: Any, own: Any, args: Any, kwargs: dict[str, Any]) -> _Call:
    """Required arguments by position, since their names may differ, and the others by NumPy's names."""
    given, named = list(args), dict(kwargs)
    if _is_numpys(function) and (theirs := _signature(function)):
        given, named = [], {}
        for name, value in theirs.bind(*args, **kwargs).arguments.items():
            parameter = theirs.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                given += value
            elif parameter.kind is parameter.VAR_KEYWORD:
                named |= value
            elif parameter.default is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
                given.append(value)
            elif value is not parameter.default:
                named[name] = value
    return given, _without_layout(own, named)


def _without_layout(own: Any, named: dict[str, Any]) -> dict[str, Any]:
    """New arrays are in C order, and of one class."""
    takes_order = (ours := _signature(own)) and "order" in ours.parameters
    idle = ["subok"] + ["order"] * (not takes_order and named.get("order") in (None, "C", "K", "A"))
    return {name: value for name, value in named.items() if name not in idle}


def _lack(own: Any, given: Any, named: dict[str, Any]) -> str | None:
    """Why `own` cannot take the call, if it cannot."""
    if own is None:
        return "isokern has no such function"
    out = named.get("out")
    if any(isinstance(x, np.ndarray) for x in (out if isinstance(out, tuple) else [out])):
        return "`out` is a NumPy array"
    if signature := _signature(own):
        try:
            signature.bind(*given, **named)
        except TypeError as problem:
            return f"isokern's takes other arguments ({problem})"
    return _absent_dtype([*given, *named.values()], named.get("dtype"))


def array_function(self: Array, function: Any, types: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if not all(issubclass(kind, Array | np.ndarray) for kind in types):
        return NotImplemented
    namespace, name = _NAMESPACES.get(function.__module__, ""), function.__name__
    own: Any = None if function in _UNLIKE else getattr(sys.modules.get(namespace), name, None)
    place = {"device": self.device} if function in _TAKE_LIKE and kwargs.get("device") is None else {}
    operands = () if function in _CONVERT else args
    if _released.took_function(function, args, kwargs) and not _absent_dtype(operands, kwargs.get("dtype")):
        return own(*args, **kwargs | place)
    if function in _OUTPUTS:
        return run_on_host(function, args, kwargs)
    makes_array = name.endswith("_like")
    if function in QUESTIONS and not (makes_array and is_strict()):
        if answer := without_items(function, args, kwargs):
            return answer()
    given, named = _respelled(function, own, args, kwargs) if own else (args, kwargs)
    lack = _lack(own, given, named)
    if is_strict() and not lack:
        return own(*given, **named | place)
    note_fallback(f"{function.__module__}.{name}", lack, own and f"ik{namespace[len('isokern') :]}.{name}")
    return run_on_host(function, args, kwargs)


def _is_foreign(value: Any) -> bool:
    return hasattr(value, "__array_ufunc__") and not isinstance(value, Array | np.ndarray)


def array_ufunc(self: Array, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    outs = kwargs.get("out", ())
    lack = None
    for value in (*inputs, *outs):
        if type(value) not in (Array, int, float):
            if _is_foreign(value):
                return NotImplemented
            lack = lack or _absent_dtype([value])
    if kwargs.get("dtype") is None:
        kwargs.pop("dtype", None)
    else:
        lack = lack or _absent_dtype([], kwargs["dtype"])
    if any(value is None for value in inputs):
        lack = "isokern has no dtype object"
    if any(isinstance(x, np.ndarray) for x in (inputs[:1] if method == "at" else outs)):
        lack = "it writes to a NumPy array"
    own = _ufunc.method_for(ufunc, method)
    named = kwargs | {"out": outs[0]} if len(outs) == 1 else kwargs
    if own and not lack and _released.took_ufunc(ufunc, method, kwargs):
        return own(*inputs, **named)
    call = f"numpy.{ufunc.__name__}" + ("" if method == "__call__" else f".{method}")
    if method == "at" and isinstance(inputs[0], Array):  # No host copy can do this.
        if own is None:
            raise TypeError(f"{call} cannot change an isokern array: use a kernel with atomics")
        return own(*inputs)
    named = _without_layout(own, named) if own else named
    lack = lack or _lack(own, inputs, named)
    if own and not lack and is_strict():
        return own(*inputs, **named)
    note_fallback(call, lack, own and _ufunc.spelling(ufunc, method))
    return run_on_host(getattr(ufunc, method), inputs, kwargs)
