"""The functions of numbers in `math`, `cmath`, NumPy and isokern, from array expressions' table."""

import cmath
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import isokern as ik
from isokern._translator import numbers, views
from isokern._translator.function import Frame
from isokern._translator.values import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    ZERO,
    Kind,
    Number,
    Numeric,
    Refusal,
    Value,
    kind_of,
    options_of,
    whole,
)

Handler = Callable[..., Value]

_IN_TABLE = {
    "absolute": "abs", "fabs": "abs", "conjugate": "conj", "power": "pow", "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift", "right_shift": "bitwise_right_shift", "deg2rad": "radians",
    "rad2deg": "degrees", "gamma": "tgamma",
}  # fmt: skip
_ONLY_OURS = "rsqrt exp10 sinpi cospi erf erfc tgamma lgamma"
_OF_MATH = """acos acosh asin asinh atan atanh atan2 cbrt copysign cos cosh degrees erf erfc exp exp2 expm1
    fabs fma fmod gamma isfinite isinf isnan lgamma log10 log1p log2 nextafter pow radians
    sin sinh sqrt tan tanh"""
_OF_CMATH = (
    "acos acosh asin asinh atan atanh cos cosh exp isfinite isinf isnan log log10 sin sinh sqrt tan tanh"
)
_OPERANDS = {"atan2": 2, "copysign": 2, "fmod": 2, "nextafter": 2, "pow": 2, "fma": 3}


def _operands(name: str, values: tuple[Value, ...], count: int) -> list[Numeric]:
    if len(values) != count:
        raise Refusal(f"{name} takes {count} number{'s' * (count > 1)} in a kernel, not {len(values)}")
    return [views.numeric(value) for value in values]


def converted(frame: Frame, value: Value, to: Kind) -> Number:
    """`float(value)`, `numpy.int32(value)` and their like."""
    given = views.numeric(value)
    for _, number in options_of(given):
        if number is given:
            numbers.check_fits(number, to)
        if number.kind.letter == "c" and to.letter not in "bc":
            raise Refusal(f"cannot convert {number.kind} to {to}: take its .real, or abs()")
    if (
        isinstance(given, Number)
        and given.kind.letter == "f"
        and given.constant is not None
        and to is INT
        and math.isfinite(given.constant)
    ):
        return whole(int(given.constant))
    return numbers.truth(frame.body, given) if to is BOOL else numbers.as_kind(frame.body, given, to)


def _of_numpy(name: str, ufunc: np.ufunc, frame: Frame, *values: Value) -> Value:
    return numbers.numpy_function(frame.body, name, ufunc, *_operands(ufunc.__name__, values, ufunc.nin))


def _of_python(name: str, kind: Kind, frame: Frame, *values: Value) -> Value:
    operands = tuple(
        converted(frame, value, kind) for value in _operands(name, values, _OPERANDS.get(name, 1))
    )
    kinds = (*[kind] * len(operands), BOOL if name.startswith("is") else kind)
    return numbers.apply(frame.body, _IN_TABLE.get(name, name), operands, kinds)


def _to_integer(name: str, frame: Frame, value: Value, /) -> Value:
    def one(number: Number) -> Number:
        if number.kind.letter == "f" and number.constant is not None and math.isfinite(number.constant):
            return whole(getattr(math, name)(number.constant))
        is_whole = number.kind.letter in "biu"
        return converted(
            frame, number if is_whole else numbers.apply(frame.body, name, (number,), (number.kind,) * 2), INT
        )

    return numbers.spread(frame.body, one, views.numeric(value))


def _common(*operands: Number) -> Kind:
    return kind_of(np.result_type(*(n.kind.python(0) if n.kind.python else n.kind.dtype for n in operands)))


def _real(*operands: Number) -> Kind:
    return numbers.numpys_kinds(np.cbrt, (_common(*operands),))[0]


def _typed(frame: Frame, name: str, kinds: Callable[..., tuple[Kind, ...]], *values: Value) -> Numeric:
    return numbers.spread(
        frame.body,
        lambda *operands: numbers.apply(frame.body, name, operands, kinds(*operands)),
        *map(views.numeric, values),
    )


def _where(frame: Frame, condition: Value, x: Value, y: Value, /) -> Value:
    test = numbers.truth(frame.body, views.numeric(condition))
    return _typed(
        frame,
        "where",
        lambda a, b, _: (_common(a, b), _common(a, b), kind_of(bool), _common(a, b)),
        x,
        y,
        test,
    )


def _frexp(frame: Frame, x: Value, /) -> Value:
    x = numbers.settled(frame.body, views.numeric(x))
    return _typed(frame, "frexp_fraction", lambda a: (_real(a),) * 2, x), _typed(
        frame, "frexp_exponent", lambda a: (_real(a), kind_of("i4")), x
    )


def _modf(frame: Frame, x: Value, /) -> Value:
    x = numbers.settled(frame.body, views.numeric(x))
    return tuple(
        _typed(frame, name, lambda a: (_real(a),) * 2, x) for name in ("modf_fraction", "modf_whole")
    )


def _ldexp(frame: Frame, x: Value, exponent: Value, /) -> Value:
    power = views.integer(frame, exponent, "ldexp's exponent")
    for name, bound in ("minimum", 2**20), ("maximum", -(2**20)):
        power = numbers.apply(frame.body, name, (power, whole(bound)), (INT,) * 3)
    return _typed(frame, "ldexp", lambda a, _: (_real(a), kind_of("i4"), _real(a)), x, power)


def part(frame: Frame, value: Value, name: str) -> Value:
    """`.real`, `.imag` or `.conjugate()`"""

    def one(number: Number) -> Number:
        kind = number.kind
        if kind.letter != "c":
            return numbers.cast(ZERO, kind) if name == "imag" else number
        half = FLOAT if kind.python else kind_of(kind.dtype.char.lower())
        return numbers.apply(frame.body, name, (number,), (kind, kind if name == "conj" else half))

    return numbers.spread(frame.body, one, views.numeric(value))


def _complex(frame: Frame, real: Value = ZERO, imag: Value | None = None) -> Value:
    if imag is None:
        return converted(frame, real, COMPLEX)
    return Number(
        COMPLEX, f"ik_cnew_f64({converted(frame, real, FLOAT).code}, {converted(frame, imag, FLOAT).code})"
    )


def extreme(comparison: str, frame: Frame, first: Value, *others: Value) -> Value:
    """Python's `min` or `max`: the first of the best, with its own type."""
    best = views.numeric(first)
    for other in others:
        best, new = (numbers.settled(frame.body, value) for value in (best, views.numeric(other)))
        wins = numbers.truth(frame.body, numbers.operate(frame.body, comparison, new, best))
        chosen = (
            numbers.choose(frame.body, wins.code, new, best)
            if wins.constant is None
            else new
            if wins.constant
            else best
        )
        lows = [n.low for n in (best, new) if isinstance(n, Number) and n.low is not None]
        if comparison == "greater" and lows and isinstance(chosen, Number) and chosen.constant is None:
            chosen = Number(chosen.kind, chosen.code, None, max(lows))
        best = chosen
    return best


def _handlers() -> dict[Any, Handler]:
    found: dict[Any, Handler] = {complex: _complex}
    for ufunc in vars(np).values():
        if isinstance(ufunc, np.ufunc) and ufunc.nout == 1 and not ufunc.signature:
            name = _IN_TABLE.get(ufunc.__name__, ufunc.__name__.replace("arc", "a"))
            if hasattr(ik, name):
                found[ufunc] = found[getattr(ik, ufunc.__name__, ufunc)] = functools.partial(
                    _of_numpy, name, ufunc
                )
    for name in _ONLY_OURS.split():
        found[getattr(ik, name)] = lambda frame, x, /, name=name: _typed(
            frame, name, lambda a: (_real(a),) * 2, x
        )
    found[ik.fma] = lambda frame, x, y, z, /: _typed(frame, "fma", lambda *all: (_real(*all),) * 4, x, y, z)
    for module in (np, ik):
        found |= {module.where: _where, module.frexp: _frexp, module.modf: _modf, module.ldexp: _ldexp}
    for module, names, kind in (math, _OF_MATH, FLOAT), (cmath, _OF_CMATH, COMPLEX):
        found |= {
            getattr(module, name): functools.partial(_of_python, name, kind)
            for name in names.split()
            if hasattr(module, name)
        }
    found |= {
        getattr(math, name): functools.partial(_to_integer, name) for name in ("floor", "ceil", "trunc")
    }
    for name, function in numbers.IN_PYTHON.items():
        count = getattr(np, name).nin
        found[function] = lambda frame, *values, name=name, count=count: numbers.operate(
            frame.body, name, *_operands(name, values, count)
        )
    return found


HANDLERS = _handlers()
