"""What the kernels from text share: which queue a call runs on, and their source."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

import isokern as ik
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


def stage_info(kernel: Any, parameters: Sequence[ik.KernelParameter], context: Context) -> SimpleNamespace:
    """The original has one for each stage. Here all are in the one text that the device compiles."""
    device = context._core
    samples = [ik.empty(1, p.dtype, device) if p.is_array else np.zeros((), p.dtype)[()] for p in parameters]
    program = SimpleNamespace(source=kernel.source(*samples, device=device))
    return SimpleNamespace(source=program.source, program=program, kernel=SimpleNamespace(program=program))
