"""Strict mode, and the warning that stands in for its error elsewhere."""

import contextlib
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from isokern import _core

__all__ = ["HostFallbackWarning", "strict"]


class HostFallbackWarning(UserWarning):
    """A `numpy.` call on isokern arrays ran on host copies, so its result is outside the promise."""

    __module__ = "isokern"


@contextlib.contextmanager
def strict(enabled: bool = True) -> Iterator[None]:
    """In this thread, `numpy.` calls stay on the device, and what would leave the promise is a StrictError.

    It is also a decorator. `strict(False)` lifts it for a while.
    """
    scope = _core._StrictScope(bool(enabled))
    try:
        yield
    finally:
        scope.close()


def _users_level() -> int:
    frame: Any = sys._getframe(1)
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("isokern", "numpy"):
        frame, level = frame.f_back, level + 1
    return level


def note_fallback(call: str, lack: str | None, instead: str | None) -> None:
    """Before `call` runs on the host. Isokern has either a `lack`, or something to use `instead`."""
    if _core.is_strict():
        raise _core.StrictError(
            f"strict mode: {call} would run on the host, since {lack}. To allow that, pass it `array.get()`"
        )
    advice = lack or f"{instead} stays on the device"
    message = f"{call} copies its arrays to the host and gives a NumPy result; {advice}"
    warnings.warn(message, HostFallbackWarning, _users_level())
    _core._count_host_fallback()
