"""A memory pool, dtype names and contexts."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from isokern.compat._pool import PoolAccounts
from isokern.compat._types import DtypedArgument
from isokern.compat._types import ScalarArg as ScalarArg
from isokern.compat._types import VectorArg as VectorArg
from isokern.compat._types import bitlog2 as bitlog2
from isokern.compat._types import dtype_to_ctype as dtype_to_ctype
from isokern.compat._types import get_or_register_dtype as get_or_register_dtype
from isokern.compat._types import parse_c_arg as parse_c_arg
from isokern.compat._unsupported import missing_names
from isokern.compat.compyte.dtypes import register_dtype as register_dtype
from isokern.compat.pycuda._contexts import Context, Device
from isokern.compat.pycuda._memory import DeviceAllocation, mem_alloc

Argument = DtypedArgument


class PooledDeviceAllocation(DeviceAllocation):
    _pool: "DeviceMemoryPool | None" = None

    def __init__(self, pool: "DeviceMemoryPool", size: int) -> None:
        super().__init__(mem_alloc(size)._bytes())
        pool._taken(size, self._bytes().device)
        self._pool, self._size = pool, size

    def __len__(self) -> int:
        return self._size

    def free(self) -> None:
        super().free()
        self.__del__()

    def __del__(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool._given(self._size)


class DeviceMemoryPool(PoolAccounts):
    """An allocator that counts its blocks."""

    def allocate(self, size: int) -> PooledDeviceAllocation:
        return PooledDeviceAllocation(self, size)


class PooledHostAllocation:
    """A pooled array's `base`."""

    def __init__(self, pool: "PageLockedMemoryPool", host: Any) -> None:
        pool._taken(host.nbytes)
        self._pool: PageLockedMemoryPool | None = pool
        self._host, self.__array_interface__ = host, host.__array_interface__

    def __len__(self) -> int:
        return int(self._host.nbytes)

    def free(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool._given(len(self))

    __del__ = free


class PageLockedAllocator:
    def __init__(self, flags: int = 0) -> None:
        self.flags = flags


class PageLockedMemoryPool(PoolAccounts):
    """Counts blocks of ordinary host memory: isokern stages copies by itself."""

    def __init__(self, allocator: PageLockedAllocator | None = None, leading_bits_in_bin_id: int = 4) -> None:
        super().__init__(leading_bits_in_bin_id)

    def allocate(self, shape: Any, dtype: Any, order: Any = "C") -> Any:
        return np.asarray(PooledHostAllocation(self, np.empty(shape, dtype, order)))


def make_default_context() -> Context:
    return Device(0).make_context()


_caches: list[Any] = []


def context_dependent_memoize(func: Callable[..., Any]) -> Callable[..., Any]:
    cached = functools.cache(lambda context, *args, **kwargs: func(*args, **kwargs))
    _caches.append(cached)
    return functools.wraps(func)(lambda *args, **kwargs: cached(Context.get_current(), *args, **kwargs))


def clear_context_caches() -> None:
    for cache in _caches:
        cache.cache_clear()


def init_cuda_context_fixture() -> Iterator[None]:
    """The body of a pytest fixture that gives a test a context of its own."""
    context = make_default_context()
    try:
        yield
    finally:
        context.detach()
        clear_context_caches()


def mark_cuda_test(inner_f: Callable[..., Any]) -> Callable[..., Any]:
    """Runs a test in a context of its own."""

    return contextlib.contextmanager(init_cuda_context_fixture)()(inner_f)


__getattr__ = missing_names(__name__, "DeviceData OccupancyRecord")
