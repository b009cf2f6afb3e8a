"""`pad`, with NumPy's ways to give a pair for each axis."""

import contextlib
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray
from isokern._typing import ArrayLike

_OPTIONS = {
    "constant_values": ["constant"],
    "end_values": ["linear_ramp"],
    "stat_length": ["minimum", "maximum", "mean", "median"],
    "reflect_type": ["reflect", "symmetric"],
}


def _pairs(name: str, given: Any, axes: int) -> Any:
    """An isokern array's items stay on the device."""
    shape = max(axes, 1), 2
    with contextlib.suppress(ValueError):
        if isinstance(given, Array):
            return _core.broadcast_to(given, shape)
        if (host := np.asarray(given)).ndim <= 2:
            return np.full(shape, host)
    raise ValueError(f"pad: {name} must be a number, a pair, or a pair for each of {axes} axes")


def pad(array: ArrayLike, pad_width: Any, mode: str = "constant", **kwargs: Any) -> Array:
    """More items before and after each axis. It is lazy.

    The modes are "constant" (which takes `constant_values`), "edge", "wrap", "empty", "reflect" and
    "symmetric" (`reflect_type`), "linear_ramp" (`end_values`), and "minimum", "maximum", "mean" and
    "median" (`stat_length`).
    """
    a = asarray(array)
    if unknown := [name for name in kwargs if mode not in _OPTIONS.get(name, ())]:
        raise ValueError(f"pad: mode {mode!r} takes no {unknown[0]}")
    if (turn := kwargs.get("reflect_type", "even")) not in ("even", "odd"):
        raise ValueError(f"pad: reflect_type must be 'even' or 'odd', not {turn!r}")
    if isinstance(pad_width, dict):
        chosen = {normalize_axis_index(axis, a.ndim): width for axis, width in pad_width.items()}
        pad_width = [np.broadcast_to(chosen.get(axis, 0), 2) for axis in range(a.ndim)]
    widths = _pairs("pad_width", np.asarray(pad_width), a.ndim)
    if widths.dtype.kind not in "iu":
        raise TypeError(f"pad: pad_width must hold integers, not {widths.dtype}")
    values = _pairs("the values", kwargs.get("constant_values", kwargs.get("end_values", 0)), a.ndim)
    length = kwargs.get("stat_length")
    lengths = [None] * a.ndim if length is None else _pairs("stat_length", length, a.ndim).tolist()
    mode = "constant" if mode == "empty" else mode
    for axis in range(a.ndim):
        before, after = values[axis]
        a = _core._pad(a, axis, widths[axis].tolist(), mode, before, after, lengths[axis], turn == "odd")
    return a if a.ndim else a.copy()
