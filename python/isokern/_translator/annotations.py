"""Annotations convert nothing. Those that name a type of number or array are checked."""

import ast
import typing
from types import FunctionType
from typing import Any

import numpy as np

from isokern._core import Array
from isokern._translator.values import Either, Kind, Number, Refusal, Value, View, describe, options_of

_LETTERS = {bool: "b", int: "biu", float: "biuf", complex: "biufc"}


def _number_fits(kind: Kind, wanted: type) -> bool:
    if wanted in _LETTERS:
        return kind.letter in _LETTERS[wanted]
    if not kind.python:
        return issubclass(kind.dtype.type, wanted)
    wider = (bool, *[int, np.uint8] * (kind.letter in "bi"), *[float] * (kind.letter != "c"), complex)
    return any(
        issubclass(np.dtype(t).type, wanted) or np.issubdtype(wanted, np.dtype(t).type.__mro__[1])
        for t in wider[kind.letter != "b" :]
    )


def _fits(value: Value, wanted: Any) -> bool:
    origin, inner = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    if hasattr(origin, "__value__"):  # NumPy's NDArray is an alias.
        origin, inner = typing.get_origin(origin.__value__), (None, np.dtype[inner[0]]) if inner else ()  # type: ignore[valid-type]
    if origin in (Array, np.ndarray):
        item = typing.get_args(inner[1])[0] if len(inner) > 1 and typing.get_args(inner[1]) else None
        return isinstance(value, View) and (
            not isinstance(item, type) or item is Any or issubclass(value.dtype.type, item)
        )
    if origin is tuple:
        is_listed = bool(inner) and inner[-1] is not ...
        return isinstance(value, tuple) and (
            not is_listed or (len(inner) == len(value) and all(map(_fits, value, inner)))
        )
    if isinstance(origin, type) and (origin in _LETTERS or issubclass(origin, np.number | np.bool_)):
        return isinstance(value, Number | Either) and all(
            _number_fits(number.kind, origin) for _, number in options_of(value)
        )
    return True


def check_annotation(function: FunctionType, node: ast.expr | None, value: Value, what: str) -> None:
    if node is None:
        return
    text = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ast.unparse(node)
    try:
        wanted = eval(text, function.__globals__)
    except NameError:  # It names what only a type checker imports.
        return
    if not _fits(value, wanted):
        raise Refusal(f"{what} is annotated as {text}, but is {describe(value)}")
