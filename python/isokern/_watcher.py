"""Tells whether a stepper's rates would give the same expressions again.

Unlike `jit`, which the user asks for, this must never be wrong. So it goes by a list of what is known to be
harmless, and a function that can reach anything else is called at every stage.
"""

import builtins
import dis
import functools
import inspect
import operator
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from isokern import _core, _grid
from isokern._jit import _instructions

_VALUES = {int, float, complex, bool, str, type(None), slice, range, np.float32, np.float64, np.int64}
_VALUES |= {_core.Array, _core.Device, _core.ElementwiseKernel, _core.ReductionKernel}
_VALUES |= {_grid.Field, _grid.Grid, _grid.Formula, _grid.Spectral, _grid.StencilKernel}
_BUILTINS = "abs bool complex enumerate float int len list max min pow range reversed round sum tuple zip"
_HARMLESS_BUILTINS = {id(getattr(builtins, name)) for name in _BUILTINS.split()}
_EFFECTS = {"STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME", "LOAD_BUILD_CLASS"}
_IDLE_METHODS = {"__init__", "__post_init__", "__repr__", "__str__", "__eq__", "__contains__", "__replace__"}
_OUTWARD = "_", "load", "save", "set", "from", "gen", "memmap", "date", "Output"
_MOST_THINGS, _MOST_BYTES = 256, 4096
_ABSENT = object()


class _UnknownError(Exception):
    pass


class _Code(NamedTuple):
    has_effects: bool
    globals: tuple[str, ...]
    attributes: frozenset[str]


@functools.lru_cache(256)
def _read(code: CodeType) -> _Code:
    steps = list(_instructions(code))
    has_effects = any(
        step.opname in _EFFECTS or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        for step in steps
    )
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    attributes = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    return _Code(has_effects, tuple(names), frozenset(attributes))


@functools.lru_cache(256)
def _is_plain_class(kind: type) -> bool:
    """Whether its instances do nothing but hold attributes and have methods."""
    return all(
        base.__name__ == "SimpleNamespace"
        or (base.__flags__ >> 9 & 1 and not hasattr(base, "__slots__"))  # Python code has made it.
        and all(name in _IDLE_METHODS for name, x in vars(base).items() if name[:2] == "__" and callable(x))
        for base in kind.__mro__[:-1]
    )


def _is_from_a_library(thing: Any) -> bool:
    if isinstance(thing, np.dtype) or (isinstance(thing, type) and issubclass(thing, np.number)):
        return True
    module, name = getattr(thing, "__module__", None), getattr(thing, "__name__", "_")
    if isinstance(thing, np.ufunc) or module == "numpy":  # `vectorize` and its like wrap anything.
        return vars(np).get(name) is thing and callable(thing) and not name.startswith(_OUTWARD)
    if not callable(thing) or not isinstance(module, str) or name.startswith(_OUTWARD):
        return False
    is_known = module in ("math", "cmath") or module.partition(".")[0] == "isokern"
    return is_known and not isinstance(thing, MethodType)


def _ignores_the_time(rates: Any) -> bool:
    is_method = isinstance(rates, MethodType)
    function = rates.__func__ if is_method else rates
    if not isinstance(function, FunctionType) or function.__code__.co_argcount <= is_method:
        return False
    code = function.__code__
    time = code.co_varnames[is_method]
    return time not in code.co_cellvars and not any(
        "FAST" in step.opname and time in (step.argval if isinstance(step.argval, tuple) else [step.argval])
        for step in dis.get_instructions(code)
    )


class Watcher:
    def __init__(self, rates: Callable[..., Any]) -> None:
        self.rates = rates if _ignores_the_time(rates) else None
        self.attributes: set[str] = set()  # All that any of the functions names.
        self.things: list[Any] = []  # Compared by identity,
        self.contents: list[Any] = []  # and by equality.
        self.count = 0

    def version(self) -> int | None:
        """A number that changes with anything that the rates can read, or None if there is no telling."""
        if self.rates is None:
            return None
        things, contents, known = self.things, self.contents, -1
        try:
            while known != len(self.attributes):
                known, self.things, self.contents = len(self.attributes), [], []
                self.add(self.rates, set())
        except (_UnknownError, ValueError, RecursionError):  # An empty cell is a ValueError.
            self.rates, self.things = None, []
            return None
        is_same = len(things) == len(self.things) and all(map(operator.is_, things, self.things))
        self.count += not (is_same and contents == self.contents)
        return self.count

    def add(self, thing: Any, seen: set[int]) -> None:
        kind = type(thing)
        self.things.append(thing)
        if kind in _VALUES or id(thing) in seen or id(thing) in _HARMLESS_BUILTINS:
            return
        seen.add(id(thing))
        parts = self.parts_of(thing)
        if len(self.things) + len(parts) > _MOST_THINGS:
            raise _UnknownError
        self.contents.append(len(parts))
        for part in parts:
            if part is not _ABSENT:
                self.add(part, seen)

    def parts_of(self, thing: Any) -> list[Any]:
        kind: Any = type(thing)
        if kind is list or kind is tuple:
            return list(thing)
        if kind is dict:
            return [*thing, *thing.values()]
        if kind is MethodType:
            return [thing.__self__, thing.__func__]
        if kind is ModuleType:
            return [vars(thing).get(name, _ABSENT) for name in self.attributes]
        if kind is np.ndarray and thing.nbytes <= _MOST_BYTES and not thing.dtype.hasobject:
            self.contents.append((thing.dtype, thing.shape, thing.tobytes()))
            return []
        if kind is FunctionType and not str(thing.__globals__.get("__name__")).startswith("isokern"):
            return self.parts_of_function(thing)
        if _is_from_a_library(thing):
            return []
        if not _is_plain_class(kind) or kind is object:
            raise _UnknownError
        return [inspect.getattr_static(thing, name, _ABSENT) for name in self.attributes]

    def parts_of_function(self, function: FunctionType) -> list[Any]:
        code = _read(function.__code__)
        if code.has_effects or vars(function):
            raise _UnknownError
        self.attributes |= code.attributes
        return [
            *(function.__globals__.get(name, vars(builtins).get(name, _ABSENT)) for name in code.globals),
            *(cell.cell_contents for cell in function.__closure__ or ()),
            function.__defaults__,
            function.__kwdefaults__,
        ]
