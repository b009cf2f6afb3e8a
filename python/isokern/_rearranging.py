"""Splits, turns, windows and stacks."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray
from isokern._typing import ArrayLike, Axes, ShapeLike

__all__ = [
    "append", "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "column_stack", "dsplit", "dstack",
    "fliplr", "flipud", "hsplit", "rot90", "sliding_window_view", "split", "vsplit",
]  # fmt: skip


def split(ary: ArrayLike, indices_or_sections: ShapeLike, axis: int = 0) -> list[Array]:
    """Views of so many equal parts, or of the parts between the indices."""
    cut = _core._split_at if np.ndim(indices_or_sections) else _core._split  # type: ignore[arg-type]
    return list(cut(ary, indices_or_sections, axis))


def array_split(ary: ArrayLike, indices_or_sections: ShapeLike, axis: int = 0) -> list[Array]:
    """`split`, where the first parts may have one item more."""
    cut = _core._split_at if np.ndim(indices_or_sections) else _core._array_split  # type: ignore[arg-type]
    return list(cut(ary, indices_or_sections, axis))


def hsplit(ary: ArrayLike, indices_or_sections: ShapeLike) -> list[Array]:
    """`split` along the second axis, or a vector's only one."""
    return split(ary, indices_or_sections, int(np.ndim(ary) > 1))


def vsplit(ary: ArrayLike, indices_or_sections: ShapeLike) -> list[Array]:
    """`split` along the first of two or more axes."""
    if np.ndim(ary) < 2:
        raise ValueError(f"vsplit needs two or more axes, not shape {np.shape(ary)}")
    return split(ary, indices_or_sections, 0)


def dsplit(ary: ArrayLike, indices_or_sections: ShapeLike) -> list[Array]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)


def _with_axes(arrays: Sequence[ArrayLike], count: int) -> Any:
    near = next((a.device for a in arrays if isinstance(a, Array)), None)
    views = tuple(
        _core._atleast(a if isinstance(a, Array) else asarray(a, device=near), count) for a in arrays
    )
    return views[0] if len(views) == 1 else views


def atleast_1d(*arys: ArrayLike) -> Any:
    """A view with at least one axis, or a tuple of them."""
    return _with_axes(arys, 1)


def atleast_2d(*arys: ArrayLike) -> Any:
    """A view with at least two axes, or a tuple of them. A vector becomes a row."""
    return _with_axes(arys, 2)


def atleast_3d(*arys: ArrayLike) -> Any:
    """A view with at least three axes, or a tuple of them. A vector lies along the second."""
    return _with_axes(arys, 3)


def fliplr(m: ArrayLike) -> Array:
    """A view with the second axis reversed."""
    return _core.flip(m, 1)


def flipud(m: ArrayLike) -> Array:
    """A view with the first axis reversed."""
    return _core.flip(m, 0)


def rot90(m: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> Array:
    """A view after `k` quarter turns, from the first of the axes towards the second."""
    if len(axes) != 2:
        raise ValueError(f"rot90 takes two axes, not {axes}")
    return _core._rot90(m, k, axes[0], axes[1])


def sliding_window_view(
    x: ArrayLike, window_shape: ShapeLike, axis: Axes = None, *, writeable: bool = False
) -> Array:
    """A view of every window, whose items lie along new last axes. It is read-only if they overlap."""
    return _core._sliding_window_view(x, window_shape, axis)


def dstack(tup: Iterable[ArrayLike]) -> Array:
    """Join arrays along their third axis, after `atleast_3d`."""
    return _core._dstack(tup)


def column_stack(tup: Iterable[ArrayLike]) -> Array:
    """Join arrays along their second axis, with vectors as columns."""
    return _core._column_stack(tup)


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    """Join two arrays along an axis, or with none their items in C order."""
    return _core._append(arr, values, axis)
