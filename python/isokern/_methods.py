"""The methods of Array that are written in Python. Importing this adds them."""

import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from isokern import _core, _creation, _dispatch, _interop, _manipulation, _math, _products, _sorting, _tensors
from isokern._core import Array
from isokern._typing import HostArray


def _shown_items(a: Array) -> tuple[HostArray, Any]:
    """The items that NumPy would print, and the threshold that makes it shorten the same axes."""
    options = np.get_printoptions()
    if a.size <= options["threshold"]:
        return a.get(), options["threshold"]
    edge = options["edgeitems"]

    def corners(part: Array, axis: int) -> HostArray:
        long = [d for d in range(axis, part.ndim) if part.shape[d] > 2 * edge + 1]
        if not long:
            return part.get()
        before = (slice(None),) * long[0]
        ends = (slice(edge), slice(part.shape[long[0]] - edge - 1, None))
        return np.concatenate([corners(part[(*before, end)], long[0] + 1) for end in ends], long[0])

    return corners(a, 0), 0


def _str(self: Array) -> str:
    items, threshold = _shown_items(self)
    return np.array2string(items, threshold=threshold) if self.ndim else str(items)


def _repr(self: Array) -> str:
    items, threshold = _shown_items(self)
    text = np.array2string(items, separator=", ", prefix="Array(", threshold=threshold)
    shape = f", shape={self.shape}" if items.shape != self.shape or self.size == 0 else ""
    return f"Array({text}{shape}, dtype={self.dtype}, device='{self.device}')"


def _format(self: Array, spec: str) -> str:
    if spec and self.ndim:
        raise TypeError(f"only a 0-d array takes a format, and this has shape {self.shape}")
    return format(self.item(), spec) if spec else str(self)


def _array(self: Array, dtype: Any = None, copy: bool | None = None) -> HostArray:
    if copy is not False:
        return self.get() if dtype is None else self.get().astype(dtype, copy=False)
    if self.device.kind != "cpu":
        raise ValueError(f"an array on {self.device} cannot become a NumPy array without a copy")
    return np.asarray(np.from_dlpack(self), dtype, copy=False)


def _namespace(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12"):
        raise ValueError(f"isokern follows the array API standard up to 2024.12, not {api_version!r}")
    return sys.modules["isokern"]


def _iter(self: Array) -> Iterator[Array]:
    if self.ndim == 0:
        raise TypeError("iteration over a 0-d array")
    return map(self.__getitem__, range(len(self)))


def _index(self: Array) -> int:
    if self.ndim or self.dtype.kind not in "iu":
        raise TypeError(
            f"only a 0-d integer array is an index, and this is {self.dtype} of shape {self.shape}"
        )
    return int(self)


def _complex(self: Array) -> complex:
    return complex(self.item() if self.size == 1 else float(self))


def _round(self: Array, ndigits: int | None = None) -> Any:
    if self.ndim:
        raise TypeError(f"round() takes a 0-d array, and this has shape {self.shape}: use its round method")
    return round(self.item(), ndigits)


def _restore(items: HostArray, device: str) -> Array:
    """Unpickles on the same device if this machine has it, else on the default one."""
    try:
        place = _core.device(device)
    except _core.DeviceError:
        place = _core.default_device()
    return _creation.asarray(items, device=place)


def _tolist(self: Array) -> Any:
    """The items as nested lists."""
    return self.get().tolist()


_METHODS = {
    "__array__": _array,
    "__array_function__": _dispatch.array_function,
    "__array_namespace__": _namespace,
    "__array_ufunc__": _dispatch.array_ufunc,
    "__complex__": _complex,
    "__contains__": lambda self, value: bool(np.any(self == value)),
    "__copy__": lambda self: self.copy(),
    "__cuda_array_interface__": property(_interop.cuda_array_interface),
    "__deepcopy__": lambda self, memo: self.copy(),
    "__dlpack__": _interop.dlpack,
    "__dlpack_device__": _interop.dlpack_device,
    "__format__": _format,
    "__index__": _index,
    "__iter__": _iter,
    "__reduce__": lambda self: (_restore, (self.get(), self.device.name)),
    "__repr__": _repr,
    "__round__": _round,
    "__str__": _str,
    "argsort": _sorting.argsort,
    "clip": _math.clip,
    "conj": _core.conj,
    "conjugate": _core.conj,
    "diagonal": _manipulation.diagonal,
    "dot": _products.dot,
    "flatten": _manipulation.flatten,
    "put": _manipulation.put,
    "repeat": _manipulation.repeat,
    "round": _math.round,
    "searchsorted": _sorting.searchsorted,
    "sort": _sorting.sort_in_place,
    "squeeze": _core.squeeze,
    "swapaxes": _core.swapaxes,
    "take": _manipulation.take,
    "tolist": _tolist,
    "trace": _tensors.trace,
}


def _as_method(function: Any) -> Any:
    """A compiled function does not bind to an instance by itself."""

    def method(self: Array, *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    method.__doc__ = function.__doc__
    return method


for _name, _method in _METHODS.items():
    setattr(Array, _name, _as_method(_method) if isinstance(_method, type(_core.conj)) else _method)
