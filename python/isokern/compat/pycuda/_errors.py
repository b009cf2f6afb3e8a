"""PyCUDA's exceptions, and the core's as those."""

import builtins

import isokern as ik

__all__ = ["CompileError", "Error", "LaunchError", "LogicError", "MemoryError", "RuntimeError"]


class Error(Exception):
    pass


class CompileError(Error):
    def __init__(self, msg: str) -> None:
        super().__init__(msg)
        self.msg = self.stderr = msg
        self.stdout, self.command_line = "", None


class LaunchError(Error):
    pass


class LogicError(Error):
    pass


class MemoryError(Error, builtins.MemoryError):
    pass


class RuntimeError(Error):
    pass


#: The core's exceptions that `translated` takes.
DEVICE_FAULTS = (ik.CompileError, ik.DeviceError, builtins.MemoryError)


def translated(error: Exception) -> Error:
    if isinstance(error, ik.CompileError):
        return CompileError(str(error))
    return MemoryError(str(error)) if isinstance(error, builtins.MemoryError) else LaunchError(str(error))
