"""The methods of NumPy's ufuncs, for isokern's functions of each item."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from isokern import _core
from isokern._core import Array
from isokern._creation import asarray, together
from isokern._keywords import delivered, elementwise
from isokern._statistics import reduced
from isokern._typing import ArrayLike, Axes, Casting, DTypeLike

_REDUCTIONS = {
    "add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max", "logical_and": "all",
    "logical_or": "any",
}  # fmt: skip
_SCANS = {"add": "cumsum", "multiply": "cumprod"}
_SCATTERS = {"add": "scatter_add", "minimum": "scatter_min", "maximum": "scatter_max"}


def _own(name: str) -> Any:
    return getattr(sys.modules["isokern"], name, None)


class ufunc:
    """A function of each item, with the methods of NumPy's ufuncs: `ufunc(ik.maximum).accumulate(a)`."""

    __module__ = "isokern"

    def __init__(self, function: Any) -> None:
        """`function` is isokern's, NumPy's, or the name of either."""
        name = function if isinstance(function, str) else getattr(function, "__name__", "")
        theirs = getattr(np, name, None)
        if not isinstance(theirs, np.ufunc) or _own(theirs.__name__) is None:
            raise TypeError(f"ufunc: {function!r} is not one of isokern's functions of each item")
        self._theirs, self._name = theirs, theirs.__name__
        self._function = _own(self._name)

    def __repr__(self) -> str:
        return f"ufunc({self._name!r})"

    def _has(self, method: str) -> bool:
        if method == "outer":
            return self._theirs.nin == 2 and self._theirs.signature is None
        if method == "at":
            return self._name in _SCATTERS or self._name == "subtract"
        if method == "reduceat":
            return self._name in _REDUCTIONS
        return method in ("reduce", "accumulate") and bool(_core._is_associative(self._name))

    def _check(self, method: str) -> None:
        if not self._has(method):
            raise TypeError(f"isokern has no {self._name}.{method}")

    def __call__(
        self,
        *inputs: ArrayLike,
        out: Any = None,
        where: ArrayLike = True,
        dtype: DTypeLike = None,
        casting: Casting = "same_kind",
    ) -> Any:
        if out is None and dtype is None and casting == "same_kind":
            return self._function(*inputs)
        return elementwise(self._theirs, self._function, inputs, out, where, dtype, casting)

    def outer(self, a: ArrayLike, b: ArrayLike, /, **keywords: Any) -> Any:
        """The function of every pair of items, in the shape `a.shape + b.shape`. It is lazy."""
        self._check("outer")
        a, b = together(a, b)
        return self(a[(..., *[None] * b.ndim)], b, **keywords)

    def reduce(
        self,
        array: ArrayLike,
        axis: Axes = 0,
        dtype: DTypeLike = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: Any = None,
        where: ArrayLike = True,
    ) -> Any:
        """The items along the axes, combined by the tree."""
        self._check("reduce")
        if self._name in _REDUCTIONS and initial is None and where is True:
            named = {} if dtype is None else {"dtype": dtype}
            if dtype is None or self._name in _SCANS:
                return _own(_REDUCTIONS[self._name])(array, axis, out=out, keepdims=keepdims, **named)
        return reduced(self._name, array, axis, dtype, out, keepdims, initial, where)

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: Array | None = None
    ) -> Any:
        """Each prefix along the axis, combined by the tree."""
        self._check("accumulate")
        if self._name in _SCANS:
            return _own(_SCANS[self._name])(array, axis, dtype, out)
        return delivered(_core._accumulate(array, self._name, axis, dtype), out, "unsafe")

    def at(self, a: Array, indices: Any, b: ArrayLike, /) -> Any:
        """Combines `b` into `a[indices]` in place. Where an index repeats, every value counts."""
        self._check("at")
        if self._name == "subtract":
            b = np.asarray(b) if isinstance(b, list | tuple) else b
            return _own("scatter_add")(
                a, indices, _own("negative")(asarray(b, np.result_type(a, b), a.device))
            )
        return _own(_SCATTERS[self._name])(a, indices, b)

    def reduceat(
        self,
        array: ArrayLike,
        indices: ArrayLike,
        axis: int = 0,
        dtype: DTypeLike = None,
        out: Array | None = None,
    ) -> Any:
        """The items from each index to the next, combined by the tree."""
        self._check("reduceat")
        return delivered(
            _own("reduceat")(array, indices, _REDUCTIONS[self._name], axis, dtype), out, "unsafe"
        )


@functools.cache
def method_for(theirs: np.ufunc, method: str) -> Callable[..., Any] | None:
    """What does on the device what `getattr(theirs, method)` does."""
    if getattr(np, theirs.__name__, None) is not theirs or _own(theirs.__name__) is None:
        return None
    ours = ufunc(theirs)
    if method == "__call__":
        return ours.__call__ if theirs.signature is None else _own(theirs.__name__)
    return getattr(ours, method) if ours._has(method) else None


def spelling(theirs: np.ufunc, method: str) -> str:
    """How a user calls that."""
    name = theirs.__name__
    if method == "__call__":
        return f"ik.{name}"
    short = {"reduce": _REDUCTIONS, "accumulate": _SCANS, "at": _SCATTERS}.get(method, {}).get(name)
    return f"ik.{short}" if short else f"ik.ufunc(ik.{name}).{method}"
