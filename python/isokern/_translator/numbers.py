"""Arithmetic with the meaning that it has in Python on NumPy's scalars."""

import functools
import itertools
import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from isokern import _core
from isokern._translator.body import Body, bare
from isokern._translator.values import (
    BOOL,
    FLOAT,
    INT,
    PYTHONS,
    Either,
    Kind,
    Number,
    Numeric,
    Refusal,
    constant,
    kind_of,
    kind_of_number,
    options_of,
)

NUMERIC = Number | Either
_SYMBOLS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "bitwise_and": "&", "bitwise_or": "|",
    "bitwise_xor": "^",
}  # fmt: skip
COMPARISONS = {
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
IN_PYTHON: dict[str, Callable[..., Any]] = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv,
    "floor_divide": operator.floordiv, "remainder": operator.mod, "pow": operator.pow, "abs": abs,
    "negative": operator.neg, "positive": operator.pos, "bitwise_invert": operator.invert,
    "bitwise_and": operator.and_, "bitwise_or": operator.or_, "bitwise_xor": operator.xor,
    "bitwise_left_shift": operator.lshift, "bitwise_right_shift": operator.rshift, "equal": operator.eq,
    "not_equal": operator.ne, "less": operator.lt, "less_equal": operator.le, "greater": operator.gt,
    "greater_equal": operator.ge,
}  # fmt: skip


@functools.cache
def _cast_pattern(source: Kind, to: Kind) -> str:
    return _core._cast_pattern(source.dtype, to.dtype)


@functools.cache
def _pattern(name: str, operand: Kind, result: Kind) -> str:
    try:
        return _core._operation_pattern(name, operand.dtype, result.dtype)
    except TypeError:
        raise Refusal(f"{name} does not take {operand}") from None


def _filled(body: Body | None, pattern: str, operands: list[Number]) -> str:
    for k, operand in enumerate(operands):
        code = (
            body.let(operand.kind.ctype, operand.code)
            if body and pattern.count(f"${k}") > 1
            else operand.code
        )
        pattern = pattern.replace(f"(${k})", f"({bare(code)})").replace(f"${k}", code)
    _, bracket, rest = pattern.partition("(")
    return (
        pattern if re.match(r"\w+\(", pattern) and bare(bracket + rest) != bracket + rest else f"({pattern})"
    )


@functools.lru_cache(4096, typed=True)
def _constant_as(given: Any, _code: str, to: Kind) -> Number:
    """The code tells -0.0 from 0.0."""
    with np.errstate(all="ignore"):
        if to.letter in "iu":
            value = np.array(int(given) % 2**64, np.uint64).astype(to.dtype)[()]
        else:
            value = to.dtype.type(given.real if to.letter == "f" else given)
    return constant(to.python(value) if to.python else value, to)


def cast(number: Number, to: Kind, body: Body | None = None) -> Number:
    """As NumPy's `astype`."""
    if number.kind is to and not number.converted and to.letter == "f":
        return number
    low = number.low if to.ctype == "long" else None
    if to.ctype == "long" and number.kind.letter in "bu" and number.kind.ctype != "ulong":
        low = low or 0
    if number.converted and to.dtype in number.converted:
        return Number(to, number.converted[to.dtype], None, low)
    if number.constant is not None and (to.letter not in "iu" or number.kind.letter in "biu"):
        return _constant_as(number.constant, number.code, to)
    if number.kind.dtype == to.dtype:
        return Number(to, number.code, None, number.low)
    return Number(
        to,
        _filled(body, _cast_pattern(number.kind, to), [number]),
        None,
        low if number.kind.ctype != "ulong" else None,
    )


def check_fits(number: Number, to: Kind) -> None:
    """NumPy refuses a Python integer that its type cannot hold."""
    if number.kind is INT and number.constant is not None and to.letter in "iu" and not to.python:
        if not np.iinfo(to.dtype).min <= number.constant <= np.iinfo(to.dtype).max:
            raise Refusal(f"the integer {number.constant} is out of bounds for {to}")


def select(options: list[tuple[str, Number]]) -> Number:
    """One of the conditions holds, and the numbers have one kind."""
    last = options[-1][1]
    lows = [number.low for _, number in options if number.low is not None]
    code, low = last.code, min(lows) if len(lows) == len(options) else None
    if all(number.code == code for _, number in options):
        return last if len(options) == 1 else Number(last.kind, code, None, low)
    for condition, number in options[-2::-1]:
        code = f"({condition} ? {number.code} : {code})"
    is_narrow = last.kind.ctype == "long" and all(number.constant is not None for _, number in options)
    return Number(last.kind, f"((long){code})" if is_narrow else code, None, low)


def both(first: str, second: str) -> str:
    return second if first in ("1", second) else first if second == "1" else f"({first} && {second})"


def merged(body: Body, options: list[tuple[str, Number]]) -> Numeric:
    by_kind: dict[Kind, list[tuple[str, Number]]] = {}
    for option in options:
        by_kind.setdefault(option[1].kind, []).append(option)
    if len(by_kind) == 1:
        return select(options)
    *groups, last = sorted(by_kind.values(), key=len)
    tests = [
        same[0][0] if len(same) == 1 else body.let("int", " || ".join(test for test, _ in same))
        for same in groups
    ]
    rest = last[0][0] if len(last) == 1 else body.let("int", f"!({' || '.join(map(bare, tests))})")
    return Either([(test, select(same)) for test, same in zip([*tests, rest], [*groups, last], strict=True)])


def settled(body: Body, value: Numeric, copies: bool = False) -> Numeric:
    """The same value, as text that may be repeated."""
    names: dict[tuple[str, str], str] = {}

    def let(ctype: str, code: str) -> str:
        names[ctype, code] = names.get((ctype, code)) or body.let(ctype, code, copies)
        return names[ctype, code]

    def named(number: Number) -> Number:
        converted = number.converted and {
            dtype: let(kind_of(dtype).ctype, code) for dtype, code in number.converted.items()
        }
        code = let(number.kind.ctype, number.code) if number.constant is None else number.code
        return Number(number.kind, code, number.constant, number.low, converted)

    if isinstance(value, Number):
        return named(value)
    return Either(
        [
            (body.let("int", condition, True) if copies else condition, named(number))
            for condition, number in value.options
        ]
    )


def spread(body: Body, function: Callable[..., Numeric], *values: Numeric) -> Numeric:
    """A function of numbers, for each of the types that they may have."""
    if all(type(value) is Number for value in values):
        return function(*values)
    results = []
    for choice in itertools.product(*(options_of(settled(body, value)) for value in values)):
        conditions = dict.fromkeys(condition for condition, _ in choice)
        if len({condition.partition(" == ")[0] for condition in conditions}) < len(conditions):
            continue  # One variable cannot have two types at once.
        together = functools.reduce(both, conditions)
        try:
            result = function(*(number for _, number in choice))
        except Refusal:  # These constants may never meet, so only their types count.
            result = function(*(replace(number, constant=None) for _, number in choice))
        results += [(both(together, own), number) for own, number in options_of(result)]
    return merged(body, results)


def as_kind(body: Body, value: Numeric, to: Kind) -> Number:
    return (
        select([(condition, cast(number, to, body)) for condition, number in options_of(value)])
        if isinstance(value, Either)
        else cast(value, to, body)
    )


def choose(body: Body, test: str, first: Numeric, second: Numeric) -> Numeric:
    """Only the chosen one is computed."""
    if isinstance(first, Number) and isinstance(second, Number) and first.kind is second.kind:
        return select([(test, first), ("1", second)])
    test = body.let("int", test)
    options = [
        (both(side, own), number)
        for side, value in ((test, first), (f"!{test}", second))
        for own, number in options_of(value)
    ]

    if len({number.kind.dtype for _, number in options}) == 1:  # such as Python's float and NumPy's
        sides = (as_kind(body, value, options[0][1].kind) for value in (first, second))
        one = select(list(zip((test, "1"), sides, strict=True)))
        code = body.let(one.kind.ctype, one.code)
        return merged(body, [(condition, Number(n.kind, code, None, one.low)) for condition, n in options])

    def guarded(condition: str, number: Number) -> Number:
        is_safe = number.constant is not None or number.code.isidentifier()
        return (
            number if is_safe else select([(condition, number), ("1", cast(constant(0, INT), number.kind))])
        )

    return merged(body, [(condition, guarded(condition, number)) for condition, number in options])


def truth(body: Body, value: Numeric) -> Number:
    def of(number: Number) -> Number:
        is_plain = number.constant is None and number.kind.letter in "iuf" and number.kind.dtype.char != "e"
        return Number(BOOL, f"({number.code} != 0)") if is_plain else cast(number, BOOL, body)

    return select([(condition, of(number)) for condition, number in options_of(value)])


@functools.cache
def numpys_kinds(ufunc: np.ufunc, kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
    given = [kind.python if kind.python and kind is not BOOL else kind.dtype for kind in kinds]
    try:
        return tuple(map(kind_of, ufunc.resolve_dtypes((*given, *[None] * ufunc.nout))))
    except TypeError:
        raise Refusal(f"{ufunc.__name__} does not take {' and '.join(map(str, kinds))}") from None


def _pythons_kinds(name: str, operands: tuple[Number, ...]) -> tuple[Kind, ...]:
    kind = max((number.kind for number in operands), key=PYTHONS.index)
    if kind is BOOL and name not in ("bitwise_and", "bitwise_or", "bitwise_xor"):
        kind = INT
    if kind is INT and (name == "divide" or (name == "pow" and (operands[1].constant or 0) < 0)):
        kind = FLOAT
    if kind.letter == "c" and name in COMPARISONS and "equal" not in (name, name.removeprefix("not_")):
        raise Refusal("complex numbers have no order")
    return (
        *[kind] * len(operands),
        BOOL if name in COMPARISONS else FLOAT if name == "abs" and kind.letter == "c" else kind,
    )


def _lowest(name: str, a: int | None, b: Number) -> int | None:
    """Of a result of Python's integers."""
    if name == "remainder":
        return 0 if b.low is not None and b.low >= 0 else None
    if name == "bitwise_and":
        return 0 if any(low is not None and low >= 0 for low in (a, b.low)) else None
    if a is None or b.low is None:
        return None
    if name in ("add", "subtract"):
        return a + b.low if name == "add" else None if b.constant is None else a - b.low
    return (
        0 if a >= 0 and b.low >= 0 and name in ("multiply", "floor_divide", "bitwise_right_shift") else None
    )


def _plain(name: str, a: Number, b: Number) -> str | None:
    """C's own operator, where that means the same."""
    kind, is_counting = a.kind, all(number.low is not None and number.low >= 0 for number in (a, b))
    if name in ("floor_divide", "remainder"):
        return "/%"[name == "remainder"] if kind is INT and is_counting and b.low else None
    if kind is INT:  # Large constants are hashes, which count on wrapping.
        is_small = [abs(number.constant) < 2**20 for number in (a, b) if number.constant is not None]
        return (
            _SYMBOLS.get(name)
            if name.startswith("bit") or (all(is_small) and (name != "multiply" or is_small or is_counting))
            else None
        )
    return _SYMBOLS.get(name) if kind.ctype in ("float", "double", "uint", "ulong") else None


def _division(name: str, kind: Kind, divisor: Number) -> str | None:
    """Shorter than the table's, for a divisor that is not negative."""
    if divisor.low is None or divisor.low < 0 or divisor.constant == 0:
        return None
    if divisor.constant is None:  # A periodic index is mostly in range.
        return f"(ulong)$0 < (ulong)$1 ? $0 : {_pattern(name, kind, kind)}" if name == "remainder" else None
    if divisor.low.bit_count() == 1:
        return f"$0 & {divisor.low - 1}" if name == "remainder" else f"$0 >> {divisor.low.bit_length() - 1}"
    return "$0 % $1 + ($0 % $1 < 0 ? $1 : 0)" if name == "remainder" else "$0 / $1 - ($0 % $1 < 0)"


def _compared_integers(body: Body, name: str, a: Number, b: Number, result: Kind) -> Number:
    """Exactly, whatever their types."""
    if a.kind.dtype != b.kind.dtype:
        if any(number.kind is INT and abs(number.constant or 0) >= 2**63 for number in (a, b)):
            a, b = (
                constant(np.uint64(n.constant), kind_of("u8"))
                if n.kind is INT and 2**63 <= (n.constant or 0) < 2**64
                else n
                for n in (a, b)
            )
        a, b = (number if number.kind.ctype == "ulong" else cast(number, INT) for number in (a, b))
    if a.kind.dtype != b.kind.dtype:
        order = _filled(
            body, _pattern("mixed_order", INT, kind_of("i1")), [a, b] if a.kind is INT else [b, a]
        )
        return Number(
            result,
            f"({order} {COMPARISONS[name]} 0)" if a.kind is INT else f"(0 {COMPARISONS[name]} {order})",
        )
    return Number(result, f"({a.code} {COMPARISONS[name]} {b.code})")


def _folded(name: str, operands: tuple[Number, ...]) -> Number | None:
    if any(number.kind.letter == "c" for number in operands) and not all(n.kind.python for n in operands):
        return None
    if name in ("pow", "bitwise_left_shift") and operands[1].kind is INT and operands[1].constant > 2048:
        return None
    try:
        with np.errstate(all="ignore"):
            value = IN_PYTHON[name](*(number.constant for number in operands))
    except (ZeroDivisionError, ValueError):  # The line may never run.
        return None
    except (OverflowError, TypeError) as error:
        raise Refusal(str(error)) from None
    kind = kind_of_number(value)
    return constant(value, kind) if kind else None


def apply(body: Body, name: str, operands: tuple[Number, ...], kinds: tuple[Kind, ...]) -> Number:
    """The table's operation `name`. `kinds` are those that its operands take, and last its result's."""
    result = kinds[-1]
    if name in COMPARISONS and all(number.kind.letter in "biu" for number in operands):
        return _compared_integers(body, name, operands[0], operands[1], result)
    for number, kind in zip(operands, kinds, strict=False):
        check_fits(number, kind)
    given = [cast(number, kind, body) for number, kind in zip(operands, kinds, strict=False)]
    kind = given[0].kind
    if name == "pow" and given[1].constant == 2:
        name, given = "square", given[:1]
    elif name == "pow" and given[1].constant == 0.5 and kind.ctype in ("float", "double"):
        return Number(
            result, _filled(body, f"$0 == -INFINITY ? -$0 : {_pattern('sqrt', kind, kind)} + 0", given[:1])
        )
    low = (
        _lowest(name, given[0].low, given[1])
        if kind is INT and len(given) == 2
        else 0
        if name == "abs" and kind is INT
        else None
    )
    is_real = kind.ctype in ("float", "double")
    symbol = (
        None
        if len(given) != 2
        else COMPARISONS[name]
        if is_real and name in COMPARISONS
        else _plain(name, *given)
    )
    if symbol:
        return Number(result, f"({given[0].code} {symbol} {given[1].code})", None, low)
    if (
        name in ("remainder", "floor_divide")
        and kind.ctype in ("int", "long")
        and (pattern := _division(name, kind, given[1]))
    ):
        return Number(result, _filled(body, pattern, given), None, low)
    if name == "negative" and kind is INT:
        return Number(result, f"(-{given[0].code})")
    return Number(result, _filled(body, _pattern(name, kind, result), given), None, low)


def numpy_function(body: Body, name: str, ufunc: np.ufunc, *values: Numeric) -> Numeric:
    """The table's operation `name`, which is typed as `ufunc` is."""

    def one(*operands: Number) -> Number:
        if name in COMPARISONS and all(number.kind.letter in "biu" for number in operands):
            return apply(body, name, operands, (kind_of(bool),))
        return apply(body, name, operands, numpys_kinds(ufunc, tuple(number.kind for number in operands)))

    return spread(body, one, *values)


@functools.cache
def _on_reals(name: str, a: Kind, b: Kind) -> tuple[Kind, Kind, str] | None:
    """The operands' kind, the result's and C's symbol, for the commonest operations."""
    symbol = COMPARISONS.get(name) or _SYMBOLS.get(name)
    if not symbol or symbol in "&|^" or "f" not in (a.letter, b.letter):
        return None
    operands = Number(a, ""), Number(b, "")
    kinds = (
        _pythons_kinds(name, operands) if a.python and b.python else numpys_kinds(getattr(np, name), (a, b))
    )
    return (kinds[0], kinds[-1], symbol) if kinds[0].ctype in ("float", "double") else None


def _operated(body: Body, name: str, *operands: Number) -> Numeric:
    a, b = operands[0], operands[-1]
    if a.constant is not None and b.constant is not None and (folded := _folded(name, operands)):
        return folded
    if len(operands) == 2 and (plan := _on_reals(name, a.kind, b.kind)):
        kind, result, symbol = plan
        return Number(result, f"({cast(a, kind, body).code} {symbol} {cast(b, kind, body).code})")
    if a.kind.python and b.kind.python:
        return apply(body, name, operands, _pythons_kinds(name, operands))
    return numpy_function(body, name, getattr(np, name), *operands)


def operate(body: Body, name: str, *values: Any) -> Numeric:
    """One of Python's operators, by the array API's name for it."""
    if type(values[0]) is Number and type(values[-1]) is Number:
        return _operated(body, name, *values)
    return spread(body, functools.partial(_operated, body, name), *values)
