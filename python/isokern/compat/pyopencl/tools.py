"""Allocators, struct dtypes, and fixtures for pytest."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from isokern.compat._pool import PoolAccounts
from isokern.compat._types import DtypedArgument as DtypedArgument
from isokern.compat._types import OtherArg as OtherArg
from isokern.compat._types import ScalarArg as ScalarArg
from isokern.compat._types import VectorArg as VectorArg
from isokern.compat._types import bitlog2 as bitlog2
from isokern.compat._types import c_name
from isokern.compat._types import dtype_to_ctype as dtype_to_ctype
from isokern.compat._types import get_or_register_dtype as get_or_register_dtype
from isokern.compat._types import parse_arg_list as parse_arg_list
from isokern.compat._types import parse_c_arg as parse_c_arg
from isokern.compat._unsupported import missing_names
from isokern.compat.compyte.dtypes import TypeNameNotKnown as TypeNameNotKnown
from isokern.compat.compyte.dtypes import register_dtype as register_dtype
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
from isokern.compat.pyopencl._structs import dtype_to_c_struct as dtype_to_c_struct
from isokern.compat.pyopencl._structs import match_dtype_to_c_struct as match_dtype_to_c_struct
from isokern.compat.pyopencl._templates import KernelTemplateBase as KernelTemplateBase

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


def get_arg_list_arg_types(arg_types: Sequence[Any]) -> tuple[Any, ...]:
    """What `Kernel.set_scalar_arg_dtypes` takes."""
    return tuple(arg if isinstance(arg, VectorArg) else arg.dtype for arg in arg_types)


def get_arg_list_scalar_arg_dtypes(arg_types: Sequence[Any]) -> list[Any]:
    """The same for a call with buffers, and their offsets."""
    return [
        dtype
        for arg in arg_types
        for dtype in (
            [None, *[np.dtype(np.int64)] * arg.with_offset] if isinstance(arg, VectorArg) else [arg.dtype]
        )
    ]


def get_arg_offset_adjuster_code(arg_types: Sequence[Any]) -> str:
    pointers = (
        (arg.name, f"__global {c_name(arg.dtype)} *")
        for arg in arg_types
        if getattr(arg, "with_offset", False)
    )
    return "\n".join(
        f"{kind}{name} = ({kind})((__global char *){name}__base + {name}__offset);" for name, kind in pointers
    )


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

    def __str__(self) -> str:
        return self.device._core.name


def get_pyopencl_fixture_arg_names(metafunc: Any, extra_arg_names: Sequence[str] | None = None) -> list[str]:
    known = ("platform", "device", "ctx_factory", "ctx_getter", *(extra_arg_names or ()))
    return [name for name in known if name in metafunc.fixturenames]


def get_pyopencl_fixture_arg_values() -> tuple[list[dict[str, Any]], Callable[[Any], str]]:
    """The fixtures for each device, and a function that names one."""
    values = [
        {
            "platform": platform,
            "device": device,
            **dict.fromkeys(("ctx_factory", "ctx_getter"), _ContextFactory(device)),
        }
        for platform, devices in get_test_platforms_and_devices()
        for device in devices
    ]
    return values, lambda value: value.name if isinstance(value, Platform | Device) else str(value)


def pytest_generate_tests_for_pyopencl(metafunc: Any) -> None:
    """Import it as `pytest_generate_tests`, to give tests `ctx_factory`, `device` and `platform`."""
    if names := get_pyopencl_fixture_arg_names(metafunc):
        values = get_pyopencl_fixture_arg_values()[0]
        cases = {one["platform" if names == ["platform"] else "device"]: one for one in values}.values()
        metafunc.parametrize(
            names,
            [[one[name] for name in names] for one in cases],
            ids=[str(one["ctx_factory"]) for one in cases],
        )


__getattr__ = missing_names(__name__, "PooledSVM SVMAllocator SVMPool get_gl_sharing_context_properties")
