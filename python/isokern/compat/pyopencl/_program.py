"""Programs and their kernels."""

import functools
import os
import re
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import DeviceArray, host_bytes, in_memory_order
from isokern.compat._types import VectorArg
from isokern.compat._unsupported import refuse
from isokern.compat.pyopencl import _constants as constants
from isokern.compat.pyopencl._constants import Described
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, LogicError, failure, translated
from isokern.compat.pyopencl._memory import Buffer
from isokern.compat.pyopencl._platforms import Context, Device
from isokern.compat.pyopencl._queue import CommandQueue, Event, Events, enqueue_marker

__all__ = ["Kernel", "Program", "enqueue_nd_range_kernel", "enqueue_task"]

_UNSET: Any = object()


def build_options(options: Any) -> list[str]:
    given = [options] if isinstance(options, str | bytes) else options or ()
    return [*map(os.fsdecode, given), *filter(None, [os.environ.get("PYOPENCL_BUILD_OPTIONS")])]


def _kernel_property(name: str) -> property:
    return property(lambda program: Kernel(program, name))


class Program(Described):
    """Its kernels are its attributes, once it is built."""

    _info = constants.program_info

    def __init__(self, context: Context, source: str | bytes, binaries: Any = None) -> None:
        if binaries is not None or (
            isinstance(source, bytes) and source[:4] in (b"\x03\x02#\x07", b"\x07#\x02\x03")
        ):
            refuse("pyopencl.Program from binaries or SPIR-V")
        self.context, self.devices, self.num_devices = context, context.devices, context.num_devices
        self.source = source if isinstance(source, str) else source.decode(errors="replace")
        self._kernels: dict[str, tuple[ik.ProgramKernel, tuple[Any, ...]]] = {}
        self._built = {"status": -1, "options": "", "log": ""}

    def build(self, options: Any = None, devices: Any = None, cache_dir: Any = None) -> "Program":
        words, device = build_options(options), self.context._core
        try:
            program = ik.Program(self.source, words, language="opencl").build(device)
        except DEVICE_FAULTS as error:
            self._built = {"status": -2, "options": " ".join(words), "log": str(error)}
            raise translated(error) from None
        self._built = {"status": 0, "options": " ".join(words), "log": ""}
        self._kernels = {}
        for name in program.kernel_names:
            kernel = program.kernel(name)
            # For each argument, the NumPy scalar type that needs no conversion.
            types = [
                p.dtype.type if p.kind == "value" and p.dtype and not p.dtype.names else None
                for p in kernel.parameters(device)
            ]
            self._kernels[name] = kernel, tuple(types)
        # Programs fetch a kernel for each call, and properties cost far less than __getattr__.
        own = {name: _kernel_property(name) for name in self._kernels if name not in dir(self)}
        self.__class__ = type(type(self).__name__, (type(self),), own)
        return self

    @property
    def kernel_names(self) -> str:
        return ";".join(self._kernels)

    @property
    def num_kernels(self) -> int:
        return len(self._kernels)

    def all_kernels(self) -> list["Kernel"]:
        return [Kernel(self, name) for name in self._kernels]

    def get_build_info(self, device: Device, param: int) -> Any:
        return self._built[constants.program_build_info.to_string(param).lower()]

    def __getattr__(self, name: str) -> "Kernel":
        if name in ("binaries", "binary_sizes", "compile", "int_ptr"):
            refuse(f"pyopencl.Program.{name}")
        raise AttributeError(f"{name!r} was not found as a program info attribute or as a kernel name")


class Kernel(Described):
    _info = constants.kernel_info
    _dtypes: Sequence[Any] | None = None
    _offsets: Sequence[bool] | None = None
    _arguments: list[Any] | None = None

    def __init__(self, program: Program, name: str) -> None:
        if name not in program._kernels:
            status = "INVALID_PROGRAM_EXECUTABLE" if program._built["status"] else "INVALID_KERNEL_NAME"
            raise failure(LogicError, "clCreateKernel", status, f"the program has no built kernel {name!r}")
        self.program, self.function_name = program, name
        self._kernel, self._types = program._kernels[name]

    @property
    def context(self) -> Context:
        return self.program.context

    @property
    def num_args(self) -> int:
        return len(self._types)

    def get_work_group_info(self, param: int, device: Device) -> Any:
        """The sizes of its memory read as 0."""
        if param == constants.kernel_work_group_info.WORK_GROUP_SIZE:
            return device.max_work_group_size
        if param == constants.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
            return 32 if device._core.is_gpu else 8
        if param in (
            constants.kernel_work_group_info.LOCAL_MEM_SIZE,
            constants.kernel_work_group_info.PRIVATE_MEM_SIZE,
        ):
            return 0
        if param == constants.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE:
            pattern = rf"reqd_work_group_size\s*\(([\d\s,]+)\)[^;{{]*\b{self.function_name}\s*\("
            found = re.search(pattern, self.program.source)
            return [int(size) for size in found[1].split(",")] if found else [0, 0, 0]
        refuse(f"pyopencl.kernel_work_group_info.{constants.kernel_work_group_info.to_string(param, '%#x')}")

    def set_scalar_arg_dtypes(self, dtypes: Sequence[Any]) -> None:
        """None for a buffer. Python's numbers can then be given for the others.

        A VectorArg stands for an Array, which `with_offset` fills two arguments: its buffer and its offset.
        """
        flat: list[Any] = []
        for dtype in dtypes:
            is_array = isinstance(dtype, VectorArg)
            flat += [None, *[np.int64] * dtype.with_offset] if is_array else [dtype]
        if len(flat) != self.num_args:
            raise TypeError(
                f"{self.function_name} has {self.num_args} arguments, and {len(flat)} dtypes were given"
            )
        self._dtypes = [None if dtype is None else np.dtype(dtype) for dtype in flat]
        self._offsets = (
            [isinstance(dtype, VectorArg) and dtype.with_offset for dtype in dtypes]
            if len(flat) > len(dtypes)
            else None
        )

    set_arg_types = set_scalar_arg_dtypes

    def _converted(self, k: int, value: Any) -> Any:
        """As in OpenCL, a value is its bytes."""
        if isinstance(value, Buffer):
            return ik.RawArray(value._bytes(routine="clSetKernelArg"))
        if self._dtypes and (dtype := self._dtypes[k]) is not None:
            if dtype.type is self._types[k] and type(value) in (int, float):
                return value
            return np.asarray(value._download() if isinstance(value, DeviceArray) else value, dtype).tobytes()
        if value is None or isinstance(value, ik.LocalMemory):
            return value
        if isinstance(value, DeviceArray):
            return ik.RawArray(in_memory_order(value._a))
        try:
            return host_bytes(value).tobytes()
        except TypeError:
            reason = f"argument {k + 1} is a {type(value).__name__}, which has no size: use a NumPy scalar"
            raise failure(LogicError, "Kernel.set_arg", "INVALID_VALUE", reason) from None

    def set_arg(self, index: int, arg: Any) -> None:
        self._set(index, self._converted(index, arg) if 0 <= index < self.num_args else None)

    def _set(self, index: int, value: Any) -> None:
        if not 0 <= index < self.num_args:
            raise failure(LogicError, "clSetKernelArg", "INVALID_ARG_INDEX", f"there is no argument {index}")
        if self._arguments is None:
            self._arguments = [_UNSET] * self.num_args
        self._arguments[index] = value

    # Generated code, such as loopy's, calls these three with a flat tuple of indices and values.
    def _set_arg_multi(self, entries: Sequence[Any]) -> None:
        for k in range(0, len(entries), 2):
            self.set_arg(entries[k], entries[k + 1])

    def _set_arg_buf_multi(self, entries: Sequence[Any]) -> None:
        for k in range(0, len(entries), 2):
            self._set(entries[k], host_bytes(entries[k + 1]).tobytes())

    def _set_arg_buf_pack_multi(self, entries: Sequence[Any]) -> None:
        for k in range(0, len(entries), 3):
            self._set(entries[k], struct.pack(entries[k + 1].replace(b"c", b"b"), entries[k + 2]))

    def set_args(self, *args: Any) -> None:
        types = self._types
        if self._offsets and len(args) == len(self._offsets):
            args = tuple(
                part
                for arg, has in zip(args, self._offsets, strict=True)
                for part in ((arg.base_data, arg.offset) if has else (arg,))
            )
        if len(args) != len(types):
            raise TypeError(f"{self.function_name} takes {len(types)} arguments, and {len(args)} were given")
        values = list(args)
        k = 0
        for value in args:
            kind = type(value)
            if kind is not types[k]:
                values[k] = (kind is Buffer and value._raw) or self._converted(k, value)
            k += 1
        self._arguments = values

    def __call__(
        self,
        queue: CommandQueue,
        global_size: Any,
        local_size: Any,
        *args: Any,
        global_offset: Any = None,
        wait_for: Events = None,
        g_times_l: bool = False,
        allow_empty_ndrange: bool = False,
    ) -> Event:
        self.set_args(*args)
        return self._launch(queue, global_size, local_size, global_offset, wait_for, g_times_l)

    def _launch(
        self, queue: CommandQueue, items: Any, group: Any, offset: Any, wait_for: Events, g_times_l: bool
    ) -> Event:
        if g_times_l and group is not None:
            rank = max(len(items), len(group))
            group = (*group, 1, 1)[:rank]
            items = [count * size for count, size in zip((*items, 1, 1), group, strict=False)]
        if 0 in items:
            return enqueue_marker(queue, wait_for)
        kernel, values, device = self._kernel, self._arguments or (), queue.context._core
        try:
            if wait_for or queue._is_watched:
                sizes = {"global_size": items, "local_size": group, "offset": offset}
                return queue._submit(functools.partial(kernel, *values, **sizes, device=device), wait_for)
            kernel(*values, global_size=items, local_size=group, offset=offset, device=device)
        except TypeError as error:
            status = "INVALID_ARG_SIZE" if "kernel '" in str(error) else "INVALID_VALUE"
            raise failure(LogicError, "clSetKernelArg", status, error) from None
        except ValueError as error:
            raise failure(LogicError, "clEnqueueNDRangeKernel", "INVALID_WORK_GROUP_SIZE", error) from None
        except DEVICE_FAULTS as error:
            raise translated(error) from None
        return queue._untimed


def enqueue_nd_range_kernel(
    queue: CommandQueue,
    kernel: Kernel,
    global_work_size: Any,
    local_work_size: Any,
    global_work_offset: Any = None,
    wait_for: Events = None,
    g_times_l: bool = False,
    allow_empty_ndrange: bool = False,
) -> Event:
    if kernel.num_args and any(value is _UNSET for value in kernel._arguments or [_UNSET]):
        raise failure(
            LogicError, "clEnqueueNDRangeKernel", "INVALID_KERNEL_ARGS", "an argument was never set"
        )
    return kernel._launch(queue, global_work_size, local_work_size, global_work_offset, wait_for, g_times_l)


def enqueue_task(queue: CommandQueue, kernel: Kernel, wait_for: Events = None) -> Event:
    return enqueue_nd_range_kernel(queue, kernel, (1,), (1,), wait_for=wait_for)
