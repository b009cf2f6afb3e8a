"""Indices, groups, atomics, accumulators and draws."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from isokern import _intrinsics
from isokern._translator import numbers, views
from isokern._translator.body import bare
from isokern._translator.elementwise import converted
from isokern._translator.function import Frame
from isokern._translator.sequences import constant_of
from isokern._translator.values import (
    INT,
    Draw,
    Number,
    Refusal,
    Static,
    Value,
    View,
    describe,
    item_ctype,
    kind_of,
    options_of,
)

_ACCUMULATED = {"float": "f4", "double": "f8", "cfloat": "c8", "cdouble": "c16", "long": "i8"}
_FLOAT32 = Static(np.float32)
_ATOMICS = {"exchange": "xchg", "compare_exchange": "cmpxchg"}


def _rank(frame: Frame, name: str, needs_group: bool = True) -> int:
    if frame.unit.rank is None:
        raise Refusal(f"{name}() works only in an @isokern.kernel")
    if needs_group and not frame.unit.has_groups:
        raise Refusal(f"{name}() needs groups: call the kernel with group=")
    return frame.unit.rank


def _place(name: str, function: str, frame: Frame) -> Value:
    rank = _rank(frame, name, name != "index")
    codes = [f"((long){function}({d}))" for d in reversed(range(min(rank, 3)))]
    if rank > 3 and not frame.is_kernel:
        raise Refusal("with more than three axes, call index() in the kernel itself and pass it on")
    for extent in reversed(frame.extents):
        rest = frame.body.let("long", codes[0])
        codes[:1] = f"({rest} / {extent.code})", f"({rest} % {extent.code})"
    place = tuple(Number(INT, code, None, 0) for code in codes)
    return place[0] if rank == 1 else place


def _shared_array(frame: Frame, shape: Value, dtype: Value) -> Value:
    _rank(frame, "shared_array")
    if not frame.is_kernel:
        raise Refusal("make a shared array in the kernel itself, and pass it on")
    return views.allocate(frame, shape, views.dtype_of(constant_of(dtype, "a dtype")), "local")


def _barrier(frame: Frame) -> Value:
    _rank(frame, "barrier")
    frame.body.act("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
    frame.acts = True
    return Static(None)


def _target(frame: Frame, name: str, array: Value, index: Value) -> View:
    if not isinstance(array, View) or array.space == "private":
        raise Refusal(f"{name} needs an argument's array or a shared one, not {describe(array)}")
    item = views.part_of(frame, array, index)
    if item.shape:
        raise Refusal(f"{name} needs an index for each of the {len(array.shape)} axes")
    views.note_write(frame, item)
    return item


def _operand(frame: Frame, name: str, value: Value, dtype: Any) -> str:
    to = kind_of(dtype)
    if to.letter in "iu" and any(number.kind.letter == "f" for _, number in options_of(views.numeric(value))):
        raise Refusal(f"{name} cannot put {describe(value)} into {to}")
    return (
        bare(converted(frame, value, to).code)
        if to.ctype != "long"
        else f"(long){converted(frame, value, to).code}"
    )


def _atomic(name: str, frame: Frame, array: Value, index: Value, *values: Value) -> Value:
    item = _target(frame, f"atomic_{name}", array, index)
    letters = "iu" if name in ("and", "or", "xor") else "iuf"
    if item.dtype.kind not in letters or item.dtype.itemsize < 4:
        raise Refusal(
            f"atomic_{name} takes integers{' and reals' * ('f' in letters)} of 32 or 64 bits, not "
            f"{item.dtype}"
        )
    kind, old = kind_of(item.dtype), frame.body.name("old")
    operands = ", ".join(_operand(frame, f"atomic_{name}", value, item.dtype) for value in values)
    frame.body.act(
        f"const {kind.ctype} {old} = atomic_{_ATOMICS.get(name, name)}(&{views.place(item)}, {operands});"
    )
    return Number(kind, old)


def _accumulate(bins: View, dtype: str, frame: Frame, index: Value, values: Value) -> Value:
    item = _target(frame, "add", bins, index)
    frame.body.act(f"accumulate(&{views.place(item)}, {_operand(frame, 'add', values, dtype)});")
    return Static(None)


def _drawn(draw: Draw, name: str, frame: Frame, index: Value, dtype: Value = _FLOAT32) -> Value:
    kind = kind_of("u4" if name == "bits" else constant_of(dtype, "a dtype"))
    if name != "bits" and kind.ctype not in ("float", "double"):
        raise Refusal(f"{name}_at gives float32 or float64, not {kind}")
    at = numbers.cast(views.integer(frame, index, "an index"), kind_of("u8"))
    return Number(
        kind,
        f"{draw.engine}_{name}{'_double' * (kind.ctype == 'double')}({draw.seed.code}, "
        f"{draw.number.code}, {bare(at.code)})",
    )


def method(owner: Value, name: str) -> Callable[..., Value] | None:
    """Of a generator or an accumulator."""
    if isinstance(owner, Draw):
        if name not in ("uniform_at", "normal_at", "bits_at"):
            raise Refusal(
                "in a kernel, a generator has uniform_at(k), normal_at(k) and bits_at(k), which give "
                "item k of a draw"
            )
        return functools.partial(_drawn, owner, name.removesuffix("_at"))
    if isinstance(owner, View) and (
        dtype := _ACCUMULATED.get(item_ctype(owner.dtype).partition("accumulator_")[2])
    ):
        if name == "add":
            return functools.partial(_accumulate, owner, dtype)
        if name not in ("shape", "ndim", "size"):
            raise Refusal("in a kernel, an Accumulator has add(index, value) and shape")
    return None


HANDLERS: dict[Any, Callable[..., Value]] = {
    _intrinsics.index: functools.partial(_place, "index", "get_global_id"),
    _intrinsics.local_index: functools.partial(_place, "local_index", "get_local_id"),
    _intrinsics.group_index: functools.partial(_place, "group_index", "get_group_id"),
    _intrinsics.shared_array: _shared_array,
    _intrinsics.barrier: _barrier,
    _intrinsics.atomic_compare_exchange: lambda frame, array, index, expected, value: _atomic(
        "compare_exchange", frame, array, index, expected, value
    ),
}
for _name in ("add", "min", "max", "and", "or", "xor", "exchange"):
    HANDLERS[getattr(_intrinsics, f"atomic_{_name}")] = lambda frame, array, index, value, *, _name=_name: (
        _atomic(_name, frame, array, index, value)
    )
