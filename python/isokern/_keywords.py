"""NumPy's `out`, `where`, `dtype` and `casting`, for the functions of either spelling."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from isokern import _core, _dtypes
from isokern._core import Array
from isokern._creation import asarray, beside
from isokern._typing import DTypeLike


def cast(a: Array, dtype: DTypeLike, casting: Any, what: str) -> Array:
    """`a` as `dtype`, if the rule `casting` allows it."""
    to = _dtypes.dtype(dtype)
    if not np.can_cast(a.dtype, to, casting):
        raise TypeError(f"cannot cast {what} from {a.dtype} to {to} with casting={casting!r}")
    return a.astype(to, copy=False)


def delivered(
    result: Array, out: Any, casting: Any = "same_kind", where: Any = True, fixed_axes: int | None = None
) -> Array:
    """`result`, or `out` once it holds it. With `fixed_axes`, all but so many last axes may broadcast."""
    if out is None:
        return result
    if not isinstance(out, Array):
        raise TypeError(f"out must be an isokern array, not {type(out).__name__}")
    last = slice(None) if fixed_axes is None else slice(-fixed_axes, None) if fixed_axes else slice(0)
    if out.shape[last] != result.shape[last]:
        raise ValueError(f"out has shape {out.shape}, and the result has shape {result.shape}")
    if out.dtype.names is None:
        result = cast(result, out.dtype, casting, "the result for out")
    return _core._deliver(result if where is True else _core.where(beside(where, out), result, out), out)


def converted(ufunc: np.ufunc, inputs: Sequence[Any], dtype: DTypeLike, casting: Any) -> Sequence[Any]:
    """A ufunc's `dtype` is that of its results: the inputs take the dtypes that lead there."""
    if dtype is None and casting == "same_kind":
        return inputs
    weak = (int, float, complex)
    values = [x if isinstance(x, Array) or type(x) in weak else np.asarray(x) for x in inputs]
    given: Any = (*(type(x) if type(x) in weak else x.dtype for x in values), *[None] * ufunc.nout)
    signature: Any = (*[None] * ufunc.nin, *[None if dtype is None else _dtypes.dtype(dtype)] * ufunc.nout)
    wanted = ufunc.resolve_dtypes(given, signature=signature, casting=casting)
    if dtype is None:
        return inputs
    near = next((x.device for x in inputs if isinstance(x, Array)), None)
    return [
        asarray(x, to, None if isinstance(x, Array) else near) for x, to in zip(values, wanted, strict=False)
    ]


def elementwise(
    ufunc: np.ufunc,
    function: Callable[..., Any],
    inputs: Sequence[Any],
    out: Any = None,
    where: Any = True,
    dtype: DTypeLike = None,
    casting: Any = "same_kind",
) -> Any:
    """`function(*inputs)`, with the keywords meaning what they do for `ufunc`."""
    outs = out if isinstance(out, tuple) else (None,) * ufunc.nout if out is None else (out,)
    if len(outs) != ufunc.nout:
        raise ValueError(
            f"{ufunc.__name__}: out must be a tuple with an entry for each of {ufunc.nout} results"
        )
    results = function(*converted(ufunc, inputs, dtype, casting))
    if ufunc.nout == 1:
        return delivered(results, outs[0], casting, where, 0)
    if isinstance(where, Array):  # The first write may be to the mask itself.
        where = where.astype(np.bool_)
    return tuple(delivered(one, to, casting, where, 0) for one, to in zip(results, outs, strict=True))
