"""Making arrays, with NumPy's defaults."""

from typing import Any

import numpy as np

from isokern import _core, _dtypes, _interop
from isokern._core import Array
from isokern._typing import ArrayLike, DeviceLike, DTypeLike, ShapeLike

__all__ = [
    "arange", "array", "asarray", "ascontiguousarray", "empty_like", "eye", "full", "full_like", "identity",
    "meshgrid", "ones_like", "tri", "tril", "triu", "zeros_like",
]  # fmt: skip


class Components(tuple[Array, ...]):
    """Arrays that count as their stack, on their own device."""


def _upload(obj: Any, dtype: DTypeLike, device: DeviceLike) -> Array:
    host = np.asarray(obj, None if dtype is None else _dtypes.dtype(dtype))
    result = _core.empty(host.shape, host.dtype, device)
    result._write_bytes(np.asarray(host, result.dtype, order="C"))
    return result


def _are_alike_on(items: Any, device: DeviceLike) -> bool:
    if not isinstance(items, list | tuple) or not items or not isinstance(items[0], Array):
        return False
    form = items[0].shape, items[0].dtype, _core.device(device)
    return all(isinstance(x, Array) and (x.shape, x.dtype, x.device) == form for x in items)


def asarray(
    obj: Any, dtype: DTypeLike = None, device: DeviceLike = None, *, copy: bool | None = None
) -> Array:
    """An array of `obj`'s items, by default on its own device, or for host data on the default one.

    Host data is copied, unless `copy` is False. A foreign CUDA array is shared, unless `copy` is True.
    """
    if type(obj) is Array and dtype is None and device is None and not copy:
        return obj
    if not isinstance(obj, Array):
        if isinstance(obj, Components) and copy is not False:
            obj = _core.stack(obj)
        elif not isinstance(obj, np.ndarray) and _interop.is_on_cuda(obj):
            obj = _interop.share_cuda(obj)
        elif copy is not False and dtype is None and _are_alike_on(obj, device):
            return _core.stack(obj)
        elif copy is not False:
            return _upload(obj, dtype, device)
        elif hasattr(obj, "__dlpack__"):
            obj = _interop.from_dlpack(obj)
        else:
            raise ValueError(f"asarray: a {type(obj).__name__} cannot become an array without a copy")
    source: Array = obj
    result = source if dtype is None else source.astype(dtype, copy=False)
    converts = result.dtype != source.dtype
    moves = device is not None and _core.device(device) != source.device
    if copy is False and (converts or moves):
        raise ValueError("asarray: another dtype or device needs a copy, and copy is False")
    if moves:
        return result.to_device(device)
    return result if converts else source.copy() if copy else source


def array(
    obj: Any, dtype: DTypeLike = None, device: DeviceLike = None, *, copy: bool | None = True, ndmin: int = 0
) -> Array:
    """`asarray`, which by default copies. Axes of extent 1 go in front until there are `ndmin`."""
    result = asarray(obj, dtype, device, copy=copy)
    return result if result.ndim >= ndmin else result[(None,) * (ndmin - result.ndim)]


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike = None) -> Array:
    """The array itself if it is in C order with no gaps, else a copy."""
    a = asarray(a, dtype)
    return a if a.is_contiguous else a.copy()


def beside(obj: Any, other: Array) -> Array:
    """An isokern array as it is; anything else on `other`'s device."""
    return obj if isinstance(obj, Array) else asarray(obj, device=other.device)


def together(*objs: Any) -> list[Array]:
    """As arrays, with host data on the device of the first that is one already."""
    near = next((obj.device for obj in objs if isinstance(obj, Array)), None)
    return [obj if isinstance(obj, Array) else asarray(obj, device=near) for obj in objs]


def either(**spellings: Any) -> Any:
    """The value of an argument that has two names, or None."""
    first, second = spellings.values()
    if first is not None and second is not None:
        raise TypeError("give {} or {}, not both".format(*spellings))
    return second if first is None else first


def index_array(obj: Any, device: DeviceLike) -> Array:
    """A list or a host array as an index. An empty list counts as integers."""
    if isinstance(obj, Array):
        return obj
    host = np.asarray(obj)
    if host.size == 0 and not isinstance(obj, np.ndarray):
        host = host.astype(np.int64)
    if host.dtype.kind not in "biu":
        raise IndexError(f"an index array must hold integers or bools, not {host.dtype}")
    return _upload(host, None, device)


def full(shape: ShapeLike, fill_value: Any, dtype: DTypeLike = None, device: DeviceLike = None) -> Array:
    """A new array with every item set to `fill_value`, whose dtype is the default."""
    if isinstance(fill_value, Array):
        dtype, device = fill_value.dtype if dtype is None else dtype, device or fill_value.device
    elif dtype is None:
        dtype = np.asarray(fill_value).dtype
    if isinstance(fill_value, int | float | complex | np.generic):
        return _core._full(shape, fill_value, dtype, _core.device(device))
    result = _core.empty(shape, dtype, device)
    result[...] = fill_value
    return result


def _like(a: Any, dtype: DTypeLike, shape: ShapeLike | None, device: DeviceLike) -> tuple[Any, Any, Any]:
    if isinstance(a, Array):
        device = device or a.device
    else:
        a = np.asarray(a)
    return a.shape if shape is None else shape, a.dtype if dtype is None else dtype, device


def empty_like(
    a: ArrayLike, dtype: DTypeLike = None, *, shape: ShapeLike | None = None, device: DeviceLike = None
) -> Array:
    """`empty` with `a`'s shape, dtype and device."""
    return _core.empty(*_like(a, dtype, shape, device))


def zeros_like(
    a: ArrayLike, dtype: DTypeLike = None, *, shape: ShapeLike | None = None, device: DeviceLike = None
) -> Array:
    """`zeros` with `a`'s shape, dtype and device."""
    return _core.zeros(*_like(a, dtype, shape, device))


def ones_like(
    a: ArrayLike, dtype: DTypeLike = None, *, shape: ShapeLike | None = None, device: DeviceLike = None
) -> Array:
    """`ones` with `a`'s shape, dtype and device."""
    return _core.ones(*_like(a, dtype, shape, device))


def full_like(
    a: ArrayLike,
    fill_value: Any,
    dtype: DTypeLike = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """`full` with `a`'s shape, dtype and device."""
    extents, dtype, device = _like(a, dtype, shape, device)
    return full(extents, fill_value, dtype, device)


def arange(
    start: Any = None, stop: Any = None, step: Any = 1, dtype: DTypeLike = None, device: DeviceLike = None
) -> Array:
    """Evenly spaced values in [start, stop). It is lazy: inside an expression it takes no memory."""
    if stop is None:
        start, stop = 0, start
    if stop is None:
        raise TypeError("arange: stop is required")
    start, step = 0 if start is None else start, 1 if step is None else step
    if dtype is None:
        dtype = _dtypes.result_type(np.int64, start, stop, step)
    return _core._arange(start, stop, step, dtype, _core.device(device))


def eye(
    n_rows: int | None = None,
    n_cols: int | None = None,
    k: int = 0,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
    *,
    N: int | None = None,
    M: int | None = None,
) -> Array:
    """Ones on the k-th diagonal above the main one. It is lazy. `N` and `M` are NumPy's names."""
    rows, columns = either(n_rows=n_rows, N=N), either(n_cols=n_cols, M=M)
    if rows is None:
        raise TypeError("eye: n_rows is required")
    columns = rows if columns is None else columns
    return _core._eye(rows, columns, k, np.float64 if dtype is None else dtype, _core.device(device))


def meshgrid(
    *arrays: ArrayLike, indexing: str = "xy", sparse: bool = False, copy: bool = True
) -> tuple[Array, ...]:
    """Coordinate arrays from coordinate vectors. They are lazy, or without `copy` views."""
    return tuple(a.astype(a.dtype, copy=bool(copy)) for a in _core._meshgrid(arrays, indexing, sparse))


def tril(a: ArrayLike, k: int = 0) -> Array:
    """Zeros above the k-th diagonal of the last two axes."""
    return _core._tril(a, k)


def triu(a: ArrayLike, k: int = 0) -> Array:
    """Zeros below the k-th diagonal of the last two axes."""
    return _core._triu(a, k)


def identity(n: int, dtype: DTypeLike = None, *, device: DeviceLike = None) -> Array:
    """`eye(n)`"""
    return eye(n, dtype=dtype, device=device)


def tri(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float, *, device: DeviceLike = None
) -> Array:
    """Ones on and below the k-th diagonal. It is lazy."""
    columns = arange(N if M is None else M, device=device)
    return (columns <= arange(N, device=device)[:, None] + k).astype(dtype)
