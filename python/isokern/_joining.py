"""Joining arrays."""

from collections.abc import Callable, Iterable

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray
from isokern._keywords import cast, delivered
from isokern._typing import ArrayLike, Casting, DTypeLike

__all__ = ["concat", "concatenate", "hstack", "stack", "vstack"]


def _joined(
    join: Callable[..., Array],
    arrays: Iterable[ArrayLike],
    axis: int | None,
    out: Array | None,
    dtype: DTypeLike,
    casting: Casting,
) -> Array:
    if out is None and dtype is None and casting == "same_kind":
        return join(arrays, axis)
    if out is not None and dtype is not None:
        raise TypeError("give out or dtype, not both")
    given = list(arrays)
    near = next((a.device for a in (*given, out) if isinstance(a, Array)), None)
    parts = [a if isinstance(a, Array) else asarray(a, device=near) for a in given]
    if dtype is None and parts:
        dtype = out.dtype if isinstance(out, Array) else np.result_type(*(part.dtype for part in parts))
    return delivered(join([cast(a, dtype, casting, f"arrays[{k}]") for k, a in enumerate(parts)], axis), out)


def concatenate(
    arrays: Iterable[ArrayLike],
    axis: int | None = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> Array:
    """Join arrays along an axis that they have."""
    return _joined(_core.concatenate, arrays, axis, out, dtype, casting)


concat = concatenate


def stack(
    arrays: Iterable[ArrayLike],
    axis: int = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike = None,
    casting: Casting = "same_kind",
) -> Array:
    """Join arrays of one shape along a new axis."""
    return _joined(_core.stack, arrays, axis, out, dtype, casting)


def hstack(arrays: Iterable[ArrayLike], *, dtype: DTypeLike = None, casting: Casting = "same_kind") -> Array:
    """Join arrays along their second axis, or vectors along their only one."""
    return _joined(lambda parts, _: _core._hstack(parts), arrays, None, None, dtype, casting)


def vstack(arrays: Iterable[ArrayLike], *, dtype: DTypeLike = None, casting: Casting = "same_kind") -> Array:
    """Join arrays along their first axis, with vectors as rows."""
    return _joined(lambda parts, _: _core._vstack(parts), arrays, None, None, dtype, casting)
