"""A call's arguments as values. python/bindings/translated.cpp passes their parts in the same order."""

import collections
import dataclasses
import functools
import sys
from collections.abc import Iterator, Sequence
from enum import Enum
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from isokern import _core
from isokern._translator.function import bound
from isokern._translator.values import (
    INT,
    ONE,
    Draw,
    Number,
    Refusal,
    Value,
    View,
    kind_of,
    kind_of_number,
    like,
    value_of,
)


class Drawn(NamedTuple):
    """A generator gives each call one draw."""

    engine: str
    seed: np.uint64
    number: np.uint64


def in_order(function: FunctionType, given: Sequence[Any], named: dict[str, Any]) -> tuple[Any, ...]:
    try:
        return tuple(bound(function, given, named, lambda default: default).values())
    except TypeError as error:
        raise TypeError(f"{function.__name__}(): {error}") from None


@functools.lru_cache(256)
def _tuple_class(of: type) -> Any:
    return collections.namedtuple("fields", [field.name for field in dataclasses.fields(of)], rename=True)


def lowered(argument: Any, draws: bool = True) -> Any:
    """An array, a tuple, or an object that the text is made for.

    Without `draws`, a generator stays as it was.
    """
    if isinstance(argument, _core.Generator):
        state = argument.state
        return Drawn(
            sys.intern(state["engine"]),
            np.uint64(state["seed"]),
            np.uint64(argument.next_draw() if draws else 0),
        )
    if isinstance(argument, _core.Accumulator):
        return argument.bins
    if isinstance(argument, list):
        return tuple(argument)
    if dataclasses.is_dataclass(argument) and not isinstance(argument, type):
        return _tuple_class(type(argument))(
            *(getattr(argument, field.name) for field in dataclasses.fields(argument))
        )
    if isinstance(argument, str):
        return sys.intern(str(argument))
    if argument is None or callable(argument) or isinstance(argument, np.dtype | Enum | range):
        return argument
    if isinstance(argument, np.ndarray):
        raise TypeError(
            "a kernel takes isokern arrays, since its writes to NumPy's would be lost: see isokern.asarray"
        )
    raise TypeError(
        "a kernel takes isokern arrays, numbers, tuples, dataclasses, functions, generators and "
        f"accumulators, not {type(argument).__name__}"
    )


def is_direct(argument: Any) -> bool:
    """It needs no lowering."""
    return isinstance(argument, _core.Array | tuple | np.generic) or type(argument) in (
        bool,
        int,
        float,
        complex,
    )


def lowerings(argument: Any, draws: bool) -> Iterator[Any]:
    """What `lowered` gives for all that needs it, in order."""
    if not is_direct(argument):
        yield (argument := lowered(argument, draws))
    for item in argument if isinstance(argument, tuple) else ():
        yield from lowerings(item, draws)


def is_plain(array: _core.Array) -> bool:
    """Its rows are contiguous, and it starts at its lowest address."""
    return not array.ndim or (array.strides[-1] == array.dtype.itemsize and min(array.strides) >= 0)


def by_value(dtype: Any, name: str) -> Value:
    """The C variable of this name."""
    return (
        View(dtype, "private", dtype, f"(&{name})", (), (), frozenset([name]))
        if dtype.names
        else Number(kind_of(dtype), name)
    )


def value_for(argument: Any, name: str, plainer: Iterator[Any]) -> Value:
    """Its parts have no text yet. An array that is not plain has `start` for its pointer."""
    if not is_direct(argument):
        argument = next(plainer)
        if not isinstance(argument, _core.Array | tuple):
            return value_of(argument)
    if isinstance(argument, tuple):
        items: Any = [value_for(item, f"{name}.{k}", plainer) for k, item in enumerate(argument)]
        return Draw(argument.engine, *items[1:]) if isinstance(argument, Drawn) else like(argument, items)
    if isinstance(argument, _core.Array):
        extent, plain = Number(INT, "", None, 0), is_plain(argument)
        strides = (
            [*[extent] * (argument.ndim - 1), ONE][: argument.ndim]
            if plain
            else [Number(INT, "")] * argument.ndim
        )
        return View(
            argument.dtype,
            "global",
            argument.dtype,
            "" if plain else "start",
            (extent,) * argument.ndim,
            tuple(strides),
            frozenset([name]),
        )
    try:
        kind = kind_of_number(argument)
        return Number(kind, "") if kind else by_value(argument.dtype, name)
    except Refusal as refusal:
        raise TypeError(f"'{name}': {refusal}") from None


def shape_of(given: Sequence[Any], shape: Any) -> tuple[int, ...]:
    """A kernel's."""
    if shape is not None:
        return np.broadcast_shapes(shape)
    for argument in given:
        argument = (
            argument if is_direct(argument) or isinstance(argument, np.ndarray) else lowered(argument, False)
        )
        if isinstance(argument, _core.Array | np.ndarray):
            return tuple(argument.shape)
        if isinstance(argument, tuple):
            try:
                return shape_of(argument, None)
            except TypeError:
                pass
    raise TypeError("a kernel with no arrays needs shape=")
