"""Arrays, and the functions that make and reduce them. Streams need no attention: all work is in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat import _functions
from isokern.compat._array import is_fortran
from isokern.compat._types import VECTORS, vector_maker
from isokern.compat._unsupported import missing_names, refuse
from isokern.compat.pycuda._array import GPUArray as GPUArray
from isokern.compat.pycuda._array import wrap
from isokern.compat.pycuda._contexts import current_device
from isokern.compat.pycuda._memory import mem_alloc

empty = GPUArray


class _Vectors:
    """`vec.float4`, `vec.make_int2` and their like. CUDA's vectors of three have no padding."""

    def __getattr__(self, name: str) -> Any:
        kind = name.removeprefix("make_")
        if kind not in VECTORS or VECTORS[kind][2] > 4:
            refuse(f"pycuda.gpuarray.vec.{name}")
        if VECTORS[kind][2] != 3:
            return VECTORS[kind][0] if kind == name else vector_maker(kind)
        packed = ik.struct_dtype(f"packed_{kind}", [(lane, VECTORS[kind][1]) for lane in "xyz"])
        return packed if kind == name else lambda x, y, z: np.array((x, y, z), packed)


vec = _Vectors()


def splay(n: int, dev: Any = None) -> tuple[tuple[int, int], tuple[int, int, int]]:
    """A grid and a block for a kernel whose threads loop over `n` items."""
    device = current_device() if dev is None else dev._core
    threads = 32 if n < 32 * 32 * device.compute_units else 128
    return (int(np.clip(-(-n // threads), 1, 32 * device.compute_units)), 1), (threads, 1, 1)


def to_gpu(ary: Any, allocator: Any = mem_alloc, stream: Any = None) -> GPUArray:
    host = np.asarray(ary)
    result = GPUArray(host.shape, host.dtype, allocator, order="F" if host.flags.fnc else "C")
    result._upload(host)
    return result


to_gpu_async = to_gpu


def zeros(shape: Any, dtype: Any = np.float64, allocator: Any = mem_alloc, order: str = "C") -> GPUArray:
    return GPUArray(shape, dtype, allocator, order=order).fill(np.zeros((), dtype))


def ones(shape: Any, dtype: Any = np.float64, allocator: Any = mem_alloc, order: str = "C") -> GPUArray:
    return GPUArray(shape, dtype, allocator, order=order).fill(np.ones((), dtype))


def empty_like(other_ary: GPUArray, dtype: Any = None, order: str = "K") -> GPUArray:
    if order in ("K", "A"):
        order = "F" if is_fortran(other_ary._a) else "C"
    return GPUArray(
        other_ary.shape, other_ary.dtype if dtype is None else dtype, other_ary.allocator, order=order
    )


def zeros_like(other_ary: GPUArray, dtype: Any = None, order: str = "K") -> GPUArray:
    result = empty_like(other_ary, dtype, order)
    return result.fill(np.zeros((), result.dtype))


def ones_like(other_ary: GPUArray, dtype: Any = None, order: str = "K") -> GPUArray:
    result = empty_like(other_ary, dtype, order)
    return result.fill(np.ones((), result.dtype))


def arange(*args: Any, stream: Any = None, **kwargs: Any) -> GPUArray:
    numbers = [x for x in (*args, *kwargs.values()) if isinstance(x, int | float | np.number)]
    return wrap(_functions.arange(args, kwargs, current_device(), np.result_type(np.int64, *numbers)))


def transpose(a: GPUArray, axes: Sequence[int] | None = None) -> GPUArray:
    return a.transpose(axes)


def reshape(a: GPUArray, *shape: Any, order: str = "C") -> GPUArray:
    return a.reshape(*shape, order=order)


def take(a: GPUArray, indices: GPUArray, out: Any = None, stream: Any = None) -> Any:
    return _functions.take(a, indices, out)


def multi_take(
    arrays: Sequence[GPUArray], indices: GPUArray, out: Any = None, stream: Any = None
) -> list[Any]:
    return [take(a, indices, to) for a, to in zip(arrays, out or [None] * len(arrays), strict=True)]


def multi_put(
    arrays: Sequence[GPUArray],
    dest_indices: GPUArray,
    dest_shape: Any = None,
    out: Any = None,
    stream: Any = None,
) -> list[Any]:
    return _functions.multi_put(arrays, dest_indices, dest_shape, out)


def multi_take_put(
    arrays: Sequence[GPUArray],
    dest_indices: GPUArray,
    src_indices: GPUArray,
    dest_shape: Any = None,
    out: Any = None,
    stream: Any = None,
    src_offsets: Sequence[int] | None = None,
) -> list[Any]:
    return _functions.multi_take_put(arrays, dest_indices, src_indices, dest_shape, out, src_offsets)


def concatenate(arrays: Sequence[GPUArray], axis: int = 0, allocator: Any = None) -> Any:
    return _functions.joined(ik.concatenate, arrays, axis)


def stack(arrays: Sequence[GPUArray], axis: int = 0, allocator: Any = None) -> Any:
    return _functions.joined(ik.stack, arrays, axis)


def if_positive(criterion: Any, then_: Any, else_: Any, out: Any = None, stream: Any = None) -> Any:
    return _functions.if_positive(criterion, then_, else_, out)


def where(criterion: Any, then_: Any, else_: Any, out: Any = None, stream: Any = None) -> Any:
    return _functions.mapped(ik.where, np.where, criterion, then_, else_, out=out)


def maximum(a: Any, b: Any, out: Any = None, stream: Any = None) -> Any:
    return _functions.mapped(ik.maximum, np.maximum, a, b, out=out)


def minimum(a: Any, b: Any, out: Any = None, stream: Any = None) -> Any:
    return _functions.mapped(ik.minimum, np.minimum, a, b, out=out)


def logical_and(x1: Any, x2: Any, /, out: Any = None, *, allocator: Any = None) -> Any:
    return _functions.logical("logical_and", np.bool_, out, x1, x2)


def logical_or(x1: Any, x2: Any, /, out: Any = None, *, allocator: Any = None) -> Any:
    return _functions.logical("logical_or", np.bool_, out, x1, x2)


def logical_not(x: Any, /, out: Any = None, *, allocator: Any = None) -> Any:
    return _functions.logical("logical_not", np.bool_, out, x)


def sum(a: GPUArray, dtype: Any = None, stream: Any = None, allocator: Any = None) -> Any:
    """In the array's own dtype, unless another is given."""
    return _functions.total(a, dtype)


def subset_sum(
    subset: GPUArray, a: GPUArray, dtype: Any = None, stream: Any = None, allocator: Any = None
) -> Any:
    return _functions.total(a, dtype, subset=subset)


def any(a: GPUArray, stream: Any = None, allocator: Any = None) -> GPUArray:
    return a.any()


def all(a: GPUArray, stream: Any = None, allocator: Any = None) -> GPUArray:
    return a.all()


def dot(a: GPUArray, b: GPUArray, dtype: Any = None, stream: Any = None, allocator: Any = None) -> Any:
    """Over all the items, whatever the shape."""
    return _functions.dot(a, b, dtype, None)


def subset_dot(
    subset: GPUArray, a: GPUArray, b: GPUArray, dtype: Any = None, stream: Any = None, allocator: Any = None
) -> Any:
    return _functions.dot(a, b, dtype, None, subset)


def min(a: GPUArray, stream: Any = None) -> Any:
    return _functions.extreme("min", a)


def max(a: GPUArray, stream: Any = None) -> Any:
    return _functions.extreme("max", a)


def subset_min(subset: GPUArray, a: GPUArray, stream: Any = None) -> Any:
    return _functions.extreme("min", a, subset=subset)


def subset_max(subset: GPUArray, a: GPUArray, stream: Any = None) -> Any:
    return _functions.extreme("max", a, subset=subset)


__getattr__ = missing_names(__name__)
