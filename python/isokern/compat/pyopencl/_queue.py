"""Queues and events. All queues of a device are its one in-order queue."""

import builtins
import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import isokern as ik
from isokern.compat._array import finish, pending
from isokern.compat.pyopencl import _constants as constants
from isokern.compat.pyopencl._constants import Described
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, LogicError, RuntimeError, failure, translated
from isokern.compat.pyopencl._platforms import Context, Device

__all__ = [
    "CommandQueue", "Event", "NannyEvent", "UserEvent", "enqueue_barrier", "enqueue_marker",
    "enqueue_wait_for_events", "wait_for_events",
]  # fmt: skip

Events = Sequence["Event"] | None
_STATUS = constants.command_execution_status

#: The queues that hold commands back for a user event. `_change` guards them, and tells when one moves.
holding: set["CommandQueue"] = set()
_change = threading.Condition()


def _wait_until(is_free: Callable[[], bool]) -> None:
    with _change:
        while not is_free():
            if threading.active_count() == 1:
                raise builtins.RuntimeError(
                    "this waits for a user event, and no other thread could set its status"
                )
            _change.wait(0.5)


def _run_what_is_free() -> None:
    with _change:
        try:
            while any([queue._run_first_held() for queue in list(holding)]):
                pass
        finally:
            _change.notify_all()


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
    _status: int = _STATUS.COMPLETE  # As far as the host knows. Below zero, it has failed.

    def __init__(self, queue: "CommandQueue") -> None:
        self.command_queue = queue

    def wait(self) -> "Event":
        if self._status:
            self._wait_for_host()
        self.command_queue._drain()
        return self

    def _wait_for_host(self) -> None:
        _wait_until(lambda: self._status <= 0)
        if self._status:
            reason = f"a user event has the status {self._status}"
            raise failure(
                RuntimeError, "clWaitForEvents", "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", reason
            )

    @property
    def context(self) -> Context:
        return self.command_queue.context

    @property
    def command_execution_status(self) -> int:
        return self._status or self.wait()._status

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
        def call_back() -> None:
            _wait_until(lambda: self._status <= 0)
            cb(self.command_execution_status)

        threading.Thread(target=call_back, daemon=self._status > 0).start()


NannyEvent = Event


class UserEvent(Event):
    """The host holds back kernels and copies that wait for it, and those behind them in their queue."""

    _status = _STATUS.SUBMITTED

    def __init__(self, context: Context) -> None:
        super().__init__(CommandQueue(context))

    def set_status(self, status: int) -> None:
        if self._status <= 0 or status > 0:
            raise failure(
                LogicError,
                "clSetUserEventStatus",
                "INVALID_VALUE" if status > 0 else "INVALID_OPERATION",
                "the status is set once, to COMPLETE or a negative error",
            )
        self._status = status
        _run_what_is_free()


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
        self._is_watched = self._is_timed  # Commands must go through `_submit` or `_run`.
        self._held: deque[tuple[Callable[[], Any], Sequence[Event], Event]] = deque()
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

    def _take_turn(self, wait_for: Events = None) -> None:
        if self._held:
            _wait_until(lambda: not self._held)
        self._follow(wait_for)

    def _follow(self, events: Events) -> None:
        for event in events or ():
            if event._status or event.context._core != self.context._core:
                event.wait()

    def _submit(self, work: Callable[[], Any], wait_for: Events = None) -> Event:
        """For work whose result nobody needs now."""
        if not self._held and not (wait_for and any(event._status > 0 for event in wait_for)):
            return self._run(work, wait_for)[1]
        event = Event(self)
        with _change:
            event._status, self._is_watched = _STATUS.QUEUED, True
            self._held.append((work, list(wait_for or ()), event))
            holding.add(self)
            _run_what_is_free()
        return event

    def _run_first_held(self) -> bool:
        work, wait_for, event = self._held[0]
        if any(other._status > 0 for other in wait_for):
            return False
        status = constants.status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        try:
            if not any(other._status for other in wait_for):
                self._follow(wait_for)
                event._timing, status = self._run_now(work)[1]._timing, _STATUS.COMPLETE
        finally:
            event._status = status
            self._held.popleft()
            if not self._held:
                holding.remove(self)
                self._is_watched = self._is_timed
        return True

    def _run(self, work: Callable[[], Any], wait_for: Events = None) -> tuple[Any, Event]:
        """What `work` returns, and its event."""
        if wait_for or self._held:
            self._take_turn(wait_for)
        return self._run_now(work)

    def _run_now(self, work: Callable[[], Any]) -> tuple[Any, Event]:
        try:
            if not self._is_timed:
                return work(), self._untimed
            self._start_pending()  # Earlier work is no part of this event's time.
            return self._timed(work)
        except DEVICE_FAULTS as error:
            raise translated(error) from None

    def flush(self) -> None:
        self._run_now(pending.start)

    def finish(self) -> None:
        self._take_turn()
        self._drain()

    def _drain(self) -> None:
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
    return queue._submit(pending.start, wait_for)


enqueue_barrier = enqueue_marker


def enqueue_wait_for_events(queue: CommandQueue, events: Events) -> None:
    enqueue_marker(queue, events)


def wait_for_events(events: Iterable[Event]) -> None:
    for event in {event if event._status else event.command_queue: event for event in events}.values():
        event.wait()
