"""Functions of each item."""

from collections.abc import Callable
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat import _functions
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._array import Array, Queue


def _unary(name: str) -> Callable[..., Array]:
    function = _functions.math_function(name)

    def apply(array: Array, queue: Queue = None) -> Array:
        a = array._a
        result = array._result(function(a)) if a.is_contiguous else array._mapped(function)
        return result if queue is None else result._on(queue)

    apply.__name__ = apply.__qualname__ = name
    return apply


for (
    _name
) in """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp10
    exp2 expm1 fabs floor ilogb lgamma log log10 log1p log2 logb rint round sin sinh sinpi sqrt tan tanh tanpi
    tgamma trunc""".split():
    globals()[_name] = _unary(_name)


def _binary(function: Callable[..., Any], x: Any, y: Any, queue: Queue) -> Any:
    return _functions.mapped(function, function, x, y)._on(queue)


def atan2(y: Array, x: Array, queue: Queue = None) -> Any:
    return _binary(ik.atan2, y, x, queue)


def atan2pi(y: Array, x: Array, queue: Queue = None) -> Any:
    return _binary(_functions.math_function("atan2pi"), y, x, queue)


def fmod(arg: Array, mod: Array, queue: Queue = None) -> Any:
    return _binary(ik.fmod, arg, mod, queue)


def ldexp(significand: Array, exponent: Array, queue: Queue = None) -> Any:
    return _binary(_functions.ldexp, significand, exponent, queue)


def frexp(arg: Array, queue: Queue = None) -> tuple[Array, Array]:
    """The significands and the exponents."""
    significands, exponents = _functions.both_parts(ik.frexp, arg)
    return significands._on(queue), exponents._on(queue)


def modf(arg: Array, queue: Queue = None) -> tuple[Array, Array]:
    """The fractional and the whole parts."""
    fractions, wholes = _functions.both_parts(ik.modf, arg)
    return fractions._on(queue), wholes._on(queue)


def nan(array: Array, queue: Queue = None) -> Array:
    return array._result(
        ik.full_like(array._a, np.nan, np.float64 if array.itemsize == 8 else np.float32)
    )._on(queue)


__getattr__ = missing_names(__name__, "bessel_jn bessel_yn hankel_01")
