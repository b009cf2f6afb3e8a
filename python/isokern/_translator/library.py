"""Calls and attributes."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import FunctionType, MethodType
from typing import Any

import numpy as np

import isokern as ik
from isokern._translator import elementwise, function, idioms, intrinsics, numbers, reports, sequences, views
from isokern._translator.function import Frame
from isokern._translator.sequences import constant_of, items_of
from isokern._translator.values import (
    ONE,
    PYTHONS,
    ZERO,
    Either,
    Fleeting,
    Number,
    Refusal,
    Static,
    Value,
    View,
    describe,
    kind_of,
    options_of,
    value_of,
    whole,
)

_NONE = Static(None)
_integer_limits = functools.cache(np.iinfo)  # Objects are compared by identity.
_signature = functools.lru_cache(512)(inspect.signature)


@dataclass
class Method(Fleeting):
    """`thing` is a handler, which takes the frame and then the call's values."""


def _print(
    frame: Frame, *values: Value, sep: Value = _NONE, end: Value = _NONE, flush: Value = _NONE
) -> Value:
    named = {"sep": constant_of(sep, "print's sep"), "end": constant_of(end, "print's end")}
    reports.report(frame, values, functools.partial(print, **named))
    return _NONE


def _extreme(comparison: str, idiom: Any, frame: Frame, first: Value, /, *others: Value) -> Value:
    if not others and isinstance(first, View):
        return _idiom(idiom, frame, first)
    items = (first, *others) if others else items_of(frame, first)
    if not items:
        raise Refusal("there is no item to choose")
    return elementwise.extreme(comparison, frame, *items)


def _sum(frame: Frame, items: Value, /, start: Value = ZERO) -> Value:
    if not isinstance(items, tuple):
        return _idiom(idioms.total, frame, items, start)
    return functools.reduce(
        lambda a, b: numbers.operate(frame.body, "add", views.numeric(a), views.numeric(b)), items, start
    )


def _types_of(value: Value) -> list[Any]:
    if isinstance(value, Number | Either):
        return [number.kind.python or number.kind.dtype.type for _, number in options_of(value)]
    if isinstance(value, View):
        return [np.ndarray if value.shape else np.void if value.dtype.names else value.dtype.type]
    return [type(value.thing) if isinstance(value, Static) else type(value)]


def _isinstance(frame: Frame, value: Value, classes: Value, /) -> Value:
    wanted = constant_of(classes, "a class")
    answers = [
        issubclass(own, wanted) or (own is np.ndarray and issubclass(ik.Array, wanted))
        for own in _types_of(value)
    ]
    if len(set(answers)) == 1:
        return value_of(answers[0])
    assert isinstance(value, Either)
    return Number(
        PYTHONS[0],
        f"({' || '.join(test for (test, _), holds in zip(value.options, answers, strict=True) if holds)})",
    )


def _type(frame: Frame, value: Value, /) -> Value:
    if len(types := _types_of(value)) > 1:
        raise Refusal(f"this is {describe(value)}, as the path goes")
    return Static(types[0])


def _leaves(value: Value) -> list[Value]:
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, tuple) else [value]


def _new_array(frame: Frame, shape: Value, fill_value: Value | None, dtype: Value = _NONE) -> Value:
    given = constant_of(dtype, "a dtype")
    if given is None:
        leaves = _leaves(value_of(0.0) if fill_value is None else fill_value)
        given = np.result_type(
            *(
                own
                for leaf in leaves
                for own in ([leaf.dtype] if isinstance(leaf, View) else _types_of(views.numeric(leaf)))
            )
        )
    array = views.allocate(frame, shape, views.dtype_of(given))
    if fill_value is not None:
        views.store(frame, array, fill_value)
    return array


def _filled(number: int | None) -> Callable[..., Value]:
    def make(frame: Frame, shape: Value, dtype: Value = _NONE) -> Value:
        return _new_array(frame, shape, None if number is None else value_of(float(number)), dtype)

    return make


def _array(frame: Frame, items: Value, /, dtype: Value = _NONE) -> Value:
    def shape(value: Value) -> tuple[Value, ...]:
        if isinstance(value, tuple) and len({str(shape(item)) for item in value}) != 1:
            raise Refusal("an array's rows must have one length, and not zero")
        return (
            (whole(len(value)), *shape(value[0]))
            if isinstance(value, tuple)
            else value.shape
            if isinstance(value, View)
            else ()
        )

    return _new_array(frame, shape(items), frame.variables.copied(items), dtype)


def item_of(value: Any, index: Any) -> Any:
    """Arrays, also in tuples, give their item. Anything else stays."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), (item_of(part, index) for part in value))
    return value[index] if isinstance(value, np.ndarray) else value


def _item_of(frame: Frame, value: Value, index: Value) -> Value:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), (_item_of(frame, part, index) for part in value))
    return views.loaded(views.part_of(frame, value, index)) if isinstance(value, View) else value


def _idiom(idiom: Any, frame: Frame, *values: Value, **named: Value) -> Value:
    """Its errors belong to the user's line."""
    try:
        return function.call(frame, idiom, values, named)
    except ik.CompileError as error:
        raise Refusal(str(error).partition("\n")[0].partition(": ")[2]) from None


_HANDLERS: dict[Any, Callable[..., Value]] = {
    **elementwise.HANDLERS, **intrinsics.HANDLERS,
    **{known: functools.partial(_idiom, idiom) for known, idiom in idioms.IDIOMS.items()},
    range: sequences.make_range, enumerate: sequences.make_enumerate, zip: sequences.make_zip,
    reversed: sequences.make_reversed, len: sequences.length, print: _print, sum: _sum,
    isinstance: _isinstance, type: _type, item_of: _item_of, tuple: lambda frame, items,
    /: tuple(items_of(frame, items)), min: functools.partial(_extreme, "less", idioms.smallest),
    max: functools.partial(_extreme, "greater", idioms.largest), np.empty: _filled(None),
    np.zeros: _filled(0), np.ones: _filled(1), np.full: _new_array, np.array: _array, np.finfo: lambda frame,
    dtype, /: Static(np.finfo(constant_of(dtype, "a dtype"))), np.iinfo: lambda frame, dtype,
    /: Static(_integer_limits(constant_of(dtype, "a dtype"))),
}  # fmt: skip
_BY_IDENTITY = {id(known): handler for known, handler in _HANDLERS.items()}


def _handler(frame: Frame, thing: Any) -> Callable[..., Value]:
    if id(thing) in _BY_IDENTITY:
        return _BY_IDENTITY[id(thing)]
    if isinstance(thing, type) and (issubclass(thing, np.number | np.bool_) or thing in (bool, int, float)):
        to = next((kind for kind in PYTHONS if kind.python is thing), None) or kind_of(thing)
        return lambda frame, value=ZERO, /: elementwise.converted(frame, value, to)
    if isinstance(thing, type) and issubclass(thing, tuple) and hasattr(thing, "_fields"):
        return lambda frame, *values, **named: tuple.__new__(
            thing, list(function.bind(thing.__new__, (_NONE, *values), named).values())[1:]
        )
    if isinstance(thing, MethodType) and isinstance(thing.__func__, FunctionType):
        return lambda frame, *values, **named: call(
            frame, Static(thing.__func__), (Static(thing.__self__), *values), named
        )
    if isinstance(thing, ik.Vectorized):
        thing = thing.function
    name, package = (
        getattr(thing, "__name__", type(thing).__name__),
        str(getattr(thing, "__module__", "")).partition(".")[0],
    )
    if isinstance(thing, FunctionType) and (
        package not in ("numpy", "scipy", "isokern", "random") or thing.__globals__ is vars(idioms)
    ):
        return lambda frame, *values, **named: function.call(frame, thing, values, named)
    hint = ""
    if isinstance(thing, ik.Kernel):
        hint = ": call its .function"
    elif name in ("empty", "zeros", "ones", "full", "asarray"):
        hint = f": numpy.{name.removeprefix('as')} makes a small array"
    elif "random" in f"{package} {thing!r} {getattr(thing, '__self__', '')!r}".lower():
        hint = ": pass an isokern generator, and call its uniform_at(k)"
    elif name == "breakpoint":
        hint = ": run it with .interpret()"
    raise Refusal(f"kernels cannot call '{name}'{hint}")


def call(frame: Frame, callee: Value, values: Sequence[Value], named: dict[str, Value]) -> Value:
    if not isinstance(callee, Static):
        raise Refusal(f"{describe(callee)} cannot be called")
    handler = callee.thing if isinstance(callee, Method) else _handler(frame, callee.thing)
    try:
        return handler(frame, *values, **named)
    except TypeError:
        try:
            _signature(handler).bind(frame, *values, **named)
        except TypeError as error:
            raise Refusal(
                "in a kernel, this call has "
                f"{str(error).removeprefix('got ').replace('missing a', 'a missing')}"
            ) from None
        raise


def _fill(view: View, frame: Frame, value: Value, /) -> Value:
    views.store(frame, view, views.numeric(value))
    return _NONE


def _of_array(frame: Frame, view: View, name: str) -> Value | None:
    if name in (view.dtype.fields or ()) and not (view.shape and hasattr(np.ndarray, name)):
        return views.loaded(views.field(view, name))
    known: dict[str, Callable[[], Value]] = {
        "shape": lambda: view.shape,
        "ndim": lambda: whole(len(view.shape)),
        "dtype": lambda: Static(view.dtype),
        "size": lambda: replace(
            size := functools.reduce(functools.partial(views.counted, frame, "multiply"), view.shape, ONE),
            low=size.low or 0,
        ),
        "T": lambda: replace(view, shape=view.shape[::-1], strides=view.strides[::-1]),
        "fill": lambda: Method(functools.partial(_fill, view)),
        "copy": lambda: Method(lambda frame: _array(frame, view)),
    }
    if name in known:
        return known[name]()
    if view.dtype.names:
        return views.field(view, name)
    return None


def attribute(frame: Frame, owner: Value, name: str) -> Value:
    if handler := intrinsics.method(owner, name):
        return Method(handler)
    if isinstance(owner, Static) and hasattr(owner.thing, name):
        return value_of(getattr(owner.thing, name))
    if isinstance(owner, tuple) and name in (fields := getattr(owner, "_fields", ())):
        return owner[fields.index(name)]
    if isinstance(owner, View) and (found := _of_array(frame, owner, name)) is not None:
        return found
    if isinstance(owner, Number | Either) or (isinstance(owner, View) and not owner.shape):
        if name in ("real", "imag"):
            return elementwise.part(frame, owner, name)
        if name in ("conj", "conjugate"):
            return Method(lambda frame: elementwise.part(frame, owner, "conj"))
        if name == "astype":
            return Method(
                lambda frame, dtype: elementwise.converted(
                    frame, owner, kind_of(constant_of(dtype, "a dtype"))
                )
            )
        if name == "dtype":
            return Static(np.dtype(constant_of(_type(frame, owner), "")))
    raise Refusal(f"in a kernel, {describe(owner)} has no '{name}'")
