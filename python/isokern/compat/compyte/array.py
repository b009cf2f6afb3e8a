"""Strides, in bytes."""

from collections.abc import Sequence

from numpy.lib.stride_tricks import as_strided as as_strided

from isokern.compat._array import strides_for


def c_contiguous_strides(itemsize: int, shape: Sequence[int]) -> tuple[int, ...]:
    return strides_for(tuple(shape), itemsize, "C")


def f_contiguous_strides(itemsize: int, shape: Sequence[int]) -> tuple[int, ...]:
    return strides_for(tuple(shape), itemsize, "F")


def equal_strides(strides1: Sequence[int], strides2: Sequence[int], shape: Sequence[int]) -> bool:
    """An axis of one item may have any stride."""
    return len(strides1) == len(strides2) == len(shape) and all(
        extent == 1 or a == b for a, b, extent in zip(strides1, strides2, shape, strict=True)
    )


def is_c_contiguous_strides(strides: Sequence[int], itemsize: int, shape: Sequence[int]) -> bool:
    return 0 in shape or equal_strides(strides, c_contiguous_strides(itemsize, shape), shape)


def is_f_contiguous_strides(strides: Sequence[int], itemsize: int, shape: Sequence[int]) -> bool:
    return 0 in shape or equal_strides(strides, f_contiguous_strides(itemsize, shape), shape)
