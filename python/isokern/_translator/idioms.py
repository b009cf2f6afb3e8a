"""Library functions that are short programs in the subset, and are translated as a user's functions are."""

import cmath
import math
from typing import Any

import numpy as np

import isokern as ik


def total(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def smallest(items: Any) -> Any:
    best = items[0]
    for item in items:
        best = item if item < best else best  # noqa: FURB136, RUF100
    return best


def largest(items: Any) -> Any:
    best = items[0]
    for item in items:
        best = item if item > best else best
    return best


def any_true(items: Any, /) -> bool:
    found = False
    for item in items:
        found = found or bool(item)
    return found


def all_true(items: Any, /) -> bool:
    holds = True
    for item in items:
        holds = holds and bool(item)
    return holds


def quotient_and_rest(a: Any, b: Any, /) -> Any:
    return a // b, a % b


def power(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    result, base, exp = 1 % int(mod), int(base) % int(mod), int(exp)
    while exp > 0:
        result, base, exp = result * base % int(mod) if exp & 1 else result, base * base % int(mod), exp >> 1
    return result


def rounded(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return int(number if isinstance(number, int | np.integer) else np.rint(number))
    return type(number)(np.round(number, ndigits))


def to_decimals(a: Any, decimals: Any = 0) -> Any:
    scale = 10.0 ** abs(decimals)
    if isinstance(a, int | np.integer):
        return np.positive(a) if decimals >= 0 else type(np.positive(a))(np.rint(a / scale) * scale)
    return (
        np.rint(a)
        if decimals == 0
        else np.rint(a * scale) / scale
        if decimals > 0
        else np.rint(a / scale) * scale
    )


def common_divisor(a: Any, b: Any, /) -> int:
    a, b = abs(int(a)), abs(int(b))
    while b:
        a, b = b, a % b
    return int(a)


def logarithm(x: Any, base: Any = None, /) -> float:
    return float(np.log(float(x)) if base is None else np.log(float(x)) / np.log(float(base)))


def hypotenuse(first: Any, /, *others: Any) -> float:
    length = abs(float(first))
    for other in others:
        length = float(np.hypot(length, float(other)))
    return length


def are_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> bool:
    a, b = float(a), float(b)
    return bool(
        a == b
        or (
            math.isfinite(a)
            and math.isfinite(b)
            and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
        )
    )


def is_near(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    return np.bool_(
        a == b or (np.isfinite(b) and abs(a - b) <= atol + rtol * abs(b)) or (equal_nan and a != a and b != b)
    )


def clipped(a: Any, /, min: Any = None, max: Any = None) -> Any:
    a = np.positive(a)
    a = a if min is None else np.maximum(a, min)
    return a if max is None else np.minimum(a, max)


def argument(z: Any, deg: Any = False) -> Any:
    angle = np.arctan2(np.imag(z), np.real(z))
    return angle * (180 / math.pi) if deg else angle


def step(x: Any, at_zero: Any, /) -> Any:
    kind = type(np.copysign(x, at_zero))
    return kind(x if x != x else at_zero if x == 0 else x > 0)


IDIOMS: dict[Any, Any] = {
    sum: total, math.prod: product, any: any_true, all: all_true, divmod: quotient_and_rest, pow: power,
    round: rounded, math.gcd: common_divisor, math.log: logarithm, math.hypot: hypotenuse,
    math.isclose: are_close, np.heaviside: step,
    math.frexp: lambda x: (float(np.frexp(float(x))[0]), int(np.frexp(float(x))[1])),
    math.modf: lambda x: (float(np.modf(float(x))[0]), float(np.modf(float(x))[1])), math.ldexp: lambda x,
    i: float(np.ldexp(float(x), i)), cmath.phase: lambda z: float(np.angle(complex(z))),
    cmath.polar: lambda z: (abs(complex(z)), cmath.phase(z)), cmath.rect: lambda r,
    phi: complex(float(r) * math.cos(phi), float(r) * math.sin(phi)),
}  # fmt: skip
for _module in (np, ik):
    IDIOMS |= {
        _module.round: to_decimals, _module.around: to_decimals, _module.clip: clipped,
        _module.isclose: is_near, _module.angle: argument, _module.real: lambda z: z.real,
        _module.imag: lambda z: z.imag, _module.divmod: lambda a,
        b: (np.floor_divide(a, b), np.remainder(a, b)),
    }  # fmt: skip
