"""Functions of each item."""

from collections.abc import Callable
from typing import Any

import isokern as ik
from isokern.compat import _functions
from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._array import GPUArray


def _unary(name: str) -> Callable[..., Any]:
    function = _functions.math_function(name)

    def apply(array: GPUArray, stream_or_out: Any = None, *, out: Any = None, stream: Any = None) -> Any:
        if isinstance(stream_or_out, GPUArray):
            out = stream_or_out
        if out is None and array._a.is_contiguous:
            return array._result(function(array._a))
        return _functions.mapped(function, function, array, out=out)

    apply.__name__ = apply.__qualname__ = name
    return apply


for _name in "acos asin atan ceil cos cosh exp fabs floor log log10 sin sinh sqrt tan tanh".split():
    globals()[_name] = _unary(_name)


def fmod(arg: GPUArray, mod: GPUArray, stream: Any = None) -> Any:
    return _functions.mapped(ik.fmod, ik.fmod, arg, mod)


def ldexp(significand: GPUArray, exponent: GPUArray, stream: Any = None) -> Any:
    return _functions.mapped(_functions.ldexp, _functions.ldexp, significand, exponent)


def frexp(arg: GPUArray, stream: Any = None) -> tuple[Any, Any]:
    """The significands, and the exponents in the same dtype."""
    significands, exponents = _functions.both_parts(ik.frexp, arg)
    return significands, exponents.astype(significands.dtype)


def modf(arg: GPUArray, stream: Any = None) -> tuple[Any, Any]:
    """The fractional and the whole parts."""
    return _functions.both_parts(ik.modf, arg)


__getattr__ = missing_names(__name__)
