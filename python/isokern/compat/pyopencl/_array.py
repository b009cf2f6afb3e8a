"""The Array class."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern import _core
from isokern.compat._array import DeviceArray, bytes_spanned, checked_shape, items_in, pending, strides_for
from isokern.compat._types import stored
from isokern.compat._unsupported import refuse
from isokern.compat.pyopencl._constants import map_flags
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, translated
from isokern.compat.pyopencl._memory import Buffer, enqueue_map_buffer
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._queue import CommandQueue, Event, Events, enqueue_marker, holding

Allocator = Callable[[int], Buffer | None] | None
Queue = CommandQueue | None
SAME_QUEUE: Any = object()
_MOST_EVENTS = 12
_new, _add_pending = object.__new__, pending.add


class ArrayHasOffsetError(ValueError):
    """`data` was asked of an array that does not start its buffer."""


def wrap(a: ik.Array, context: Context, queue: Queue, allocator: Allocator = None) -> "Array":
    _add_pending(a)
    array = _new(Array)
    array._a, array.context, array.queue, array.allocator = a, context, queue, allocator
    return array


@functools.cache
def _takes_queue(constructor: Callable[..., None]) -> bool:
    parameters = inspect.signature(constructor).parameters
    return "_queue" in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


class Array(DeviceArray):
    """An n-dimensional array in a context. Expressions are lazy, and fuse."""

    context: Context
    queue: Queue
    _buffer: Buffer | None = None
    _events: list[Event] | None = None

    def __init__(
        self,
        cq: Context | CommandQueue | None,
        shape: Any,
        dtype: Any,
        order: str = "C",
        allocator: Allocator = None,
        data: Buffer | None = None,
        offset: int = 0,
        strides: Sequence[int] | None = None,
        events: list[Event] | None = None,
        _flags: Any = None,
        _fast: bool = False,
        _size: int | None = None,
        _context: Context | None = None,
        _queue: Queue = None,
    ) -> None:
        cq = cq or _queue or _context or (None if data is None else data.context)
        if isinstance(cq, CommandQueue):
            self.queue, self.context = cq, cq.context
        elif isinstance(cq, Context):
            self.queue, self.context = None, cq
        else:
            raise TypeError(f"cq may be a queue or a context, not {type(cq).__name__}")
        self.allocator, self._events, self._writes = allocator, events, 0
        shape, dtype = checked_shape(shape), stored(dtype)
        device = self.context._core
        try:
            if data is None and strides is None and allocator is None and order == "C":
                self._a = ik.empty(shape, dtype, device)
                return
            strides = strides_for(shape, dtype.itemsize, order) if strides is None else tuple(strides)
            size = bytes_spanned(shape, strides, dtype.itemsize)
            self._buffer = allocator(size) if data is None and allocator and size else data
            memory = ik.empty(size, np.uint8, device) if self._buffer is None else self._buffer._bytes()
        except DEVICE_FAULTS as error:
            raise translated(error) from None
        self._a = items_in(memory, shape, dtype, strides, offset)

    def _result(self, a: ik.Array) -> "Array":
        if holding and self.queue in holding:
            refuse("array operations on a queue that waits for a user event")
        _add_pending(a)
        if type(self) is not Array:
            return self._as_subclass(a)
        array = _new(Array)
        array._a, array.context, array.queue, array.allocator = a, self.context, self.queue, self.allocator
        return array

    def _view(self, a: ik.Array) -> "Array":
        array = (
            wrap(a, self.context, self.queue, self.allocator) if type(self) is Array else self._as_subclass(a)
        )
        array._buffer = self._buffer
        return array

    def _as_subclass(self, a: ik.Array) -> "Array":
        """Its constructor sees every new instance."""
        plain = wrap(a, self.context, self.queue)
        array = self._new_with_changes(plain.base_data, plain.offset, a.shape, plain.dtype, a.strides)
        array._a = a
        return array

    def _new_with_changes(
        self,
        data: Buffer | None,
        offset: int | None,
        shape: Any = None,
        dtype: Any = None,
        strides: Sequence[int] | None = None,
        queue: Queue = SAME_QUEUE,
        allocator: Allocator = SAME_QUEUE,
    ) -> "Array":
        """Subclasses of the original's Array call and override this."""
        shape, queue = self.shape if shape is None else shape, self.queue if queue is SAME_QUEUE else queue
        place: dict[str, Any] = (
            {"_queue": queue, "_context": self.context} if _takes_queue(type(self).__init__) else {}
        )
        return type(self)(
            None if place else queue or self.context,
            shape,
            self.dtype if dtype is None else dtype,
            allocator=self.allocator if allocator is SAME_QUEUE else allocator,
            strides=self.strides if strides is None else strides,
            data=data,
            offset=self.offset if offset is None else offset,
            **place,
        )

    def _new_like_me(self, dtype: Any = None, queue: Queue = None) -> "Array":
        return self._mapped(lambda a: ik.empty_like(a, None if dtype is None else stored(dtype)))._on(queue)

    def _take_turn(self) -> None:
        if holding and self.queue is not None:
            self.queue._take_turn()

    def _truth_dtype(self) -> Any:
        return np.int8

    def _on(self, queue: Queue) -> "Array":
        """For a new array, which nobody else has seen."""
        self.queue = queue or self.queue
        return self

    def _some_queue(self, queue: Queue = None) -> CommandQueue:
        return queue or self.queue or CommandQueue(self.context)

    def _after(self, wait_for: Events) -> None:
        if wait_for:
            self._some_queue()._take_turn(wait_for)

    @property
    def base_data(self) -> Buffer | None:
        """The buffer that holds the items. None if there are no bytes."""
        if self._buffer is None and (memory := _core._underlying_memory(self._a)[0]).size:
            self._buffer = Buffer._over(self.context, memory)
        return self._buffer

    @base_data.setter
    def base_data(self, buffer: Buffer | None) -> None:
        if buffer is not None and buffer is not self._buffer:
            self._a = items_in(buffer._bytes(), self.shape, self._a.dtype, self.strides, self.offset)
            self._buffer = buffer
            vars(self).pop("data", None)

    @property
    def offset(self) -> int:
        """Of the first item in `base_data`, in bytes."""
        start = 0 if self._buffer is None else _core._underlying_memory(self._buffer._bytes())[1]
        return _core._underlying_memory(self._a)[1] - start

    @functools.cached_property
    def data(self) -> Buffer | None:
        if self.offset:
            raise ArrayHasOffsetError("the array starts at an offset in its buffer: use base_data and offset")
        return self.base_data

    @property
    def events(self) -> list[Event]:
        """One for each write that has not been waited for."""
        if self._events is None:
            self._events = []
        if self._writes:
            queue = self._some_queue()
            event = enqueue_marker(queue) if queue._is_timed else Event(queue)
            self._events += [queue._last_start or event] * min(self._writes, _MOST_EVENTS)
            self._writes = 0
        del self._events[:-_MOST_EVENTS]
        return self._events

    @events.setter
    def events(self, events: list[Event]) -> None:
        self._events, self._writes = events, 0

    def add_event(self, evt: Event) -> None:
        self.events.append(evt)

    def finish(self) -> None:
        self._some_queue().finish()
        self._writes = 0
        self.events.clear()

    def with_queue(self, queue: Queue) -> "Array":
        if queue is not None and queue.context._core != self.context._core:
            raise AssertionError(
                f"the queue is on {queue.context._core}, and the array on {self.context._core}"
            )
        array = self._view(self._a)
        array.queue = queue
        return array

    def get(self, queue: Queue = None, ary: Any = None, async_: bool | None = None) -> Any:
        """The items as a NumPy array."""
        try:
            return self._download(ary)
        except DEVICE_FAULTS as error:
            raise translated(error) from None

    def get_async(self, queue: Queue = None, ary: Any = None) -> tuple[Any, Event]:
        return self._some_queue(queue)._run(lambda: self._download(ary))

    def set(self, ary: Any, queue: Queue = None, async_: bool | None = False) -> None:
        self._upload(ary)

    def map_to_host(
        self, queue: Queue = None, flags: int | None = None, is_blocking: bool = True, wait_for: Events = None
    ) -> Any:
        if self.base_data is None:
            mapped = self.get_async(queue)
        else:
            flags = map_flags.READ | map_flags.WRITE if flags is None else flags
            mapped = enqueue_map_buffer(
                self._some_queue(queue),
                self.base_data,
                flags,
                self.offset,
                self.shape,
                self.dtype,
                strides=self.strides,
                wait_for=wait_for,
            )
        return mapped[0] if is_blocking else mapped

    def copy(self, queue: Queue = SAME_QUEUE) -> "Array":
        result = self._copy()
        result.queue = self.queue if queue is SAME_QUEUE else queue
        return result

    def fill(self, value: Any, queue: Queue = None, wait_for: Events = None) -> "Array":
        self._after(wait_for)
        self._fill(value)
        return self

    def setitem(self, subscript: Any, value: Any, queue: Queue = None, wait_for: Events = None) -> None:
        self._after(wait_for)
        self[subscript] = value

    def astype(self, dtype: Any, queue: Queue = None) -> "Array":
        return self._astype(dtype)._on(queue)

    def mul_add(self, selffac: Any, other: "Array", otherfac: Any, queue: Queue = None) -> "Array":
        """`selffac * self + otherfac * other`"""
        return self._mul_add(selffac, other, otherfac)._on(queue)

    def reverse(self, queue: Queue = None) -> "Array":
        return self._reverse()._on(queue)

    def any(self, queue: Queue = None, wait_for: Events = None) -> "Array":
        self._after(wait_for)
        return self._result(self._a.any().view(np.int8))._on(queue)

    def all(self, queue: Queue = None, wait_for: Events = None) -> "Array":
        self._after(wait_for)
        return self._result(self._a.all().view(np.int8))._on(queue)

    def __repr__(self) -> str:
        text = repr(self._download())
        return f"cl.{type(self).__name__}{text.removeprefix('array')}"
