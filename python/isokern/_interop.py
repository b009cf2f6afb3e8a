"""Sharing memory with other libraries: DLPack and the CUDA array interface."""

from numbers import Integral
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._typing import DeviceLike

_CPU, _CUDA, _CUDA_HOST, _OPENCL, _CUDA_MANAGED = 1, 2, 3, 4, 13
_TYPES = {"cpu": _CPU, "cuda": _CUDA, "opencl": _OPENCL}
_LEGACY_STREAM = 1


def dlpack_device(self: Array) -> tuple[int, int]:
    """DLPack's device type and number."""
    return _TYPES[self.device.kind], self.device.index


def _device_of(kind: int, index: int) -> _core.Device:
    if kind in (_CPU, _CUDA_HOST):
        return _core.device("cpu")
    if kind in (_CUDA, _CUDA_MANAGED):
        return _core.device(f"cuda:{index}")
    raise BufferError(f"isokern shares memory on the CPU and CUDA, not on DLPack's device type {int(kind)}")


def dlpack(
    self: Array,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """A DLPack capsule. From now on, expressions that read this array run at once."""
    if stream is not None and not isinstance(stream, Integral):
        raise TypeError(f"__dlpack__: stream must be an integer or None, not {type(stream).__name__}")
    for name, pair in (("max_version", max_version), ("dl_device", dl_device)):
        if pair is not None and not (isinstance(pair, (tuple, list)) and len(pair) == 2):
            raise TypeError(f"__dlpack__: {name} must be a pair of integers or None, not {pair!r}")
    if self.dtype.names:
        raise BufferError(f"DLPack has no type for {self.dtype}: export a field, or a view as numbers")
    moves = dl_device is not None and tuple(dl_device) != dlpack_device(self)
    if moves and copy is False:
        raise BufferError(f"the array is on {self.device}, and moving it needs a copy")
    shared = self.to_device(_device_of(*dl_device)) if dl_device and moves else self.copy() if copy else self
    versioned = max_version is not None and max_version[0] >= 1
    if shared.is_read_only and not versioned:
        raise BufferError("only version 1 of DLPack can mark an array as read-only: copy it first")
    kind = _TYPES[shared.device.kind]
    stream = stream if stream and stream > 0 else _LEGACY_STREAM
    return _core._to_capsule(shared, kind, stream, versioned, shared is not self)


def _share(x: Any, place: _core.Device, **request: Any) -> Array:
    stream = {"stream": _LEGACY_STREAM} if place.kind == "cuda" else {}
    try:
        capsule = x.__dlpack__(max_version=(1, 0), **request, **stream)
    except TypeError:  # A producer from before version 1.
        capsule = x.__dlpack__(**stream)
    return _core._from_capsule(capsule, place)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """An array over the memory of a NumPy, PyTorch, CuPy or JAX array. Each side sees the other's writes."""
    wanted = None if device is None else _core.device(device)
    if isinstance(x, Array):
        shared = x
    elif not hasattr(x, "__dlpack__"):
        raise AttributeError(f"from_dlpack: a {type(x).__name__} has no __dlpack__; asarray copies host data")
    else:
        source = tuple(x.__dlpack_device__())
        request: dict[str, Any] = {"copy": False} if copy is False else {}
        try:
            place = _device_of(*source)
        except (BufferError, _core.DeviceError):
            if wanted is None:
                raise
            # Only the producer reaches this memory, so it brings the items to the host.
            place, source = _core.device("cpu"), (_CPU, 0)
            request["dl_device"] = source
        if place == wanted:
            request["dl_device"] = source
        shared = _share(x, place, **request)
    if wanted is None or wanted == shared.device:
        return shared.copy() if copy else shared
    if copy is False:
        raise ValueError(f"from_dlpack: the array is on {shared.device}, and moving it needs a copy")
    return shared.to_device(wanted)


def cuda_array_interface(self: Array) -> dict[str, Any]:
    """Version 3 of the CUDA array interface. From now on, expressions that read this array run at once."""
    if self.device.kind != "cuda":
        raise AttributeError(f"an array on {self.device} has no __cuda_array_interface__")
    return {
        "version": 3,
        "shape": self.shape,
        "typestr": self.dtype.str,
        "descr": self.dtype.descr,
        "strides": None if self.is_contiguous else self.strides,
        "data": (_core._export_address(self) if self.size else 0, self.is_read_only),
        "stream": _LEGACY_STREAM,
    }


def is_on_cuda(obj: Any) -> bool:
    if hasattr(obj, "__dlpack_device__"):
        return obj.__dlpack_device__()[0] in (_CUDA, _CUDA_MANAGED)
    return hasattr(obj, "__cuda_array_interface__")


def share_cuda(obj: Any) -> Array:
    """An array over another library's CUDA memory."""
    if hasattr(obj, "__dlpack_device__"):
        return from_dlpack(obj)
    given = obj.__cuda_array_interface__
    dtype = np.dtype(given["descr"] if given["typestr"][1] == "V" else given["typestr"])
    strides = given.get("strides") or ()
    if given.get("mask") is not None or not dtype.isnative or any(step % dtype.itemsize for step in strides):
        raise ValueError(
            "a CUDA array must have no mask, this machine's byte order, and strides of whole items"
        )
    address, read_only = given["data"]
    if 0 in given["shape"]:  # Such an array has no memory to ask about.
        place = _core.default_device() if _core.default_device().kind == "cuda" else _core.device("cuda")
    else:
        place = _core._cuda_device_of(address)
    steps = [step // dtype.itemsize for step in strides]
    stream = given.get("stream") or _LEGACY_STREAM
    return _core._import_address(address, given["shape"], steps, dtype, place, obj, bool(read_only), stream)
