"""Runs a kernel's function in Python itself, on host copies of its arrays."""

import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from types import FunctionType
from typing import Any

import numpy as np

from isokern import _core
from isokern._intrinsics import Item, current
from isokern._translator import arguments
from isokern._translator.values import like

_BLOCK = 1024


class _Draw:
    def __init__(self, drawn: arguments.Drawn) -> None:
        state = {"engine": drawn.engine, "seed": int(drawn.seed), "draws": int(drawn.number)}

        @functools.lru_cache(64)
        def block(method: str, number: int, *rest: Any) -> Any:
            whole = getattr(_core.Generator(state, "cpu"), method)((number + 1) * _BLOCK, *rest)
            return whole[-_BLOCK:].copy().get()

        self._item: Any = lambda method, index, *rest: block(method, int(index) // _BLOCK, *rest)[
            index % _BLOCK
        ]

    def uniform_at(self, index: int, dtype: Any = np.float32) -> Any:
        return self._item("uniform", index, dtype)

    def normal_at(self, index: int, dtype: Any = np.float32) -> Any:
        return self._item("normal", index, dtype)

    def bits_at(self, index: int) -> Any:
        return self._item("integers", index, np.uint32, 0, 2**32)


class _Terms:
    """Stands for an Accumulator."""

    def __init__(self, accumulator: _core.Accumulator) -> None:
        self._accumulator, self._places = (
            accumulator,
            np.arange(accumulator.bins.size).reshape(accumulator.shape),
        )
        self.shape, self.ndim, self.size = self._places.shape, self._places.ndim, self._places.size
        self._terms: list[tuple[int, Any]] = []

    def __len__(self) -> int:
        return len(self._places)

    def add(self, index: Any, values: Any) -> None:
        self._terms.append((int(self._places[index]), self._accumulator.dtype.type(values)))

    def finish(self) -> None:
        if self._terms:
            places, values = zip(*self._terms, strict=True)
            self._accumulator.add(
                np.unravel_index(places, self.shape) if self.shape else (), np.array(values)
            )


def _on_host(argument: Any, copies: dict[int, tuple[Any, Callable[[], None]]]) -> Any:
    """`copies` gets what stands for each array, and what hands its changes back."""
    if isinstance(argument, _core.Array | _core.Accumulator) and id(argument) in copies:
        return copies[id(argument)][0]
    if isinstance(argument, _core.Accumulator):
        copies[id(argument)] = (terms := _Terms(argument)), terms.finish
        return terms
    if isinstance(argument, _core.Array):
        host = np.array(argument.get())
        before = host.tobytes()
        seen = host.view(np.recarray) if host.dtype.names else host
        copies[id(argument)] = (
            seen,
            lambda: None if host.tobytes() == before else argument.__setitem__(..., host),
        )
        return seen
    if isinstance(argument, np.void):
        return np.array([argument]).view(np.recarray)[0]
    plain = (
        argument
        if arguments.is_direct(argument) or isinstance(argument, np.ndarray)
        else arguments.lowered(argument)
    )
    if isinstance(plain, arguments.Drawn):
        return _Draw(plain)
    return like(plain, [_on_host(item, copies) for item in plain]) if isinstance(plain, tuple) else plain


def called(function: FunctionType, given: Sequence[Any]) -> Any:
    """`given` has one item for each parameter."""
    code = function.__code__
    positional, rest = list(given[: code.co_argcount]), list(given[code.co_argcount :])
    positional += rest.pop(0) if code.co_flags & inspect.CO_VARARGS else ()
    return function(*positional, **dict(zip(code.co_varnames[code.co_argcount :], rest, strict=False)))


def _run_item(item: Item, run: Callable[[], object]) -> None:
    outer, current.item = getattr(current, "item", None), item
    try:
        with np.errstate(all="ignore"):
            run()
    finally:
        current.item = outer


def _run_group(items: Sequence[Item], run: Callable[[], object]) -> None:
    """Each item has a thread. They take turns, from barrier to barrier."""
    paused, ends = threading.Semaphore(0), [Future[None]() for _ in items]
    turns = [threading.Semaphore(0) for _ in items]

    def work(item: Item, turn: threading.Semaphore, end: Future[None]) -> None:
        def wait() -> None:
            paused.release()
            turn.acquire()
            if end.cancelled():
                raise SystemExit

        item.wait = wait
        try:
            _run_item(item, run)
            end.set_result(None)
        except BaseException as error:
            if not end.cancelled():
                end.set_exception(error)
        paused.release()

    try:
        for item, turn, end in zip(items, turns, ends, strict=True):
            threading.Thread(target=work, args=(item, turn, end), daemon=True).start()
            _await(paused, end)
        while waiting := [(turn, end) for turn, end in zip(turns, ends, strict=True) if not end.done()]:
            for turn, end in waiting:
                turn.release()
                _await(paused, end)
    finally:
        for turn, end in zip(turns, ends, strict=True):
            end.cancel()
            turn.release()


def _await(paused: threading.Semaphore, end: Future[None]) -> None:
    paused.acquire()
    if end.done():
        end.result()


def run_kernel(function: Any, given: Sequence[Any], shape: Any, group: Any) -> None:
    shape, copies = arguments.shape_of(given, shape), dict[int, tuple[Any, Callable[[], None]]]()
    run = functools.partial(called, function, _on_host(tuple(given), copies))
    if group is None:
        for index in np.ndindex(shape):
            _run_item(Item(index), run)
    else:
        group = np.broadcast_shapes(group)
        if (
            len(group) != len(shape)
            or len(shape) > 3
            or any(n == 0 or extent % n for extent, n in zip(shape, group, strict=True))
        ):
            raise ValueError(f"the group {group} must divide the shape {shape}, of up to three axes")
        for place in np.ndindex(*np.floor_divide(shape, group)):
            shared: dict[object, Any] = {}
            indices = (
                tuple(p * n + k for p, n, k in zip(place, group, local, strict=True))
                for local in np.ndindex(group)
            )
            _run_group([Item(index, group, shared) for index in indices], run)
    for _, finish in copies.values():
        finish()
