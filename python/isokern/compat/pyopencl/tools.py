"""Allocators, struct dtypes, and fixtures for pytest."""

import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from isokern.compat._pool import PoolAccounts
from isokern.compat._types import DType, c_name, with_c_layout
from isokern.compat._types import DtypedArgument as DtypedArgument
from isokern.compat._types import ScalarArg as ScalarArg
from isokern.compat._types import VectorArg as VectorArg
from isokern.compat._types import dtype_to_ctype as dtype_to_ctype
from isokern.compat._types import get_or_register_dtype as get_or_register_dtype
from isokern.compat._types import parse_arg_list as parse_arg_list
from isokern.compat._types import parse_c_arg as parse_c_arg
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._constants import mem_flags
from isokern.compat.pyopencl._memory import Buffer
from isokern.compat.pyopencl._platforms import (
    Context,
    Device,
    Platform,
    get_platforms,
    is_device_chosen,
    pick,
)
from isokern.compat.pyopencl._queue import CommandQueue

Argument = DtypedArgument


class AllocatorBase:
    def __init__(self, context: Context, mem_flags: int = mem_flags.READ_WRITE) -> None:
        self.context, self._flags = context, mem_flags

    def __call__(self, size: int) -> Buffer | None:
        return Buffer(self.context, self._flags, size) if size else None


class DeferredAllocator(AllocatorBase):
    pass


class ImmediateAllocator(AllocatorBase):
    def __init__(self, queue: CommandQueue, mem_flags: int = mem_flags.READ_WRITE) -> None:
        super().__init__(queue.context, mem_flags)


class PooledBuffer(Buffer):
    _owner: "tuple[MemoryPool, int] | None" = None

    def release(self) -> None:
        super().release()
        self.__del__()

    def __del__(self) -> None:
        if self._owner is not None:
            (pool, size), self._owner = self._owner, None
            pool._given(size)


class MemoryPool(PoolAccounts):
    """An allocator that counts its blocks."""

    def __init__(self, allocator: Callable[[int], Any], leading_bits_in_bin_id: int = 4) -> None:
        super().__init__(leading_bits_in_bin_id)
        self._allocator = allocator

    def allocate(self, size: int) -> PooledBuffer:
        block = self._allocator(self.alloc_size(self.bin_number(size)))
        buffer = PooledBuffer.__new__(PooledBuffer)
        buffer._adopt(block.context, block._bytes(), block.flags)
        self._taken(size, block.context._core)
        buffer._owner = self, size
        return buffer

    __call__ = allocate


def _declaration(name: str, layout: DType) -> str:
    lines = [
        f"  {c_name(layout[field].base)} {field}{''.join(f'[{n}]' for n in layout[field].shape)};\n"
        for field in layout.names or ()
    ]
    return f"typedef struct {{\n{''.join(lines)}}} {name};\n\n"


def match_dtype_to_c_struct(
    device: Device, name: str, dtype: Any, context: Context | None = None
) -> tuple[DType, str]:
    """The dtype with C's offsets, which are the same on every device, and the struct's declaration."""
    layout: Any = np.dtype(dtype)
    in_order = sorted(layout.names, key=lambda field: layout.fields[field][1])
    matched = with_c_layout(name, np.dtype([(field, layout[field]) for field in in_order]))
    return matched, _declaration(name, matched)


def dtype_to_c_struct(device: Device, dtype: Any) -> str:
    layout = np.dtype(dtype)
    is_struct = layout.names is not None and layout.names[0] != "s0"
    return _declaration(dtype_to_ctype(layout), layout) if is_struct else ""


_caches: list[Any] = []


def first_arg_dependent_memoize(func: Callable[..., Any]) -> Any:
    _caches.append(functools.cache(func))
    return _caches[-1]


context_dependent_memoize = first_arg_dependent_memoize


def clear_first_arg_caches() -> None:
    for cache in _caches:
        cache.cache_clear()


def get_test_platforms_and_devices(plat_dev_string: str | None = None) -> list[tuple[Platform, list[Device]]]:
    """ISOKERN_DEVICE's device, else those of PYOPENCL_TEST ("platform:device,device;..."), else all."""
    platforms = get_platforms()
    if is_device_chosen():
        return [(platforms[0], platforms[0].get_devices()[:1])]
    wanted = plat_dev_string or os.environ.get("PYOPENCL_TEST")
    if not wanted:
        return [(platform, platform.get_devices()) for platform in platforms]
    found = []
    for entry in wanted.split(";"):
        name, _, names = entry.partition(":")
        platform = pick(platforms, name)
        devices = platform.get_devices()
        found.append((platform, [pick(devices, one) for one in names.split(",")] if names else devices))
    return found


class _ContextFactory:
    def __init__(self, device: Device) -> None:
        self.device = device

    def __call__(self) -> Context:
        return Context([self.device])


def pytest_generate_tests_for_pyopencl(metafunc: Any) -> None:
    """Import it as `pytest_generate_tests`, to give tests `ctx_factory`, `device` and `platform`."""
    names = [
        name for name in ("platform", "device", "ctx_factory", "ctx_getter") if name in metafunc.fixturenames
    ]
    cases = {}
    for platform, devices in get_test_platforms_and_devices() if names else ():
        for device in devices[:1] if names == ["platform"] else devices:
            given = {"platform": platform, "device": device}
            cases[device._core.name] = [given.get(name) or _ContextFactory(device) for name in names]
    if cases:
        metafunc.parametrize(names, list(cases.values()), ids=list(cases))


__getattr__ = missing_names(
    __name__, "KernelTemplateBase PooledSVM SVMAllocator SVMPool get_gl_sharing_context_properties"
)
