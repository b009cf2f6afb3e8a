"""The GPUArray class."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern import _core
from isokern.compat._array import (
    DeviceArray,
    bytes_spanned,
    checked_shape,
    in_memory_order,
    items_in,
    pending,
    strides_for,
)
from isokern.compat._types import stored
from isokern.compat.pycuda._contexts import current_device
from isokern.compat.pycuda._errors import DEVICE_FAULTS, translated
from isokern.compat.pycuda._memory import DeviceAllocation, bytes_at, mem_alloc


def wrap(a: ik.Array, allocator: Any = mem_alloc) -> "GPUArray":
    pending.add(a)
    array = object.__new__(GPUArray)
    array._a, array.allocator = a, allocator
    return array


class GPUArray(DeviceArray):
    """An n-dimensional array on the current device. Expressions are lazy, and fuse."""

    base: Any = None

    def __init__(
        self,
        shape: Any,
        dtype: Any,
        allocator: Any = mem_alloc,
        base: Any = None,
        gpudata: Any = None,
        strides: Sequence[int] | None = None,
        order: str = "C",
    ) -> None:
        shape, dtype = checked_shape(shape), stored(dtype)
        self.allocator, self.base = allocator or mem_alloc, base
        try:
            if gpudata is None and strides is None and self.allocator is mem_alloc and order == "C":
                self._a = ik.empty(shape, dtype, current_device())
                return
        except DEVICE_FAULTS as error:
            raise translated(error) from None
        strides = strides_for(shape, dtype.itemsize, order) if strides is None else tuple(strides)
        if gpudata is None:
            gpudata = self.allocator(bytes_spanned(shape, strides, dtype.itemsize) or dtype.itemsize)
        self._a = items_in(bytes_at(gpudata), shape, dtype, strides)
        if isinstance(gpudata, DeviceAllocation):
            self.gpudata = gpudata

    def _result(self, a: ik.Array) -> "GPUArray":
        array = wrap(a, self.allocator)
        if type(self) is not GPUArray:  # A subclass's constructor sees every new instance.
            array = type(self)(a.shape, array.dtype, self.allocator, gpudata=array.gpudata, strides=a.strides)
        return array

    def _view(self, a: ik.Array) -> "GPUArray":
        array = self._result(a)
        array.base = self
        return array

    def _truth_dtype(self) -> Any:
        return self._a.dtype

    @functools.cached_property
    def gpudata(self) -> DeviceAllocation:
        """The memory from the first item on."""
        memory, offset = _core._underlying_memory(self._a)
        return DeviceAllocation(memory[offset:])

    @property
    def ptr(self) -> int:
        return int(self.gpudata)

    @property
    def mem_size(self) -> int:
        return self._a.size

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self._a.__cuda_array_interface__

    def get(self, ary: Any = None, pagelocked: bool = False, async_: bool = False, stream: Any = None) -> Any:
        """The items as a NumPy array."""
        try:
            return self._download(ary)
        except DEVICE_FAULTS as error:
            raise translated(error) from None

    def get_async(self, stream: Any = None, ary: Any = None) -> Any:
        return self.get(ary)

    def set(self, ary: Any, async_: bool = False, stream: Any = None) -> None:
        if ary.size != self.size or ary.dtype != self.dtype:
            raise ValueError(
                f"cannot set {self.size} items of {self.dtype} from {ary.size} items of {ary.dtype}"
            )
        if isinstance(ary, GPUArray):
            self[...] = ary.reshape(self.shape)
        else:
            self._upload(ary)

    def set_async(self, ary: Any, stream: Any = None) -> None:
        self.set(ary)

    def copy(self) -> "GPUArray":
        return self._copy()

    def fill(self, value: Any, stream: Any = None) -> "GPUArray":
        self._fill(value)
        return self

    def astype(self, dtype: Any, stream: Any = None) -> "GPUArray":
        return self._astype(dtype)

    def mul_add(
        self,
        selffac: Any,
        other: "GPUArray",
        otherfac: Any,
        add_timer: Any = None,
        stream: Any = None,
        out: "GPUArray | None" = None,
    ) -> "GPUArray":
        """`selffac * self + otherfac * other`"""
        result = self._mul_add(selffac, other, otherfac)
        return result if out is None else out.fill(result)

    def conj(self, out: "GPUArray | None" = None) -> "GPUArray":
        return super().conj() if out is None else out.fill(super().conj())

    conjugate = conj

    def reshape(self, *shape: Any, order: str = "C") -> "GPUArray":
        """Unlike NumPy's, it keeps the items in the order of memory: `order` only chooses the new strides."""
        if order not in ("C", "F") or not self.flags.forc:
            return super().reshape(*shape, order=order)
        return DeviceArray.reshape(self._view(in_memory_order(self._a).ravel()), *shape, order=order)

    def reverse(self, stream: Any = None) -> "GPUArray":
        return self._reverse()

    def any(self, stream: Any = None, allocator: Any = None) -> "GPUArray":
        return self._result(self._a.any())

    def all(self, stream: Any = None, allocator: Any = None) -> "GPUArray":
        return self._result(self._a.all())

    def __repr__(self) -> str:
        return repr(np.asarray(self))
