"""Devices, contexts, streams and events. All streams of a device are its one in-order queue."""

import enum
import functools
import threading
from typing import Any

import isokern as ik
from isokern.compat._array import finish, pending
from isokern.compat._unsupported import refuse
from isokern.compat.pycuda._errors import DEVICE_FAULTS, LogicError, translated

__all__ = [
    "Context", "Device", "Event", "Stream", "ctx_flags", "device_attribute", "event_flags", "init",
    "mem_get_info",
]  # fmt: skip


class ctx_flags(enum.IntFlag):
    SCHED_AUTO = 0
    SCHED_SPIN = 1
    SCHED_YIELD = 2
    SCHED_BLOCKING_SYNC = 4
    MAP_HOST = 8


class event_flags(enum.IntFlag):
    DEFAULT = 0
    BLOCKING_SYNC = 1
    DISABLE_TIMING = 2


class device_attribute(enum.IntEnum):
    MAX_THREADS_PER_BLOCK = 1
    MAX_BLOCK_DIM_X = 2
    MAX_BLOCK_DIM_Y = 3
    MAX_BLOCK_DIM_Z = 4
    MAX_GRID_DIM_X = 5
    MAX_GRID_DIM_Y = 6
    MAX_GRID_DIM_Z = 7
    MAX_SHARED_MEMORY_PER_BLOCK = 8
    TOTAL_CONSTANT_MEMORY = 9
    WARP_SIZE = 10
    MULTIPROCESSOR_COUNT = 16
    COMPUTE_CAPABILITY_MAJOR = 75
    COMPUTE_CAPABILITY_MINOR = 76

    def __str__(self) -> str:
        return self.name


def init(flags: int = 0) -> None:
    _devices()


@functools.cache
def _devices() -> list[ik.Device]:
    default = ik.default_device()
    return [default, *(d for d in ik.devices() if d.kind == default.kind == "cuda" and d != default)]


class Device:
    """Number 0 is isokern's default device. If that is CUDA's, the other GPUs follow."""

    def __init__(self, number: int) -> None:
        if not 0 <= number < self.count():
            raise LogicError(f"cuDeviceGet failed: invalid device ordinal {number}; there are {self.count()}")
        self._core = _devices()[number]

    @staticmethod
    def count() -> int:
        return len(_devices())

    def name(self) -> str:
        return self._core.model

    def total_memory(self) -> int:
        return self._core.memory_bytes

    def compute_capability(self) -> tuple[int, int]:
        """The level whose arithmetic and atomics the kernel language has, on every device."""
        return 6, 0

    def get_attributes(self) -> dict[device_attribute, int]:
        core = self._core
        threads = min(core.max_group_threads, 1024)
        limits = (threads, threads, threads, 64, 2**31 - 1, 65535, 65535, core.local_memory_bytes, 65536, 32)
        return dict(
            zip(device_attribute, (*limits, core.compute_units, *self.compute_capability()), strict=True)
        )

    def get_attribute(self, attribute: device_attribute) -> int:
        return self.get_attributes()[attribute]

    def __getattr__(self, name: str) -> int:
        if name.upper() not in device_attribute.__members__:
            refuse(f"pycuda.driver.Device.{name}")
        return self.get_attribute(device_attribute[name.upper()])

    def make_context(self, flags: int = 0) -> "Context":
        context = Context(self)
        context.push()
        return context

    def retain_primary_context(self) -> "Context":
        return Context(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and other._core == self._core

    def __hash__(self) -> int:
        return hash(self._core)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.contexts: list[Context] = []


_thread = _Thread()


def current_device() -> ik.Device:
    """That of this thread's context, or with none the default."""
    return _thread.contexts[-1]._device._core if _thread.contexts else _devices()[0]


def wait(device: ik.Device) -> None:
    try:
        finish(device)
    except DEVICE_FAULTS as error:
        raise translated(error) from None


class Context:
    def __init__(self, device: Device) -> None:
        self._device = device

    def push(self) -> None:
        _thread.contexts.append(self)

    @staticmethod
    def pop() -> None:
        if not _thread.contexts:
            raise LogicError("context::pop failed: this thread has no current context")
        _thread.contexts.pop()

    def detach(self) -> None:
        _thread.contexts = [context for context in _thread.contexts if context is not self]

    @staticmethod
    def get_current() -> "Context | None":
        return _thread.contexts[-1] if _thread.contexts else None

    @staticmethod
    def get_device() -> Device:
        return Device(_devices().index(current_device()))

    @staticmethod
    def synchronize() -> None:
        wait(current_device())

    def __getattr__(self, name: str) -> Any:
        refuse(f"pycuda.driver.Context.{name}")


def mem_get_info() -> tuple[int, int]:
    """The bytes that this process's arrays leave free, and all the bytes."""
    device = current_device()
    usage = device.memory_usage()
    return usage["limit"] - usage["in_use"], device.memory_bytes


class Stream:
    def __init__(self, flags: int = 0) -> None:
        self._device = current_device()

    def synchronize(self) -> None:
        wait(self._device)

    def is_done(self) -> bool:
        self.synchronize()
        return True

    def wait_for_event(self, event: "Event") -> None:
        if event._device != self._device:
            event.synchronize()

    def __getattr__(self, name: str) -> Any:
        refuse(f"pycuda.driver.Stream.{name}")


class Event:
    def __init__(self, flags: int = 0) -> None:
        self._device = current_device()
        self._mark: ik.Event | None = None

    def record(self, stream: Stream | None = None) -> "Event":
        """Marks all the work given so far, lazy results included."""
        pending.start()
        self._mark = ik.Event(self._device)
        return self

    def synchronize(self) -> "Event":
        if self._mark is not None:
            self._mark.wait()
        return self

    def query(self) -> bool:
        return self._mark is None or self._mark.done()

    def time_since(self, start: "Event") -> float:
        """In milliseconds."""
        if self._mark is None or start._mark is None:
            raise LogicError("cuEventElapsedTime failed: an event was never recorded")
        return 1e3 * self._mark.seconds_since(start._mark)

    def time_till(self, end: "Event") -> float:
        return end.time_since(self)
