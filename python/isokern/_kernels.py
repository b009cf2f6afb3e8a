"""Kernels and elementwise functions that are written in Python.

The translator is imported at the first call.
"""

import functools
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from isokern import _core, _intrinsics
from isokern._typing import DeviceLike

__all__ = ["Kernel", "Vectorized", "kernel", "vectorize"]

_Shape = int | Sequence[int] | None


def _plain(function: Any, decorator: str) -> FunctionType:
    if not isinstance(function, FunctionType):
        raise TypeError(f"{decorator} takes a function made by def or lambda, not {type(function).__name__}")
    return function


class Kernel(_core._Launcher):
    """What `kernel` makes. `k(*args, shape=None, group=None, device=None)` runs the function for each index.

    The shape is by default the first array's.
    """

    __module__ = "isokern"

    def __init__(self, function: Callable[..., None]) -> None:
        self.function = _plain(function, "kernel")
        code = self.function.__code__
        has_more = code.co_kwonlyargcount or code.co_flags & 0xC  # *args and **kwargs
        super().__init__(2**32 if has_more else code.co_argcount)
        functools.update_wrapper(self, function, updated=())
        self._units: dict[object, Any] = {}

    def _bound(self, given: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        from isokern._translator import arguments

        own = {name: value for name, value in named.items() if name not in ("shape", "group", "device")}
        return arguments.in_order(self.function, given, own)

    def _lowered(self, argument: object) -> object:
        from isokern._translator import arguments

        return arguments.lowered(argument)

    def _translated(self, given: tuple[Any, ...], lowered: list[Any], rank: int, has_groups: bool) -> Any:
        from isokern._translator import kernels

        try:
            return kernels.compiled(self.function, given, lowered, rank, has_groups, self._units)
        except _core.CompileError as error:  # The translator's frames would only hide the user's line.
            raise error.with_traceback(None) from None

    def source(
        self, *args: Any, shape: _Shape = None, group: _Shape = None, device: DeviceLike = None, **named: Any
    ) -> str:
        """The OpenCL C that this call would run, on any device."""
        from isokern._translator import kernels

        return kernels.source(self.function, self._bound(args, named), shape, group is not None)

    def interpret(
        self, *args: Any, shape: _Shape = None, group: _Shape = None, device: DeviceLike = None, **named: Any
    ) -> None:
        """Run the call in Python itself, item by item on NumPy's scalars, so that `pdb` works."""
        from isokern._translator import interpreter

        interpreter.run_kernel(self.function, self._bound(args, named), shape, group)


class Vectorized:
    """What `vectorize` makes. A call broadcasts its arrays and is lazy, like `isokern.sin`."""

    __module__ = "isokern"

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = _plain(function, "vectorize")
        functools.update_wrapper(self, function, updated=())
        self._units: dict[object, Any] = {}

    def __call__(self, *args: Any, **named: Any) -> Any:
        from isokern._translator import vectorized

        if getattr(_intrinsics.current, "item", None):
            return self.function(*args, **named)
        try:
            return vectorized.call(self.function, args, named, self._units)
        except _core.CompileError as error:
            raise error.with_traceback(None) from None

    def source(self, *args: Any, **named: Any) -> str:
        """The OpenCL C functions that this call adds to an expression's kernel."""
        from isokern._translator import vectorized

        return vectorized.source(self.function, args, named)

    def interpret(self, *args: Any, **named: Any) -> Any:
        """The call's result from Python itself, item by item on NumPy's scalars, so that `pdb` works."""
        from isokern._translator import vectorized

        return vectorized.interpret(self.function, args, named)


def kernel(function: Callable[..., None]) -> Kernel:
    """Decorator: run a Python function on a device, once for each `index()` of a shape."""
    return Kernel(function)


def vectorize(function: Callable[..., Any]) -> Vectorized:
    """Decorator: make a Python function of numbers one of arrays, which broadcasts and fuses."""
    return Vectorized(function)
