"""Device memory, which is an isokern array of bytes, and copies between it and the host."""

import operator
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

import isokern as ik
from isokern import _core
from isokern.compat._array import host_bytes
from isokern.compat._unsupported import refuse
from isokern.compat.pycuda._contexts import current_device
from isokern.compat.pycuda._errors import DEVICE_FAULTS, LogicError, translated

__all__ = [
    "DeviceAllocation", "In", "InOut", "Out", "PointerHolderBase", "aligned_empty", "aligned_zeros",
    "from_device", "from_device_like", "mem_alloc", "mem_alloc_like", "memcpy_dtod", "memcpy_dtod_async",
    "memcpy_dtoh", "memcpy_dtoh_async", "memcpy_htod", "memcpy_htod_async", "memset_d8", "memset_d8_async",
    "memset_d16", "memset_d16_async", "memset_d32", "memset_d32_async", "pagelocked_empty",
    "pagelocked_empty_like", "pagelocked_zeros", "pagelocked_zeros_like", "to_device",
    "ArgumentHandler",
]  # fmt: skip

#: The allocations whose addresses a program has asked for.
_addressed: "weakref.WeakKeyDictionary[DeviceAllocation, int]" = weakref.WeakKeyDictionary()


class DeviceAllocation:
    """`int()` gives its address, on the CPU and CUDA. Expressions that read it then no longer fuse."""

    _raw: ik.RawArray | None

    def __init__(self, memory: ik.Array) -> None:
        self._memory: ik.Array | None = memory
        self._raw = ik.RawArray(memory)

    def _bytes(self) -> ik.Array:
        if self._memory is None:
            raise LogicError("the device memory was freed")
        return self._memory

    def free(self) -> None:
        self._bytes()
        _addressed.pop(self, None)
        self._memory = self._raw = None

    def __index__(self) -> int:
        if self._bytes().device.kind == "opencl":
            refuse("addresses of memory on an OpenCL device")
        if self not in _addressed:
            _addressed[self] = _core._export_address(self._bytes())
        return _addressed[self]


class PointerHolderBase:
    """A subclass's `get_pointer` gives an address within an allocation."""

    get_pointer: Callable[[], int]

    def __index__(self) -> int:
        return self.get_pointer()


def bytes_at(pointer: Any, count: int | None = None) -> ik.Array:
    """The memory at an allocation, an array or an address: `count` bytes, or all up to its end."""
    pointer = getattr(pointer, "gpudata", pointer)
    if isinstance(pointer, DeviceAllocation):
        memory = pointer._bytes()
    elif isinstance(pointer, ik.Array) or hasattr(pointer, "__cuda_array_interface__"):
        whole, offset = _core._underlying_memory(ik.asarray(pointer))
        memory = whole[offset:]
    else:
        address = operator.index(pointer)
        around = [
            a._bytes()[address - start :]
            for a, start in _addressed.items()
            if 0 <= address - start < a._bytes().size
        ]
        if not around:
            raise LogicError(f"{address:#x} is not an address in device memory that is still allocated")
        memory = max(around, key=len)
    if count is not None and not 0 <= count <= memory.size:
        raise LogicError(f"invalid argument: {count} bytes do not fit in device memory of {memory.size}")
    return memory if count is None or count == memory.size else memory[:count]


def mem_alloc(bytes: int) -> DeviceAllocation:
    if operator.index(bytes) <= 0:
        raise LogicError(f"cuMemAlloc failed: invalid argument, {bytes} bytes")
    try:
        return DeviceAllocation(ik.empty(bytes, np.uint8, current_device()))
    except DEVICE_FAULTS as error:
        raise translated(error) from None


def mem_alloc_like(ary: Any) -> DeviceAllocation:
    return mem_alloc(ary.nbytes)


def memcpy_htod(dest: Any, src: Any, stream: Any = None) -> None:
    host = host_bytes(src)
    bytes_at(dest, host.size)._write_bytes(host)


def memcpy_dtoh(dest: Any, src: Any, stream: Any = None) -> None:
    host = host_bytes(dest)
    try:
        bytes_at(src, host.size)._read_bytes(host)
    except DEVICE_FAULTS as error:
        raise translated(error) from None


def memcpy_dtod(dest: Any, src: Any, size: int, stream: Any = None) -> None:
    target = bytes_at(dest, size)
    target.fill(bytes_at(src, size).to_device(target.device))


def _memset(word: Any) -> Any:
    def memset(dest: Any, data: int, count: int, stream: Any = None) -> None:
        bytes_at(dest, count * np.dtype(word).itemsize).view(word).fill(data)

    return memset


memcpy_htod_async, memcpy_dtoh_async, memcpy_dtod_async = memcpy_htod, memcpy_dtoh, memcpy_dtod
memset_d8 = memset_d8_async = _memset(np.uint8)
memset_d16 = memset_d16_async = _memset(np.uint16)
memset_d32 = memset_d32_async = _memset(np.uint32)


def to_device(buffer: Any) -> DeviceAllocation:
    memory = mem_alloc(host_bytes(buffer).size)
    memcpy_htod(memory, buffer)
    return memory


def from_device(devptr: Any, shape: Any, dtype: Any, order: Any = "C") -> Any:
    host = np.empty(shape, dtype, order)
    memcpy_dtoh(host, devptr)
    return host


def from_device_like(devptr: Any, other_ary: Any) -> Any:
    return from_device(devptr, other_ary.shape, other_ary.dtype, "F" if other_ary.flags.fnc else "C")


def aligned_zeros(shape: Any, dtype: Any, order: Any = "C", alignment: int = 4096) -> Any:
    room = np.zeros(int(np.prod(shape)) * np.dtype(dtype).itemsize + alignment, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % alignment, order=order)


def pagelocked_zeros(shape: Any, dtype: Any, order: Any = "C", mem_flags: int = 0) -> Any:
    """Ordinary host memory: isokern stages copies by itself."""
    if mem_flags & 2:
        refuse("host memory that is mapped into the device")
    return np.zeros(shape, dtype, order)


def pagelocked_zeros_like(array: Any, mem_flags: int = 0) -> Any:
    return pagelocked_zeros(array.shape, array.dtype, "F" if array.flags.fnc else "C", mem_flags)


aligned_empty, pagelocked_empty, pagelocked_empty_like = (
    aligned_zeros,
    pagelocked_zeros,
    pagelocked_zeros_like,
)


class ArgumentHandler:
    """A host array as a kernel's argument."""

    goes_in = comes_out = True

    def __init__(self, array: Any) -> None:
        self.array = array


class In(ArgumentHandler):
    """Copied to the device before the kernel."""

    comes_out = False


class Out(ArgumentHandler):
    """Copied from the device after the kernel."""

    goes_in = False


class InOut(ArgumentHandler):
    """Copied both ways."""
