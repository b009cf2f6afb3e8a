"""The array functions that both originals have, with their result dtypes, on their common base class."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import DeviceArray, core_of, in_memory_order, keeping_order, kernel_arguments
from isokern.compat._types import c_name, stored

NO_VALUE: Any = object()


def mapped(function: Callable[..., Any], on_host: Callable[..., Any], *operands: Any, out: Any = None) -> Any:
    """An elementwise function of arrays and scalars. Scalars alone give NumPy's result."""
    arrays = [x for x in operands if isinstance(x, DeviceArray)]
    if arrays:
        result = keeping_order(function, *map(core_of, operands))
    else:
        result = on_host(*operands)
    if out is None:
        return arrays[0]._result(result) if arrays else result
    out[...] = result
    return out


def if_positive(criterion: Any, then_: Any, else_: Any, out: Any) -> Any:
    return mapped(
        lambda c, x, y: ik.where(c > 0, x, y),
        lambda c, x, y: np.where(c > 0, x, y),
        criterion,
        then_,
        else_,
        out=out,
    )


def logical(name: str, dtype: Any, out: Any, *operands: Any) -> Any:
    return mapped(lambda *x: getattr(ik, name)(*x).astype(dtype), getattr(np, name), *operands, out=out)


def _flat(arrays: Sequence[Any], subset: Any, part: slice | None) -> list[ik.Array]:
    """The items that a reduction sees."""
    items = kernel_arguments(arrays)
    if subset is not None:
        return [a.take(subset._a.ravel()[part or slice(None)]) for a in items]
    return items if part is None else [a.ravel()[part] for a in items]


def total(a: Any, dtype: Any, part: slice | None = None, initial: Any = NO_VALUE, subset: Any = None) -> Any:
    items = a._a if part is None and subset is None else _flat([a], subset, part)[0]
    if dtype is None:
        dtype = None if items.dtype.kind == "b" else items.dtype
    result = items.sum(None, dtype)
    return a._result(result if initial is NO_VALUE else result + _initial(initial, result))


def _initial(value: Any, result: ik.Array) -> Any:
    if isinstance(value, DeviceArray):
        return value._a.astype(result.dtype)
    return np.asarray(value).astype(result.dtype)


def dot(a: Any, b: Any, dtype: Any, part: slice | None, subset: Any = None, conjugate: bool = False) -> Any:
    x, y = a._a, b._a
    if subset is not None or part is not None or x.shape != y.shape:
        x, y = (items.ravel() for items in _flat([a, b], subset, part))
        if x.size != y.size:
            raise ValueError(f"dot: the arrays have {x.size} and {y.size} items")
    products = (ik.conj(x) if conjugate and x.dtype.kind == "c" else x) * y
    return a._result(products.sum(None, products.dtype if dtype is None else dtype))


def extreme(name: str, a: Any, initial: Any = NO_VALUE, subset: Any = None, part: slice | None = None) -> Any:
    """`name` is min or max."""
    if subset is None and initial is NO_VALUE:
        return a._result(a._a.min() if name == "min" else a._a.max())
    (items,) = _flat([a], subset, part)
    if items.size == 0 and subset is not None:
        low, high = (
            (-np.inf, np.inf) if a.dtype.kind == "f" else (np.iinfo(a.dtype).min, np.iinfo(a.dtype).max)
        )
        initial = high if name == "min" else low
    if items.size == 0 and initial is not NO_VALUE:
        return a._result(ik.asarray(core_of(initial), items.dtype, items.device))
    result = getattr(items, name)()
    return a._result(
        result if initial is NO_VALUE else getattr(ik, f"{name}imum")(result, _initial(initial, result))
    )


def arange(
    args: Sequence[Any], kwargs: dict[str, Any], device: ik.Device, default_dtype: Any = None
) -> ik.Array:
    """`(stop)`, `(start, stop)` or `(start, stop, step)`, by position or name, and a dtype."""
    if args and isinstance(args[-1], np.dtype | type):
        args, kwargs = args[:-1], dict(dtype=args[-1], **kwargs)
    if len(args) > 3:
        raise ValueError("arange: too many arguments")
    given = dict(zip(["stop"] if len(args) == 1 else ["start", "stop", "step"], args, strict=False))
    for name in kwargs:
        if name in given or name not in ("start", "stop", "step", "dtype"):
            raise ValueError(f"arange: the argument {name!r} is unknown, or given twice")
    given = {"start": 0, "step": 1, "dtype": default_dtype} | given | kwargs
    if given["dtype"] is None or "stop" not in given:
        raise TypeError("arange requires a stop and a dtype argument")
    number = np.dtype(given["dtype"]).type
    start, stop, step = (number(given[name]) for name in ("start", "stop", "step"))
    if isinstance(start, np.integer):
        return ik.arange(int(start), int(stop), int(step), number, device)
    steps = ik.arange(max(0, math.ceil((stop - start) / step)), dtype=number, device=device)
    return ik.add(steps * step, start)


def take(a: Any, indices: Any, out: Any) -> Any:
    result = a._result(in_memory_order(a._a).take(indices._a))
    if out is not None:
        out[...] = result
    return result if out is None else out


def multi_put(values: Sequence[Any], indices: Any, shape: Any, out: Sequence[Any] | None) -> list[Any]:
    if out is None:
        out = [a._result(ik.empty(shape, a._a.dtype, a._a.device)) for a in values]
    if len(out) != len(values):
        raise ValueError("out and arrays must have the same length")
    for target, a in zip(out, values, strict=True):
        in_memory_order(target._a).put(indices._a, target._storable(a))
    return list(out)


def multi_take_put(
    arrays: Sequence[Any], to: Any, source: Any, shape: Any, out: Any, offsets: Any
) -> list[Any]:
    if to.shape != source.shape:
        raise ValueError("src_indices and dest_indices must have the same shape")
    if offsets is not None and len(offsets) != len(arrays):
        raise ValueError("src_offsets and arrays must have the same length")
    shifts = [0] * len(arrays) if offsets is None else offsets
    taken = [take(a, source + int(shift), None) for a, shift in zip(arrays, shifts, strict=True)]
    return multi_put(taken, to, shape, out)


def joined(function: Callable[..., ik.Array], arrays: Sequence[Any], axis: int) -> Any:
    if not len(arrays):
        raise ValueError("need at least one array to join")
    return arrays[0]._result(function([a._a for a in arrays], axis))


@functools.cache
def _kernel_of(name: str, dtype: Any, arity: int) -> ik.ElementwiseKernel:
    names = [f"x{k}" for k in range(arity)]
    arguments = ", ".join(f"{c_name(dtype)} *{x}" for x in ("out", *names))
    return ik.ElementwiseKernel(
        arguments, f"out[i] = {name}({', '.join(x + '[i]' for x in names)})", name=name
    )


def math_function(name: str) -> Callable[..., ik.Array]:
    """The kernel language's function of this name, on the core's arrays. It fuses if the core has it too."""
    if name != "round" and hasattr(ik, name):
        function: Callable[..., ik.Array] = getattr(ik, name)
        return function

    def through_kernel(*operands: Any) -> ik.Array:
        dtype = stored(ik.result_type(*operands, np.float32))
        arrays = [a.astype(dtype, copy=False) for a in ik.broadcast_arrays(*operands)]
        out = ik.empty_like(arrays[0])
        _kernel_of(name, dtype, len(arrays))(out, *arrays)
        return out

    return through_kernel


def ldexp(significand: Any, exponent: Any) -> Any:
    """The exponent may be a real, which is truncated."""
    whole = exponent.astype(np.int32) if isinstance(exponent, ik.Array) else int(exponent)
    return ik.ldexp(significand, whole)


def both_parts(function: Callable[[Any], Any], a: Any) -> tuple[Any, Any]:
    """`frexp` or `modf`."""
    return a._mapped(lambda x: function(x)[0]), a._mapped(lambda x: function(x)[1])
