"""What can be unpacked or looped over: tuples, arrays, ranges, `enumerate`, `zip` and `reversed`."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from isokern._translator import numbers, views
from isokern._translator.function import Frame
from isokern._translator.values import (
    INT,
    ONE,
    ZERO,
    Fleeting,
    Number,
    Refusal,
    Static,
    Value,
    View,
    describe,
    like,
    whole,
)

_MOST_WRITTEN_OUT = 256


@dataclass
class Sequence(Fleeting):
    """`thing` names it."""

    count: Number
    item: Callable[[Number], Value]
    bounds: tuple[Number, Number, Number] | None = None  # of a range


def constant_of(value: Value, what: str) -> Any:
    if isinstance(value, tuple):
        return tuple(constant_of(item, what) for item in value)
    if type(value) is Static or (isinstance(value, Number) and value.constant is not None):
        return value.thing if isinstance(value, Static) else value.constant
    raise Refusal(f"{what} must be a constant")


def pick(frame: Frame, test: str, first: Value, second: Value) -> Value:
    """`first if test else second`, of values that are already translated."""
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        test = frame.body.let("int", test)
        return like(first, [pick(frame, test, a, b) for a, b in zip(first, second, strict=True)])
    if isinstance(first, numbers.NUMERIC) and isinstance(second, numbers.NUMERIC):
        return numbers.choose(frame.body, test, first, second)
    return frame.variables.either(test, [(first, []), (second, [])])


def item_at(frame: Frame, items: tuple[Value, ...], key: Value) -> Value:
    if isinstance(key, Static) and isinstance(key.thing, slice):
        return tuple(
            items[slice(*constant_of((key.thing.start, key.thing.stop, key.thing.step), "a tuple's slice"))]
        )
    index = views.wrapped(frame, key, whole(len(items)), 0)
    if index.constant is not None:
        return items[int(index.constant)]
    code, chosen = frame.body.let("long", index.code), items[-1] if items else ZERO
    for k in range(len(items) - 2, -1, -1):
        chosen = pick(frame, f"({code} == {k})", items[k], chosen)
    return chosen


def _range(frame: Frame, start: Number, stop: Number, step: Number) -> Sequence:
    a, b, s = start.code, stop.code, step.code
    if None not in (start.constant, stop.constant, step.constant):
        count = whole(len(range(start.constant, stop.constant, step.constant)))
    else:
        rising, falling = (
            f"{b} > {a} ? ({b} - {a} - 1) / {s} + 1 : 0",
            f"{b} < {a} ? ({b} - {a} + 1) / {s} + 1 : 0",
        )
        code = (
            f"{s} > 0 ? ({rising}) : {s} < 0 && {falling}"
            if step.constant is None
            else rising
            if step.constant > 0
            else falling
        )
        count = Number(INT, frame.body.let("long", code), None, 0)
    return Sequence(
        "range",
        count,
        lambda k: views.counted(frame, "add", start, views.counted(frame, "multiply", k, step)),
        (start, stop, step),
    )


def sequence_of(frame: Frame, value: Value) -> Sequence:
    if isinstance(value, Sequence):
        return value
    if isinstance(value, Static) and isinstance(value.thing, range):
        return _range(frame, whole(value.thing.start), whole(value.thing.stop), whole(value.thing.step))
    held = frame.variables.copied(value)
    if isinstance(held, tuple):
        return Sequence("tuple", whole(len(held)), lambda k: item_at(frame, held, k))
    if isinstance(held, View) and held.shape:
        return Sequence("array", held.shape[0], lambda k: views.loaded(views.part_of(frame, held, k)))
    raise Refusal(f"{describe(value)} has no items")


def items_of(frame: Frame, value: Value, expected: int | None = None) -> tuple[Value, ...]:
    """All of them.

    An array's length is known only when the kernel runs, so it is taken to be as `expected`.
    """
    if isinstance(value, tuple):
        return value
    if isinstance(value, View) and not value.shape and value.dtype.names:
        return tuple(views.loaded(views.field(value, name)) for name in views.field_names(value.dtype))
    items = sequence_of(frame, value)
    count = items.count.constant
    if count is None and expected is not None:
        views.check_length(frame, items.count, whole(count := expected))
    if count is None or count > _MOST_WRITTEN_OUT:
        raise Refusal(f"this needs a constant number of items, up to {_MOST_WRITTEN_OUT}: write a loop")
    return tuple(items.item(whole(k)) for k in range(count))


_constant_range = functools.lru_cache(1024)(range)  # Objects are compared by identity from pass to pass.


def make_range(frame: Frame, first: Value, second: Value | None = None, step: Value = ONE, /) -> Value:
    given = (ZERO, first, step) if second is None else (first, second, step)
    bounds: Any = frame.variables.copied(
        tuple(views.integer(frame, bound, "a bound of range") for bound in given)
    )
    if bounds[2].constant == 0:
        raise Refusal("range's step must not be zero")
    constants = [bound.constant for bound in bounds]
    return _range(frame, *bounds) if None in constants else Static(_constant_range(*constants))


def make_enumerate(frame: Frame, given: Value, /, start: Value = ZERO) -> Value:
    items = sequence_of(frame, given)
    first: Any = frame.variables.copied(views.integer(frame, start, "enumerate's start"))
    return Sequence(
        "enumerate", items.count, lambda k: (views.counted(frame, "add", k, first), items.item(k))
    )


def make_zip(frame: Frame, first: Value, /, *others: Value, strict: Value = ZERO) -> Value:
    parts = [sequence_of(frame, part) for part in (first, *others)]
    count = parts[0].count
    for other in (part.count for part in parts[1:]):
        if constant_of(strict, "zip's strict"):
            views.check_length(frame, other, count)
        if None in (count.constant, other.constant):
            count = Number(
                INT,
                frame.body.let("long", f"{other.code} < {count.code} ? {other.code} : {count.code}"),
                None,
                0,
            )
        else:
            count = whole(min(count.constant, other.constant))
    return Sequence("zip", count, lambda k: tuple(part.item(k) for part in parts))


def make_reversed(frame: Frame, given: Value, /) -> Value:
    items = sequence_of(frame, given)
    last = views.counted(frame, "subtract", items.count, ONE)

    def item(k: Number) -> Value:
        back = views.counted(frame, "subtract", last, k)
        return items.item(back if back.constant is not None else Number(INT, back.code, None, 0))

    return Sequence("reversed", items.count, item)


def length(frame: Frame, given: Value, /) -> Value:
    return (
        whole(len(given))
        if isinstance(given, tuple)
        else given.shape[0]
        if isinstance(given, View) and given.shape
        else sequence_of(frame, given).count
    )
