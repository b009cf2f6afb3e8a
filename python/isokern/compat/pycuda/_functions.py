"""A module's kernels."""

import enum
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import host_bytes, pending
from isokern.compat._unsupported import refuse
from isokern.compat.pycuda._array import GPUArray
from isokern.compat.pycuda._errors import DEVICE_FAULTS, LogicError, translated
from isokern.compat.pycuda._memory import ArgumentHandler, DeviceAllocation, bytes_at

__all__ = ["Function", "function_attribute"]


class function_attribute(enum.IntEnum):
    MAX_THREADS_PER_BLOCK = 0
    SHARED_SIZE_BYTES = 1
    CONST_SIZE_BYTES = 2
    LOCAL_SIZE_BYTES = 3
    NUM_REGS = 4


_AS_BYTES = {np.ndarray, np.void, np.complex64, np.complex128}


class Function:
    def __init__(self, kernel: ik.ProgramKernel, device: ik.Device) -> None:
        self._kernel, self._device = kernel, device
        self._is_pointer = [parameter.kind == "array" for parameter in kernel.parameters(device)]
        self.max_threads_per_block = min(device.max_group_threads, 1024)

    def _pointer(self, value: Any, results: list[tuple[ik.Array, Any]]) -> Any:
        if isinstance(value, ArgumentHandler):
            host = host_bytes(value.array)
            memory = (
                ik.asarray(host, device=self._device)
                if value.goes_in
                else ik.empty(host.size, np.uint8, self._device)
            )
            if value.comes_out:
                results.append((memory, host))
            return ik.RawArray(memory)
        if isinstance(value, np.ndarray):
            raise TypeError(f"{self._kernel.name}: a NumPy array needs In, Out or InOut around it")
        value = getattr(value, "gpudata", value)
        if isinstance(value, DeviceAllocation):
            return value._raw or value._bytes()
        is_null = value is None or (isinstance(value, int | np.integer) and value == 0)
        return None if is_null else ik.RawArray(bytes_at(value))

    def _launch(self, args: Sequence[Any], grid: Any, block: Any, shared: int) -> None:
        if len(args) != len(self._is_pointer):
            raise TypeError(
                f"{self._kernel.name} takes {len(self._is_pointer)} arguments, and {len(args)} were given"
            )
        values = list(args)
        results: list[tuple[ik.Array, Any]] = []
        k = 0
        for value in args:
            if self._is_pointer[k]:
                memory = value.gpudata if isinstance(value, GPUArray) else value
                values[k] = (type(memory) is DeviceAllocation and memory._raw) or self._pointer(
                    memory, results
                )
            elif type(value) in _AS_BYTES:
                values[k] = value.tobytes()
            k += 1
        try:
            self._kernel(*values, grid=grid, block=block, shared_bytes=shared, device=self._device)
            for memory, host in results:
                memory._read_bytes(host)
        except ValueError as error:
            raise LogicError(f"cuLaunchKernel failed: invalid argument: {error}") from None
        except DEVICE_FAULTS as error:
            raise translated(error) from None

    def _timed(self, args: Sequence[Any], grid: Any, block: Any, shared: int) -> float:
        pending.start()
        with ik.Profiler() as profiler:
            self._launch(args, grid, block, shared)
        return profiler.seconds("kernel")

    def __call__(
        self,
        *args: Any,
        block: Any = None,
        grid: Any = (1, 1),
        stream: Any = None,
        shared: int = 0,
        texrefs: Sequence[Any] = (),
        time_kernel: bool = False,
    ) -> float | None:
        """With `time_kernel`, it returns the kernel's seconds."""
        if block is None:
            raise ValueError("must specify block size")
        if texrefs:
            refuse("textures")
        if time_kernel:
            return self._timed(args, grid, block, shared or 0)
        self._launch(args, grid, block, shared or 0)
        return None

    def get_attribute(self, attribute: int) -> Any:
        return getattr(self, function_attribute(attribute).name.lower())

    def prepare(self, arg_types: Any, texrefs: Sequence[Any] = ()) -> "Function":
        """The kernel's own declaration says how each argument is converted."""
        if texrefs:
            refuse("textures")
        return self

    def prepared_call(self, grid: Any, block: Any, *args: Any, shared_size: int = 0) -> None:
        self._launch(args, grid, block, shared_size)

    def prepared_async_call(
        self, grid: Any, block: Any, stream: Any, *args: Any, shared_size: int = 0
    ) -> None:
        self._launch(args, grid, block, shared_size)

    def prepared_timed_call(self, grid: Any, block: Any, *args: Any, shared_size: int = 0) -> Any:
        """Returns a function that gives the kernel's seconds."""
        seconds = self._timed(args, grid, block, shared_size)
        return lambda: seconds

    def __getattr__(self, name: str) -> Any:
        refuse(f"pycuda.driver.Function.{name}")
