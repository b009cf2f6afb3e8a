"""Queues and events. All queues of a device are its one in-order queue."""

import functools
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import isokern as ik
from isokern.compat._array import finish, pending
from isokern.compat.pyopencl import _constants as constants
from isokern.compat.pyopencl._constants import Described
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, LogicError, RuntimeError, failure, translated
from isokern.compat.pyopencl._platforms import Context, Device

__all__ = [
    "CommandQueue", "Event", "NannyEvent", "enqueue_barrier", "enqueue_marker", "enqueue_wait_for_events",
    "wait_for_events",
]  # fmt: skip

Events = Sequence["Event"] | None


class Profile(NamedTuple):
    """In nanoseconds."""

    queued: int
    submit: int
    start: int
    end: int
    complete: int


@functools.cache
def _origin(device: ik.Device) -> tuple[ik.Event, int]:
    """One moment, on the device's clock and on the host's."""
    event = ik.Event(device)
    event.wait()
    return event, time.monotonic_ns()


class Event(Described):
    """Waiting for one waits for all the work given to its device so far, lazy results included."""

    _info = constants.event_info
    _timing: tuple[int, ik.Profiler, ik.Event] | None = None

    def __init__(self, queue: "CommandQueue") -> None:
        self.command_queue = queue

    def wait(self) -> "Event":
        self.command_queue.finish()
        return self

    @property
    def context(self) -> Context:
        return self.command_queue.context

    @property
    def command_execution_status(self) -> int:
        self.wait()
        return int(constants.command_execution_status.COMPLETE)

    @functools.cached_property
    def profile(self) -> Profile:
        if self._timing is None:
            reason = "the queue was made without PROFILING_ENABLE"
            raise failure(RuntimeError, "clGetEventProfilingInfo", "PROFILING_INFO_NOT_AVAILABLE", reason)
        queued, profiler, done = self._timing
        origin, origin_time = _origin(self.context._core)
        end = origin_time + round(1e9 * done.seconds_since(origin))
        # The profiler leaves out the time that a first call spends compiling.
        start = end - round(1e9 * sum(map(profiler.seconds, ("upload", "kernel", "download"))))
        return Profile(min(queued, start), min(queued, start), start, end, end)

    def get_profiling_info(self, param: int) -> Any:
        return getattr(self.profile, constants.profiling_info.to_string(param).lower())

    def set_callback(self, type: int, cb: Callable[[int], Any]) -> None:
        threading.Thread(target=lambda: cb(self.command_execution_status)).start()


NannyEvent = Event


class CommandQueue(Described):
    _info = constants.command_queue_info

    def __init__(self, context: Context, device: Device | None = None, properties: Any = None) -> None:
        if not isinstance(context, Context):
            raise TypeError(f"a CommandQueue takes a Context, not {type(context).__name__}")
        if device is not None and device not in context.devices:
            raise failure(LogicError, "CommandQueue", "INVALID_DEVICE", f"{device} is not in the context")
        if isinstance(properties, Sequence):  # OpenCL 2's list of keys and values.
            keyed = dict(zip(properties[::2], properties[1::2], strict=False))
            properties = keyed.get(constants.command_queue_info.PROPERTIES)
        self.context, self.device, self.properties = context, device or context.devices[0], properties or 0
        self._is_timed = bool(self.properties & constants.command_queue_properties.PROFILING_ENABLE)
        self._untimed = Event(self)  # Such events are all alike, so calls share one.
        self._last_start: Event | None = None  # Of the lazy results that a timed queue started last.

    def _timed(self, work: Callable[[], Any]) -> tuple[Any, Event]:
        _origin(self.context._core)
        event, queued, profiler = Event(self), time.monotonic_ns(), ik.Profiler()
        with profiler:
            result = work()
        event._timing = queued, profiler, ik.Event(self.context._core)
        return result, event

    def _start_pending(self) -> None:
        launches = ik.counters()["launches"]
        event = self._timed(pending.start)[1]
        if ik.counters()["launches"] != launches:
            self._last_start = event

    def _run(self, work: Callable[[], Any], wait_for: Events = None) -> tuple[Any, Event]:
        """What `work` returns, and its event."""
        try:
            for event in wait_for or ():
                if event.context._core != self.context._core:
                    event.wait()
            if not self._is_timed:
                return work(), self._untimed
            self._start_pending()  # Earlier work is no part of this event's time.
            return self._timed(work)
        except DEVICE_FAULTS as error:
            raise translated(error) from None

    def flush(self) -> None:
        self._run(pending.start)

    def finish(self) -> None:
        try:
            if self._is_timed:
                self._start_pending()
            finish(self.context._core)
        except DEVICE_FAULTS as error:
            raise translated(error) from None

    def _get_cl_version(self) -> tuple[int, int]:
        return 1, 2

    def __enter__(self) -> "CommandQueue":
        return self

    def __exit__(self, *details: object) -> None:
        self.finish()


def enqueue_marker(queue: CommandQueue, wait_for: Events = None) -> Event:
    return queue._run(pending.start, wait_for)[1]


enqueue_barrier = enqueue_marker


def enqueue_wait_for_events(queue: CommandQueue, events: Events) -> None:
    enqueue_marker(queue, events)


def wait_for_events(events: Iterable[Event]) -> None:
    for queue in {event.command_queue for event in events}:
        queue.finish()
