"""Recording and replay. The work is in C++; this finds the names that a function reads from outside."""

import dis
import functools
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, TypeVar, cast

from isokern._core import _make_jit

Function = TypeVar("Function", bound=Callable[..., Any])


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _names_read(code: CodeType, *kinds: str) -> list[str]:
    """A name that is only counted up, as in `calls += 1`, has no bearing on the arrays."""
    reads: Counter[str] = Counter()
    for instruction in _instructions(code):
        action, _, kind = instruction.opname.partition("_")
        if kind in kinds and action in ("LOAD", "STORE"):
            reads[instruction.argval] += 1 if action == "LOAD" else -1
    return [name for name, count in reads.items() if count > 0]


def jit(function: Function) -> Function:
    """Record the function's launches in its first call, and replay them in later ones. Also a decorator.

    Shapes, dtypes and Python numbers select the recording; pass a 0-d array for a number that varies. The
    outcome is the plain call's, bit for bit. Reading values to the host is refused.
    """
    if not callable(function):
        raise TypeError(f"jit takes a function, not {type(function).__name__}")
    inner: Any = function if inspect.isroutine(function) else function.__call__  # type: ignore[operator]
    places: list[Any] = [({"self": inner.__self__}, "self")] if inspect.ismethod(inner) else []
    attributes = []
    inner = inspect.unwrap(getattr(inner, "__func__", inner))
    if inspect.isfunction(inner):
        code = inner.__code__
        places += [(inner.__globals__, name) for name in _names_read(code, "GLOBAL")]
        cells = dict(zip(code.co_freevars, inner.__closure__ or (), strict=True))
        places += [cells[name] for name in _names_read(code, "DEREF") if name in cells]
        attributes = _names_read(code, "ATTR", "METHOD")
    recorded = _make_jit(function, tuple(places), tuple(attributes))
    return cast(Function, functools.update_wrapper(recorded, function, updated=()))
