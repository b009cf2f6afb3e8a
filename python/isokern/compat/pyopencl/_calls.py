"""What the kernels from text share: which queue a call runs on."""

from collections.abc import Sequence
from typing import Any

from isokern.compat.pyopencl._array import Array
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._queue import CommandQueue


def first_array(args: Sequence[Any]) -> Array | None:
    for value in args:
        if isinstance(value, Array):
            return value
    return None


def queue_of(args: Sequence[Any], context: Context) -> CommandQueue:
    for value in args:
        if isinstance(value, Array) and value.queue is not None:
            return value.queue
    return CommandQueue(context)
