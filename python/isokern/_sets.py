"""Orders of several keys, membership and sets."""

from collections.abc import Sequence
from typing import Any

from isokern import _core
from isokern._core import Array
from isokern._creation import together
from isokern._sorting import searchsorted, unique
from isokern._typing import ArrayLike

__all__ = ["digitize", "intersect1d", "isin", "lexsort", "setdiff1d", "setxor1d", "union1d"]


def lexsort(keys: Sequence[ArrayLike] | ArrayLike, axis: int = -1) -> Array:
    """The indices that sort by the last key, then by the one before it, and so on. It is stable."""
    return _core._lexsort(keys, axis)


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each item is among `test_elements`. `assume_unique` and `kind` change nothing."""
    found = _core._isin(element, test_elements)
    return ~found if invert else found


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The bin of each item, between edges that rise or fall. It waits, to check that they do."""
    return _core._digitize(x, bins, right)


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> Array:
    """The sorted values that are in either."""
    return _core._union1d(ar1, ar2)


def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The sorted values that are in both, and with `return_indices` where each first occurs in either."""
    both = _core._intersect1d(ar1, ar2)
    if not return_indices:
        return both
    found = (unique(a, return_index=True) for a in together(ar1, ar2))
    return both, *(firsts[searchsorted(values, both)] for values, firsts in found)


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The values of the first that the second lacks: sorted, or with `assume_unique` in their order."""
    ar1, ar2 = together(ar1, ar2)
    return _core.copy_if(ar1, ~isin(ar1, ar2)) if assume_unique else _core._setdiff1d(ar1, ar2)


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The sorted values that are in only one of the two."""
    return _core._setxor1d(ar1, ar2)
