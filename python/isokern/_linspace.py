"""Evenly spaced values between two ends, with NumPy's arithmetic."""

import operator
from typing import Any, Literal, overload

import numpy as np

from isokern import _core, _dtypes
from isokern._core import Array, Device
from isokern._creation import arange, asarray
from isokern._manipulation import moveaxis
from isokern._typing import ArrayLike, DeviceLike, DTypeLike

__all__ = ["geomspace", "linspace", "logspace"]


def _end(given: Any) -> Any:
    if given is None or isinstance(given, str | bytes):
        raise TypeError(f"linspace: start and stop must be numbers or arrays, not {type(given).__name__}")
    if isinstance(given, Array | int | float | complex):
        return given
    host = np.asarray(given)
    return host.astype(np.float64) if host.dtype in (object, np.longdouble) else host


def _between_reals(start: Any, stop: Any, num: int, endpoint: bool, place: Device) -> Array:
    """The ends are of one dtype: NumPy's scalars, or arrays on `place`."""
    steps = max(1, num - endpoint)
    span = stop - start
    if not isinstance(span, Array) and span.dtype == np.float64 and (span / steps or not span):
        dtype = np.float64 if place.has_double else np.float32
        return _core._linspace(start, stop, num, dtype, place, endpoint)
    index = arange(num, device=place).reshape(num, *[1] * span.ndim)
    count = index.astype(span.dtype)
    underflows = (span / steps == 0).any()
    offsets = _core.where(underflows, count / steps * span, count * (span / steps))
    return _core.where(index == steps, stop, offsets + start)


@overload
def linspace(
    start: ArrayLike, stop: ArrayLike, num: int = 50, endpoint: bool = True, retstep: Literal[False] = False,
    dtype: DTypeLike = None, axis: int = 0, *, device: DeviceLike = None,
) -> Array: ...  # fmt: skip
@overload
def linspace(
    start: ArrayLike, stop: ArrayLike, num: int = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DTypeLike = None, axis: int = 0, *, device: DeviceLike = None,
) -> Any: ...  # fmt: skip
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: DeviceLike = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`, along a new axis. Real ones are lazy.

    With `retstep` the spacing follows: a NumPy scalar between two numbers, else an array.
    """
    num, endpoint = operator.index(num), bool(endpoint)
    if num < 0:
        raise ValueError(f"linspace: num must not be negative, and is {num}")
    ends = _end(start), _end(stop)
    near = next((x.device for x in ends if isinstance(x, Array)), None)
    place = _core.device(device or near)
    are_numbers = all(getattr(x, "ndim", 0) == 0 for x in ends)
    own = _dtypes.result_type(*ends, 1.0)
    # Between two numbers, a dtype that is asked for is reached by one rounding from double precision.
    working = np.result_type(own, np.float64 if are_numbers and dtype is not None else np.float32)
    result_dtype = (
        own if dtype is None and own == np.float16 else _dtypes.dtype(working if dtype is None else dtype)
    )
    low: Any
    high: Any
    low, high = (np.asarray(x, working)[()] if are_numbers else asarray(x, working, place) for x in ends)
    with np.errstate(all="ignore"):
        values = _between_reals(low.real, high.real, num, endpoint, place)
        if working.kind == "c":
            parts = [values, _between_reals(low.imag, high.imag, num, endpoint, place)]
            values = _core.empty(values.shape, np.result_type(values.dtype, np.complex64), place)
            _core.assign((values.real, parts[0]), (values.imag, parts[1]))
        values = _core.floor(values) if result_dtype.kind in "iu" else values
        values = moveaxis(values, 0, axis).astype(result_dtype, copy=values.ndim > 1)
        if not retstep:
            return values
        return values, (high - low) / (num - endpoint) if num > endpoint else np.nan


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: DeviceLike = None,
) -> Array:
    """`base ** linspace(start, stop, num)`, for a number `base`."""
    if np.ndim(base):
        raise ValueError(f"logspace: the base must be a number, not of shape {np.shape(base)}")
    powers = _core.pow(base, linspace(start, stop, num, endpoint, axis=axis, device=device))
    return powers if dtype is None else powers.astype(dtype)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: DeviceLike = None,
) -> Array:
    """`num` values from `start` to `stop`, each a constant multiple of the one before."""
    ends = _end(start), _end(stop)
    place = _core.device(device or next((x.device for x in ends if isinstance(x, Array)), None))
    if any(not isinstance(x, Array) and np.any(x == 0) for x in ends):
        raise ValueError("geomspace: neither end may be 0")
    working = _dtypes.result_type(
        *ends, np.float64 if place.has_double else np.float32, *([] if dtype is None else [dtype])
    )
    low, high = _core._broadcast_arrays([asarray(x, working, place) for x in ends])
    sign = _core.sign(low)
    first, last = (_core.log10(x / sign)[None] for x in (low, high))
    values = sign * logspace(first, last, num, endpoint)[:, 0]
    index = arange(num, device=place).reshape(num, *[1] * low.ndim)
    values = _core.where(index == 0, low, _core.where(index == num - bool(endpoint), high, values))
    return moveaxis(values, 0, axis).astype(working if dtype is None else dtype)
