"""Recording and replay. The work is in C++; this finds the names that a function reads from outside."""

import dis
import functools
import inspect
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, TypeVar, cast

from isokern._core import _make_jit

Function = TypeVar("Function", bound=Callable[..., Any])


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _names_used(code: list[dis.Instruction], *kinds: str) -> list[str]:
    """A name that is only counted up, as in `calls += 1`, has no bearing on the arrays."""
    uses: Counter[str] = Counter()
    for k, instruction in enumerate(code):
        action, _, kind = instruction.opname.partition("_")
        if kind in kinds and action in ("LOAD", "STORE"):
            counts = action == "LOAD" and _is_constant(code[k + 1]) and _adds_in_place(code[k + 2])
            uses[instruction.argval] += -1 if counts else 1
    return [name for name, count in uses.items() if count > 0]


def _is_constant(instruction: dis.Instruction) -> bool:
    return instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT")


def _adds_in_place(instruction: dis.Instruction) -> bool:
    return instruction.opname == "INPLACE_ADD" or (instruction.opname, instruction.argrepr) == (
        "BINARY_OP",
        "+=",
    )


def _subscripts(code: list[dis.Instruction]) -> set[int | str]:
    """Those that are written out, as in `settings["rate"]`."""
    return {
        first.argval
        for first, second in itertools.pairwise(code)
        if _is_constant(first) and type(first.argval) in (int, str)
        if second.opname == "BINARY_SUBSCR" or (second.opname, second.argrepr) == ("BINARY_OP", "[]")
    }


def jit(function: Function) -> Function:
    """Record the function's launches in its first call, and replay them in later ones. Also a decorator.

    Shapes, dtypes and Python numbers select the recording; pass a 0-d array for a number that varies. The
    outcome is the plain call's, bit for bit. Reading values to the host is refused.
    """
    if not callable(function):
        raise TypeError(f"jit takes a function, not {type(function).__name__}")
    inner: Any = function if inspect.isroutine(function) else function.__call__  # type: ignore[operator]
    places: list[Any] = [({"self": inner.__self__}, "self")] if inspect.ismethod(inner) else []
    code = []
    inner = inspect.unwrap(getattr(inner, "__func__", inner))
    if inspect.isfunction(inner):
        code = list(_instructions(inner.__code__))
        places += [(inner.__globals__, name) for name in _names_used(code, "GLOBAL")]
        cells = dict(zip(inner.__code__.co_freevars, inner.__closure__ or (), strict=True))
        places += [cells[name] for name in _names_used(code, "DEREF") if name in cells]
    recorded = _make_jit(
        function, tuple(places), tuple(_names_used(code, "ATTR", "METHOD")), tuple(_subscripts(code))
    )
    return cast(Function, functools.update_wrapper(recorded, function, updated=()))
