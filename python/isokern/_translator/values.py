"""What an expression can be while it is translated."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from isokern import _core, _dtypes

DType: TypeAlias = np.dtype[Any]


class Refusal(Exception):
    """What is wrong with the node that is being translated. `source.py` adds its place."""


@dataclass(frozen=True, eq=False)
class Kind:
    """A NumPy scalar type, or one of Python's own, which adapts to NumPy's. Each exists once."""

    dtype: DType
    python: type | None
    ctype: str
    tag: int
    letter: str  # the dtype's kind

    def __str__(self) -> str:
        return self.python.__name__ if self.python else self.dtype.name


@functools.cache
def ctype_of(dtype: DType, _: object = None) -> str:
    stored = {"?": "uchar", "e": "ushort"}.get(dtype.char)
    return stored or _core._describe_dtype(_dtypes.id_of(dtype))[1]


def item_ctype(dtype: DType) -> str:
    """Structs that differ only in their names are equal dtypes."""
    return ctype_of(dtype, str(dtype.metadata) if dtype.metadata else None)


_KINDS = {
    dtype: Kind(dtype, None, ctype_of(dtype), tag, dtype.kind)
    for tag, dtype in enumerate(map(np.dtype, "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()))
}
BOOL, INT, FLOAT, COMPLEX = PYTHONS = tuple(
    replace(_KINDS[np.dtype(python)], python=python, tag=len(_KINDS) + k)
    for k, python in enumerate((bool, int, float, complex))
)


def kind_of(dtype: Any) -> Kind:
    try:
        return _KINDS[np.dtype(dtype)]
    except (KeyError, TypeError):
        raise Refusal(f"kernels have no numbers of type {dtype}") from None


def kind_of_number(number: object) -> Kind | None:
    if type(number) is float or type(number) is int:
        return FLOAT if type(number) is float else INT
    if isinstance(number, np.number | np.bool_):
        return kind_of(number.dtype)
    return next((kind for kind in PYTHONS if kind.python and isinstance(number, kind.python)), None)


@dataclass(slots=True)
class Number:
    kind: Kind
    code: str
    constant: Any = None
    low: int | None = None  # An integer is at least this.
    converted: dict[DType, str] | None = None  # variables that already hold it as other dtypes


@dataclass(slots=True)
class Either:
    """A number whose type depends on the path taken, such as a sum that started as 0.0."""

    options: list[tuple[str, Number]]  # Exactly one of the conditions holds.


@dataclass(slots=True)
class View:
    """Items in memory. With no axes it is one item, such as a struct."""

    dtype: DType
    space: str
    base: DType  # of `pointer`
    pointer: str
    shape: tuple[Number, ...]
    strides: tuple[Number, ...]
    origins: frozenset[str]  # the arguments and allocations that it may be part of
    path: str = ""  # from an item of `base` to one of `dtype`


@dataclass(slots=True)
class Static:
    """An object that is known when the function is translated: a function, a module, a dtype, None."""

    thing: Any


class Fleeting(Static):
    """One that holds text, such as a range up to an argument. No variable can keep it."""


@dataclass(slots=True)
class Draw:
    """A generator that was passed to a kernel."""

    engine: str
    seed: Number
    number: Number


Numeric: TypeAlias = Number | Either
Value: TypeAlias = Number | Either | View | Static | Draw | tuple["Value", ...]


def options_of(value: Numeric) -> list[tuple[str, Number]]:
    return value.options if isinstance(value, Either) else [("1", value)]


def describe(value: Value) -> str:
    if isinstance(value, Number | Either):
        return " or ".join(str(number.kind) for _, number in options_of(value))
    if isinstance(value, View):
        return f"a {len(value.shape)}-d array of {value.dtype.name}" if value.shape else "a struct"
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if isinstance(value, Draw):
        return "a generator"
    if isinstance(value, Fleeting):
        return f"a {value.thing if isinstance(value.thing, str) else type(value).__name__.lower()}"
    return "None" if value.thing is None else f"a {type(value.thing).__name__}"


def _real_literal(value: Any, dtype: DType) -> str:
    if math.isfinite(value):
        return str(dtype.type(value)) + "f" if dtype.char == "f" else repr(float(value))
    return f"({ctype_of(dtype)})" + ("NAN" if np.isnan(value) else "-" * bool(value < 0) + "INFINITY")


def constant(value: Any, kind: Kind) -> Number:
    """`value` has that kind's type."""
    if kind.letter in "biu":
        whole = int(value)
        if kind is INT and not -(2**63) <= whole < 2**63:  # Only NumPy's types can take it up.
            return Number(kind, f"(long){whole % 2**64}UL", value)
        code = (
            str(whole)
            if abs(whole) < 2**31
            else f"{whole + 1}L - 1"
            if whole == -(2**63)
            else f"{whole}{'UL' if whole >= 2**63 else 'L'}"
        )
        code = f"({code})" if whole < 0 else code
        is_plain = kind.python or kind.ctype in ("int", "long")
        return Number(kind, code if is_plain else f"(({kind.ctype}){code})", value, whole)
    if kind.letter == "c":
        part = np.dtype(kind.dtype.char.lower())
        return Number(
            kind,
            f"ik_cnew_f{4 * kind.dtype.itemsize}({_real_literal(value.real, part)}, "
            f"{_real_literal(value.imag, part)})",
            value,
        )
    code = f"(ushort){value.view(np.uint16)}" if kind.dtype.char == "e" else _real_literal(value, kind.dtype)
    return Number(kind, f"({code})" if code[0] in "-(" else code, value)


def whole(value: int) -> Number:
    return constant(value, INT)


ZERO, ONE = whole(0), whole(1)


def value_of(thing: Any) -> Value:
    """An object from outside the function."""
    if isinstance(thing, tuple):
        items = tuple(map(value_of, thing))
        return type(thing)._make(items) if hasattr(thing, "_fields") else items  # type: ignore[attr-defined]
    kind = kind_of_number(thing)
    return Static(thing) if kind is None else constant(kind.python(thing) if kind.python else thing, kind)


def like(model: tuple[Value, ...], items: Any) -> tuple[Value, ...]:
    """A tuple of the same class, which may have named fields."""
    return tuple.__new__(type(model), items)
