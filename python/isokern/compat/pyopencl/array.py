"""Arrays, and the functions that make and reduce them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat import _functions
from isokern.compat._array import checked_shape, is_fortran, items_in, strides_for
from isokern.compat._functions import NO_VALUE
from isokern.compat._types import stored
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl import cltypes
from isokern.compat.pyopencl._array import SAME_QUEUE, Allocator, Queue, wrap
from isokern.compat.pyopencl._array import Array as Array
from isokern.compat.pyopencl._array import ArrayHasOffsetError as ArrayHasOffsetError
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, translated
from isokern.compat.pyopencl._queue import CommandQueue, Event, Events

Part = slice | None
empty = Array


class DoubleDowncastWarning(UserWarning):
    pass


class InconsistentOpenCLQueueWarning(UserWarning):
    pass


class _Vectors:
    types = cltypes.vec_types
    type_to_scalar_and_count = cltypes.vec_type_to_scalar_and_count

    def __getattr__(self, name: str) -> Any:
        return getattr(cltypes, name)


vec = _Vectors()


def _on(queue: Queue, result: Any, out: Any = None) -> Any:
    return result._on(queue) if queue is not None and out is None and isinstance(result, Array) else result


def to_device(
    queue: CommandQueue,
    ary: Any,
    allocator: Allocator = None,
    async_: bool | None = False,
    array_queue: Queue = SAME_QUEUE,
) -> Array:
    host = np.asarray(ary)
    if host.dtype.hasobject:
        raise RuntimeError("to_device does not work on object arrays")
    result = Array(queue, host.shape, host.dtype, "F" if host.flags.fnc else "C", allocator)
    result._upload(host)
    result._writes = 1
    if array_queue is not SAME_QUEUE:
        result.queue = array_queue
    return result


def zeros(
    queue: CommandQueue, shape: Any, dtype: Any, order: str = "C", allocator: Allocator = None
) -> Array:
    if order != "C" or allocator is not None or not isinstance(queue, CommandQueue):
        return Array(queue, shape, dtype, order, allocator).fill(np.zeros((), dtype))
    try:
        return wrap(ik.zeros(checked_shape(shape), stored(dtype), queue.context._core), queue.context, queue)
    except DEVICE_FAULTS as error:
        raise translated(error) from None


def empty_like(ary: Array, queue: Queue = SAME_QUEUE, allocator: Allocator = None) -> Array:
    place = (ary.queue if queue is SAME_QUEUE else queue) or ary.context
    order = "F" if is_fortran(ary._a) else "C"
    if type(ary) is not Array:
        strides = strides_for(ary.shape, ary.itemsize, order)
        return ary._new_with_changes(
            None, 0, strides=strides, queue=queue, allocator=allocator or ary.allocator
        )
    return Array(place, ary.shape, ary.dtype, order, allocator or ary.allocator)


def zeros_like(ary: Array) -> Array:
    return empty_like(ary).fill(np.zeros((), ary.dtype))


def arange(
    queue: CommandQueue, *args: Any, allocator: Allocator = None, wait_for: Events = None, **kwargs: Any
) -> Array:
    return wrap(_functions.arange(args, kwargs, queue.context._core), queue.context, queue, allocator)


def as_strided(ary: Array, shape: Any = None, strides: Sequence[int] | None = None) -> Array:
    memory = ary._a if ary.base_data is None else ary.base_data._bytes()
    layout = (
        ary.shape if shape is None else tuple(shape),
        ary._a.dtype,
        ary.strides if strides is None else strides,
    )
    return ary._view(items_in(memory, *layout, ary.offset))


def transpose(a: Array, axes: Sequence[int] | None = None) -> Array:
    return a.transpose(axes)


def reshape(a: Array, shape: Any) -> Array:
    return a.reshape(shape)


def take(
    a: Array, indices: Array, out: Array | None = None, queue: Queue = None, wait_for: Events = None
) -> Any:
    a._after(wait_for)
    return _on(queue, _functions.take(a, indices, out), out)


def multi_take(arrays: Sequence[Array], indices: Array, out: Any = None, queue: Queue = None) -> list[Array]:
    return [take(a, indices, to, queue) for a, to in zip(arrays, out or [None] * len(arrays), strict=True)]


def multi_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    dest_shape: Any = None,
    out: Any = None,
    queue: Queue = None,
    wait_for: Events = None,
) -> list[Array]:
    dest_indices._after(wait_for)
    return [_on(queue, a, out) for a in _functions.multi_put(arrays, dest_indices, dest_shape, out)]


def multi_take_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    src_indices: Array,
    dest_shape: Any = None,
    out: Any = None,
    queue: Queue = None,
    src_offsets: Sequence[int] | None = None,
) -> list[Array]:
    results = _functions.multi_take_put(arrays, dest_indices, src_indices, dest_shape, out, src_offsets)
    return [_on(queue, a, out) for a in results]


def concatenate(
    arrays: Sequence[Array], axis: int = 0, queue: Queue = None, allocator: Allocator = None
) -> Array:
    result: Array = _functions.joined(ik.concatenate, arrays, axis)._on(queue)
    result.allocator = allocator or result.allocator
    return result


def hstack(arrays: Sequence[Array], queue: Queue = None) -> Array:
    return concatenate(arrays, -1, queue)


def stack(arrays: Sequence[Array], axis: int = 0, queue: Queue = None) -> Any:
    return _functions.joined(ik.stack, arrays, axis)._on(queue)


def diff(array: Array, queue: Queue = None, allocator: Allocator = None) -> Array:
    result = array._result(ik.diff(array._a))._on(queue)
    result.allocator = allocator or result.allocator
    return result


def if_positive(criterion: Any, then_: Any, else_: Any, out: Any = None, queue: Queue = None) -> Any:
    return _on(queue, _functions.if_positive(criterion, then_, else_, out), out)


def maximum(a: Any, b: Any, out: Any = None, queue: Queue = None) -> Any:
    return _on(queue, _functions.mapped(ik.maximum, np.maximum, a, b, out=out), out)


def minimum(a: Any, b: Any, out: Any = None, queue: Queue = None) -> Any:
    return _on(queue, _functions.mapped(ik.minimum, np.minimum, a, b, out=out), out)


def logical_and(x1: Any, x2: Any, /, out: Any = None, queue: Queue = None) -> Any:
    return _on(queue, _functions.logical("logical_and", np.int8, out, x1, x2), out)


def logical_or(x1: Any, x2: Any, /, out: Any = None, queue: Queue = None) -> Any:
    return _on(queue, _functions.logical("logical_or", np.int8, out, x1, x2), out)


def logical_not(x: Any, /, out: Any = None, queue: Queue = None) -> Any:
    return _on(queue, _functions.logical("logical_not", np.int8, out, x), out)


def sum(a: Array, dtype: Any = None, queue: Queue = None, slice: Part = None, initial: Any = NO_VALUE) -> Any:
    """In the array's own dtype, unless another is given."""
    return _on(queue, _functions.total(a, dtype, slice, initial))


def any(a: Array, queue: Queue = None, wait_for: Events = None) -> Array:
    return a.any(queue, wait_for)


def all(a: Array, queue: Queue = None, wait_for: Events = None) -> Array:
    return a.all(queue, wait_for)


def dot(a: Array, b: Array, dtype: Any = None, queue: Queue = None, slice: Part = None) -> Any:
    """Over all the items, whatever the shape."""
    return _on(queue, _functions.dot(a, b, dtype, slice))


def vdot(a: Array, b: Array, dtype: Any = None, queue: Queue = None, slice: Part = None) -> Any:
    return _on(queue, _functions.dot(a, b, dtype, slice, conjugate=True))


def subset_dot(
    subset: Array, a: Array, b: Array, dtype: Any = None, queue: Queue = None, slice: Part = None
) -> Any:
    return _on(queue, _functions.dot(a, b, dtype, slice, subset))


def min(a: Array, queue: Queue = None, initial: Any = NO_VALUE) -> Any:
    return _on(queue, _functions.extreme("min", a, initial))


def max(a: Array, queue: Queue = None, initial: Any = NO_VALUE) -> Any:
    return _on(queue, _functions.extreme("max", a, initial))


def subset_min(subset: Array, a: Array, queue: Queue = None, slice: Part = None) -> Any:
    return _on(queue, _functions.extreme("min", a, subset=subset, part=slice))


def subset_max(subset: Array, a: Array, queue: Queue = None, slice: Part = None) -> Any:
    return _on(queue, _functions.extreme("max", a, subset=subset, part=slice))


def cumsum(
    a: Array,
    output_dtype: Any = None,
    queue: Queue = None,
    wait_for: Events = None,
    return_event: bool = False,
) -> Array | tuple[Event, Array]:
    items = a._a
    dtype = output_dtype or (None if items.dtype.kind == "b" else items.dtype)
    if return_event or wait_for or items.ndim != 1:
        sums, event = a._some_queue(queue)._run(lambda: a._a.cumsum(None, dtype).reshape(a.shape), wait_for)
        return (event, a._result(sums)._on(queue)) if return_event else a._result(sums)._on(queue)
    return a._result(items.cumsum(None, dtype))._on(queue)


__getattr__ = missing_names(__name__, "elwise_kernel_runner")
