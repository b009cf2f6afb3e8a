"""Recording and replay. The work is in C++; this finds the names that a function reads from outside."""

import dis
import functools
import itertools
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np

from isokern._core import _make_jit

Function = TypeVar("Function", bound=Callable[..., Any])

_LIBRARIES = {"isokern", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}
_HOST_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_constant(instruction: dis.Instruction) -> bool:
    return instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT")


def _adds_in_place(instruction: dis.Instruction) -> bool:
    return instruction.opname == "INPLACE_ADD" or (instruction.opname, instruction.argrepr) == (
        "BINARY_OP",
        "+=",
    )


def _bearing(following: list[dis.Instruction]) -> int:
    """How much a load counts as a use. `calls += 1`, `calls[0] += 1` and `log.append(x)` are none."""
    if following[0].opname in ("LOAD_ATTR", "LOAD_METHOD") and following[0].argval == "append":
        return 0
    if not _is_constant(following[0]):
        return 1
    if _adds_in_place(following[1]):
        return -1  # That cancels the store.
    rest = [step for step in following[1:] if step.opname not in ("COPY", "DUP_TOP_TWO")]
    is_item_update = rest[0] is not following[1]
    return 0 if is_item_update and _is_constant(rest[1]) and _adds_in_place(rest[2]) else 1


def _names_used(code: list[dis.Instruction], *kinds: str) -> list[str]:
    uses: Counter[str] = Counter()
    for k, instruction in enumerate(code):
        action, _, kind = instruction.opname.partition("_")
        if kind in kinds and action in ("LOAD", "STORE"):
            uses[instruction.argval] += _bearing(code[k + 1 : k + 7]) if action == "LOAD" else 1
    return [name for name, count in uses.items() if count > 0]


def _reads(thing: FunctionType | ModuleType | type) -> tuple[Any, ...] | bool:
    """A function's globals, cells and attributes to watch. False for a library's, and True for what draws."""
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    if (
        thing is random
        or thing is np.random
        or (isinstance(thing, type) and issubclass(thing, _HOST_GENERATORS))
    ):
        return True
    if thing is functools.partial:
        return (), (), ("func", "args", "keywords")
    if isinstance(thing, FunctionType):
        module = thing.__globals__.get("__name__", "")  # A wrapper takes on the other name.
    if str(module).partition(".")[0] in _LIBRARIES:
        return False
    if not isinstance(thing, FunctionType):
        return (), (), ()
    code = list(_instructions(thing.__code__))
    for first, second in itertools.pairwise(code):
        if (
            first.opname == "LOAD_GLOBAL"
            and thing.__globals__.get(first.argval) is np
            and second.argval == "random"
        ):
            return True
    cells = [k for k, name in enumerate(thing.__code__.co_freevars) if name in _names_used(code, "DEREF")]
    return tuple(_names_used(code, "GLOBAL")), tuple(cells), tuple(_names_used(code, "ATTR", "METHOD"))


def jit(function: Function) -> Function:
    """Record the function's launches in its first call, and replay them in later ones. Also a decorator.

    Shapes, dtypes and Python numbers select the recording; pass a 0-d array for a number that varies. The
    outcome is the plain call's, bit for bit. Reading values to the host is refused.
    """
    if not callable(function):
        raise TypeError(f"jit takes a function, not {type(function).__name__}")
    return cast(Function, functools.update_wrapper(_make_jit(function, _reads), function, updated=()))
