"""A memory pool, dtype names and contexts."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from isokern.compat._pool import PoolAccounts
from isokern.compat._types import ScalarArg as ScalarArg
from isokern.compat._types import VectorArg as VectorArg
from isokern.compat._types import dtype_to_ctype as dtype_to_ctype
from isokern.compat._types import get_or_register_dtype as get_or_register_dtype
from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._contexts import Context, Device
from isokern.compat.pycuda._memory import DeviceAllocation, mem_alloc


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


def register_dtype(dtype: Any, c_names: Any, alias_ok: bool = False) -> None:
    get_or_register_dtype(c_names, dtype)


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


__getattr__ = missing_names(__name__, "DeviceData OccupancyRecord PageLockedMemoryPool")
