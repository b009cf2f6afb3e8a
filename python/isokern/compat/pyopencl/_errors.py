"""PyOpenCL's exceptions, and the core's as those."""

import builtins
from typing import TypeVar

import isokern as ik
from isokern.compat._unsupported import UnsupportedError
from isokern.compat.pyopencl._constants import status_code

__all__ = [
    "CommandQueueUsedAfterExit", "CompilerWarning", "Error", "LogicError", "MemoryError",
    "RepeatedKernelRetrieval", "RuntimeError",
]  # fmt: skip


class Error(Exception):
    """`routine` failed with the status `code`."""

    routine = ""
    code: int = status_code.INVALID_VALUE

    @property
    def what(self) -> str:
        return str(self)


class MemoryError(Error, builtins.MemoryError):
    pass


class LogicError(Error):
    pass


class RuntimeError(Error):
    pass


class Absent(LogicError, UnsupportedError):
    """A feature that no device here has."""

    code = status_code.INVALID_OPERATION


class CompilerWarning(UserWarning):
    pass


class CommandQueueUsedAfterExit(UserWarning):
    pass


class RepeatedKernelRetrieval(UserWarning):
    pass


Kind = TypeVar("Kind", bound=Error)


def failure(kind: type[Kind], routine: str, status: str, reason: object) -> Kind:
    error = kind(f"{routine} failed: {status} - {reason}")
    error.routine, error.code = routine, getattr(status_code, status)
    return error


#: The core's exceptions that `translated` takes.
DEVICE_FAULTS = (ik.CompileError, ik.DeviceError, builtins.MemoryError)


def translated(error: Exception) -> Error:
    if isinstance(error, ik.CompileError):
        return failure(RuntimeError, "clBuildProgram", "BUILD_PROGRAM_FAILURE", f"\n\n{error}")
    if isinstance(error, builtins.MemoryError):
        return failure(MemoryError, "clCreateBuffer", "MEM_OBJECT_ALLOCATION_FAILURE", error)
    return failure(RuntimeError, "clFinish", "OUT_OF_RESOURCES", error)
