"""Buffers, which are isokern arrays of bytes, and copies between them and the host."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern import _core
from isokern.compat._array import bytes_spanned, checked_shape, host_bytes, strides_for
from isokern.compat.pyopencl import _constants as constants
from isokern.compat.pyopencl._constants import Described, map_flags, mem_flags
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, LogicError, failure, translated
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._queue import CommandQueue, Event, Events, enqueue_marker

__all__ = [
    "Buffer", "LocalMemory", "MemoryMap", "MemoryObject", "MemoryObjectHolder", "enqueue_copy",
    "enqueue_copy_buffer", "enqueue_fill_buffer", "enqueue_map_buffer", "enqueue_migrate_mem_objects",
    "enqueue_read_buffer", "enqueue_write_buffer",
]  # fmt: skip

LocalMemory = ik.LocalMemory


class Buffer(Described):
    _info = constants.mem_info
    associated_memobject: "Buffer | None" = None
    hostbuf: Any = None
    offset = 0
    _raw: ik.RawArray | None

    def __init__(self, context: Context, flags: int, size: int = 0, hostbuf: Any = None) -> None:
        if (hostbuf is None) == bool(flags & (mem_flags.COPY_HOST_PTR | mem_flags.USE_HOST_PTR)):
            reason = "hostbuf goes with COPY_HOST_PTR or USE_HOST_PTR, and they with it"
            raise failure(LogicError, "clCreateBuffer", "INVALID_HOST_PTR", reason)
        host: Any = None if hostbuf is None else host_bytes(hostbuf)
        size = operator.index(size) or (0 if host is None else host.size)
        if host is not None and size > host.size:
            raise failure(
                LogicError, "Buffer", "INVALID_VALUE", f"{size} bytes is more than hostbuf's {host.size}"
            )
        device = context._core
        if not 0 < size <= device.memory_bytes:
            raise failure(LogicError, "clCreateBuffer", "INVALID_BUFFER_SIZE", f"{size} bytes")
        if flags & mem_flags.USE_HOST_PTR:
            self.hostbuf = hostbuf
        try:
            if host is None:
                memory = ik.empty(size, np.uint8, device)
            elif self.hostbuf is not None and device.kind == "cpu" and host.flags.writeable:
                memory = ik.from_dlpack(host[:size])
            else:
                memory = ik.asarray(host[:size], device=device)
        except DEVICE_FAULTS as error:
            raise translated(error) from None
        self._adopt(context, memory, flags)

    def _adopt(self, context: Context, memory: ik.Array, flags: int = mem_flags.READ_WRITE) -> None:
        self.context, self.flags, self.size = context, flags, memory.size
        self._memory: ik.Array | None = memory
        self._raw = ik.RawArray(memory)

    @classmethod
    def _over(cls, context: Context, memory: ik.Array) -> "Buffer":
        buffer = cls.__new__(cls)
        buffer._adopt(context, memory)
        return buffer

    def _bytes(self, offset: int = 0, count: int | None = None, routine: str = "Buffer") -> ik.Array:
        if self._memory is None:
            raise failure(LogicError, routine, "INVALID_MEM_OBJECT", "the buffer was released")
        count = self.size - offset if count is None else count
        if offset < 0 or count < 0 or offset + count > self.size:
            reason = f"{count} bytes at offset {offset} do not lie in a buffer of {self.size}"
            raise failure(LogicError, routine, "INVALID_VALUE", reason)
        return self._memory if count == self.size else self._memory[offset : offset + count]

    def release(self) -> None:
        self._bytes(routine="MemoryObject.release")
        self._memory = self._raw = None

    def get_sub_region(self, origin: int, size: int, flags: int = 0) -> "Buffer":
        part = Buffer._over(self.context, self._bytes(origin, size, "clCreateSubBuffer"))
        part.associated_memobject, part.offset, part.flags = self, origin, flags or self.flags
        return part

    def __getitem__(self, part: slice) -> "Buffer":
        start, stop, step = part.indices(self.size)
        if step != 1 or stop <= start:
            raise failure(
                LogicError, "Buffer.__getitem__", "INVALID_VALUE", "a slice must have step 1, and bytes"
            )
        return self.get_sub_region(start, stop - start)

    def get_host_array(self, shape: Any, dtype: Any, order: Any = "C") -> Any:
        if self.hostbuf is None:
            raise failure(LogicError, "get_host_array", "INVALID_VALUE", "the buffer lacks USE_HOST_PTR")
        return np.ndarray(shape, dtype, host_bytes(self.hostbuf), order=order)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Buffer) or self._memory is None or other._memory is None:
            return self is other
        same_start = _core._underlying_memory(self._memory)[1] == _core._underlying_memory(other._memory)[1]
        return same_start and self.size == other.size and ik.may_share_memory(self._memory, other._memory)

    def __hash__(self) -> int:
        return self.size


MemoryObject = MemoryObjectHolder = Buffer


def _box(memory: Any, origin: Sequence[int], region: Sequence[int], pitches: Sequence[int] | None) -> Any:
    """A rectangle of bytes, on the host or the device. x counts bytes."""
    x, y, z = (*origin, 0, 0)[:3]
    width, height, depth = (*region, 1, 1)[:3]
    row, plane = (*(pitches or ()), 0, 0)[:2]
    row = row or width
    shape, strides = (depth, height, width), (plane or row * height, row, 1)
    start = z * strides[0] + y * row + x
    if min(x, y, z, *shape, *strides) < 0 or start + bytes_spanned(shape, strides, 1) > memory.size:
        reason = f"the region {tuple(region)} at {tuple(origin)} does not lie in {memory.size} bytes"
        raise failure(LogicError, "enqueue_copy", "INVALID_VALUE", reason)
    if isinstance(memory, ik.Array):
        return ik.as_strided(memory, shape, strides, start)
    return np.lib.stride_tricks.as_strided(memory[start:], shape, strides)


def _between_buffers(
    dest: Buffer,
    src: Buffer,
    byte_count: int = -1,
    src_offset: int = 0,
    dst_offset: int = 0,
    dest_offset: int = 0,
) -> tuple[Any, Any]:
    dst_offset += dest_offset
    count = (
        min(src.size - src_offset, dest.size - dst_offset)
        if byte_count is None or byte_count < 0
        else byte_count
    )
    to, source = (
        dest._bytes(dst_offset, count, "clEnqueueCopyBuffer"),
        src._bytes(src_offset, count, "clEnqueueCopyBuffer"),
    )
    return to, source


def _between_boxes(
    dest: Buffer,
    src: Buffer,
    src_origin: Any,
    dst_origin: Any,
    region: Any,
    src_pitches: Any = None,
    dst_pitches: Any = None,
) -> tuple[Any, Any]:
    return _box(dest._bytes(), dst_origin, region, dst_pitches), _box(
        src._bytes(), src_origin, region, src_pitches
    )


def _with_host_box(
    buffer: Buffer,
    host: Any,
    buffer_origin: Any,
    host_origin: Any,
    region: Any,
    buffer_pitches: Any = None,
    host_pitches: Any = None,
) -> tuple[Any, Any]:
    return _box(buffer._bytes(), buffer_origin, region, buffer_pitches), _box(
        host, host_origin, region, host_pitches
    )


def _with_host(buffer: Buffer, host: Any, device_offset: int = 0) -> tuple[Any, Any]:
    return buffer._bytes(device_offset, host.size, "enqueue_copy"), host


def _download(source: ik.Array, host: Any) -> None:
    if host.flags.c_contiguous:
        source._read_bytes(host)
    else:
        host[...] = source.get()


def enqueue_copy(
    queue: CommandQueue,
    dest: Any,
    src: Any,
    *,
    wait_for: Events = None,
    is_blocking: bool = True,
    **kwargs: Any,
) -> Event:
    """Between buffers, or a buffer and the host. Only a user event delays a copy with the host."""
    if isinstance(dest, Buffer) and isinstance(src, Buffer):
        to, source = (_between_boxes if "region" in kwargs else _between_buffers)(dest, src, **kwargs)
        return queue._submit(lambda: to.fill(source.to_device(to.device)), wait_for)
    is_upload = isinstance(dest, Buffer)
    if not is_upload and not isinstance(src, Buffer):
        raise TypeError("enqueue_copy cannot perform host-to-host transfers: an Array's Buffer is its .data")
    if (offset := "dst_offset" if is_upload else "src_offset") in kwargs:
        kwargs["device_offset"] = kwargs.pop(offset)
    buffer, other = (dest, src) if is_upload else (src, dest)
    memory, host = (_with_host_box if "region" in kwargs else _with_host)(buffer, host_bytes(other), **kwargs)
    work = (
        (lambda: memory._write_bytes(np.ascontiguousarray(host)))
        if is_upload
        else lambda: _download(memory, host)
    )
    return queue._run(work, wait_for)[1] if is_blocking else queue._submit(work, wait_for)


def enqueue_read_buffer(
    queue: CommandQueue,
    mem: Buffer,
    hostbuf: Any,
    device_offset: int = 0,
    wait_for: Events = None,
    is_blocking: bool = True,
) -> Event:
    return enqueue_copy(queue, hostbuf, mem, src_offset=device_offset, wait_for=wait_for)


def enqueue_write_buffer(
    queue: CommandQueue,
    mem: Buffer,
    hostbuf: Any,
    device_offset: int = 0,
    wait_for: Events = None,
    is_blocking: bool = True,
) -> Event:
    return enqueue_copy(queue, mem, hostbuf, dst_offset=device_offset, wait_for=wait_for)


def enqueue_copy_buffer(
    queue: CommandQueue,
    src: Buffer,
    dst: Buffer,
    byte_count: int = -1,
    src_offset: int = 0,
    dst_offset: int = 0,
    wait_for: Events = None,
) -> Event:
    return enqueue_copy(
        queue,
        dst,
        src,
        byte_count=byte_count,
        src_offset=src_offset,
        dst_offset=dst_offset,
        wait_for=wait_for,
    )


def enqueue_fill_buffer(
    queue: CommandQueue, mem: Buffer, pattern: Any, offset: int, size: int, wait_for: Events = None
) -> Event:
    item = host_bytes(pattern)
    if item.size == 0 or offset % item.size or size % item.size:
        reason = f"the offset and the size must be multiples of the pattern's {item.size} bytes"
        raise failure(LogicError, "clEnqueueFillBuffer", "INVALID_VALUE", reason)
    memory = mem._bytes(offset, size, "clEnqueueFillBuffer")
    if item.size in (1, 2, 4, 8):
        word = item.view(f"u{item.size}")[0]
        return queue._submit(lambda: memory.view(word.dtype).fill(word), wait_for)
    return queue._submit(lambda: memory.reshape(-1, item.size).fill(item), wait_for)


def enqueue_migrate_mem_objects(
    queue: CommandQueue, mem_objects: Sequence[Buffer], flags: int = 0, wait_for: Events = None
) -> Event:
    return enqueue_marker(queue, wait_for)


class MemoryMap:
    """A mapped array's `base`. On the CPU it is the memory itself; elsewhere `release` writes it back."""

    _unchanged: Any = None

    def __init__(
        self, queue: CommandQueue, memory: ik.Array, host: Any, flags: int, layout: dict[str, Any]
    ) -> None:
        self._queue, self._memory = queue, memory
        if host is None and memory.device.kind == "cpu":
            self._host = np.from_dlpack(memory)
        else:
            self._host = memory.get(host)
            if flags & ~map_flags.READ and memory.device.kind != "cpu":
                self._unchanged = self._host.copy()
        self.__array_interface__ = {"version": 3, "data": (self._host.ctypes.data, False), **layout}

    def _write_back(self) -> None:
        unchanged, self._unchanged = self._unchanged, None
        if unchanged is not None and not np.array_equal(unchanged, self._host):
            self._memory._write_bytes(self._host)

    def release(self, queue: CommandQueue | None = None, wait_for: Events = None) -> Event:
        return (queue or self._queue)._run(self._write_back, wait_for)[1]

    def __enter__(self) -> "MemoryMap":
        return self

    def __exit__(self, *details: object) -> None:
        self.release()

    def __del__(self) -> None:
        self._write_back()


def enqueue_map_buffer(
    queue: CommandQueue,
    buf: Buffer,
    flags: int,
    offset: int,
    shape: Any,
    dtype: Any,
    order: str = "C",
    strides: Sequence[int] | None = None,
    wait_for: Events = None,
    is_blocking: bool = True,
) -> tuple[Any, Event]:
    shape, dtype = checked_shape(shape), np.dtype(dtype)
    steps = tuple(strides or strides_for(shape, dtype.itemsize, order))
    if min(steps, default=0) < 0:
        raise failure(LogicError, "clEnqueueMapBuffer", "INVALID_VALUE", f"the strides {steps} are negative")
    memory = buf._bytes(offset, bytes_spanned(shape, steps, dtype.itemsize), "clEnqueueMapBuffer")
    shares = buf.hostbuf is None or memory.device.kind == "cpu"
    host = None if shares else host_bytes(buf.hostbuf)[offset : offset + memory.size]
    layout = {"shape": shape, "strides": steps, "typestr": dtype.str, "descr": dtype.descr}
    return queue._run(lambda: np.asarray(MemoryMap(queue, memory, host, flags, layout)), wait_for)
