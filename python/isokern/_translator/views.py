"""Subscripts, fields, loads and stores."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from isokern import _dtypes
from isokern._translator import numbers, reports
from isokern._translator.body import bare
from isokern._translator.function import Frame
from isokern._translator.values import (
    INT,
    ONE,
    ZERO,
    DType,
    Either,
    Number,
    Numeric,
    Refusal,
    Static,
    Value,
    View,
    describe,
    item_ctype,
    kind_of,
    options_of,
    whole,
)

_MOST_BYTES = 64 << 10


def numeric(value: Value) -> Numeric:
    if isinstance(value, Number | Either):
        return value
    if isinstance(value, View) and not value.shape and not value.dtype.names:
        return Number(kind_of(value.dtype), place(value))
    hint = (
        ": kernels compute with its items, one at a time" if isinstance(value, View) and value.shape else ""
    )
    raise Refusal(f"this needs a number, not {describe(value)}{hint}")


def integer(frame: Frame, value: Value, what: str) -> Number:
    given = numeric(value)
    if any(
        number.kind.letter not in "iu" and number.kind.python is not bool for _, number in options_of(given)
    ):
        raise Refusal(f"{what} must be an integer, not {describe(value)}")
    return numbers.as_kind(frame.body, given, INT)


def counted(frame: Frame, name: str, a: Number, b: Number) -> Number:
    """Arithmetic on indices, which never overflow."""
    neutral = int(name == "multiply")
    if b.constant == neutral or (a.constant == neutral and name != "subtract"):
        return a if b.constant == neutral else b
    if name == "multiply" and (a.constant is None or b.constant is None):
        return Number(INT, f"({a.code} * {b.code})")
    result = numbers.operate(frame.body, name, a, b)
    assert isinstance(result, Number)
    return result


def place(view: View) -> str:
    """Of its first item. A pointer that has moved is spelt `(&start[offset])`."""
    return (view.pointer[2:-1] if view.pointer.startswith("(&") else f"{view.pointer}[0]") + view.path


def _moved(view: View, offset: Number) -> str:
    return view.pointer if offset.constant == 0 else f"(&{view.pointer}[{bare(offset.code)}])"


def wrapped(frame: Frame, given: Value, extent: Number, axis: int) -> Number:
    """A negative index counts from the end."""
    if any(number.kind.letter == "b" for _, number in options_of(numeric(given))):
        raise Refusal("an index must be an integer, not a bool")
    index = integer(frame, given, "an index")
    if index.constant is not None and extent.constant is not None:
        if not -extent.constant <= index.constant < extent.constant:
            raise Refusal(f"index {index.constant} is out of bounds for size {extent.constant}")
        return whole(index.constant % extent.constant)
    is_checked = frame.unit.is_checked
    if is_checked or index.low is None or index.low < 0:
        index = replace(index, code=frame.body.let("long", index.code))
    if is_checked:
        reports.check_index(frame, index, extent, axis)
    if index.low is not None and index.low >= 0:
        return index
    return Number(
        INT,
        f"({extent.code} + {index.code})"
        if index.constant
        else f"({index.code} < 0 ? {index.code} + {extent.code} : {index.code})",
    )


def _sliced(frame: Frame, part: Any, extent: Number) -> tuple[Number, Number, Number]:
    """The first index, the count and the step."""
    start, stop, step = (
        None if isinstance(v, Static) and v.thing is None else integer(frame, v, "a slice's bound")
        for v in (part.start, part.stop, part.step)
    )
    step = step or ONE
    if step.constant is None or step.constant < 1:
        raise Refusal("a slice's step must be a positive constant")

    def bound(given: Number) -> Number:
        if given.constant is not None and extent.constant is not None:
            return whole(slice(given.constant, None).indices(extent.constant)[0])
        k, n = frame.body.let("long", given.code), extent.code
        return Number(
            INT,
            frame.body.let("long", f"{k} < -{n} ? 0 : {k} < 0 ? {k} + {n} : {k} > {n} ? {n} : {k}"),
            None,
            0,
        )

    first, last = ZERO if start is None else bound(start), extent if stop is None else bound(stop)
    if first.constant is not None and last.constant is not None:
        return first, whole(len(range(first.constant, last.constant, step.constant))), step
    length = counted(frame, "add", counted(frame, "subtract", last, first), whole(step.constant - 1)).code
    count = f"{last.code} > {first.code} ? {length}{f' / {step.code}' * (step.constant > 1)} : 0"
    return first, Number(INT, frame.body.let("long", count), None, 0), step


def dtype_of(given: Any) -> DType:
    try:
        return _dtypes.dtype(given)
    except TypeError as error:
        raise Refusal(str(error)) from None


def field_names(dtype: DType) -> list[str]:
    return [name for name in dtype.names or () if name != "padding0"]


def check_length(frame: Frame, length: Number, wanted: Number) -> None:
    words = "there are {} items where {} are needed".format
    if None not in (length.constant, wanted.constant) and length.constant != wanted.constant:
        raise Refusal(words(length.constant, wanted.constant))
    if frame.unit.is_checked and length.code != wanted.code:
        reports.fail_unless(
            frame, f"({length.code} == {wanted.code})", ValueError, lambda: (length, wanted), words
        )


def field(view: View, name: str) -> View:
    fields: Any = view.dtype.fields or {}
    if name not in fields:
        raise Refusal(
            f"{describe(view)} has no field '{name}'"
            + (f": it has {', '.join(view.dtype.names)}" if view.dtype.names else "")
        )
    dtype: DType = fields[name][0]
    if name[0] == "s" and name[1:].isdigit() and view.dtype.metadata is None:
        name = f"s{int(name[1:]):x}"  # a vector's lane
    if not dtype.shape:
        return replace(view, dtype=dtype, path=f"{view.path}.{name}")
    if view.shape:
        raise Refusal(f"the field '{name}' is an array: choose an item before the field")
    return View(
        dtype.base,
        view.space,
        dtype.base,
        f"{place(view)}.{name}",
        (whole(dtype.shape[0]),),
        (ONE,),
        view.origins,
    )


def part_of(frame: Frame, view: View, key: Value) -> View:
    if isinstance(key, Static) and isinstance(key.thing, str):
        return field(view, key.thing)
    keys = key if isinstance(key, tuple) else (key,)
    keys = keys[:-1] if keys and isinstance(keys[-1], Static) and keys[-1].thing is ... else keys
    if len(keys) > len(view.shape):
        raise Refusal(f"{len(keys)} indices are too many for {describe(view)}")
    offset, shape, strides = ZERO, [], []
    for axis, (one, extent, stride) in enumerate(zip(keys, view.shape, view.strides, strict=False)):
        if isinstance(one, Static) and isinstance(one.thing, slice):
            first, count, step = _sliced(frame, one.thing, extent)
            shape.append(count)
            strides.append(counted(frame, "multiply", stride, step))
        else:
            first = wrapped(frame, one, extent, axis)
        offset = counted(frame, "add", offset, counted(frame, "multiply", first, stride))
    return replace(
        view,
        pointer=_moved(view, offset),
        shape=(*shape, *view.shape[len(keys) :]),
        strides=(*strides, *view.strides[len(keys) :]),
    )


def loaded(view: View) -> Value:
    """A number is read at once. Anything else stays a reference, as in NumPy."""
    return view if view.shape or view.dtype.names else numeric(view)


def note_write(frame: Frame, view: View) -> None:
    frame.unit.written |= view.origins
    frame.acts = frame.acts or not view.origins <= frame.allocations


def _store_each(frame: Frame, view: View, value: Value) -> None:
    extent = view.shape[0]
    if isinstance(value, tuple):
        check_length(frame, whole(len(value)), extent)
        for at, item in enumerate(frame.variables.copied(value)):
            store(frame, part_of(frame, view, whole(at)), item)
        return
    if isinstance(value, View) and value.shape and (value.origins & view.origins and view.space != "global"):
        raise Refusal("these items may overlap: copy them in a loop")
    value, k = frame.variables.copied(value), Number(INT, frame.body.name("k"), None, 0)
    is_alike = isinstance(value, View) and len(value.shape) >= len(view.shape)
    if is_alike and isinstance(value, View):
        check_length(frame, value.shape[0], extent)
    frame.body.add(f"for (long {k.code} = 0; {k.code} < {extent.code}; ++{k.code}) {{")
    store(
        frame,
        part_of(frame, view, k),
        loaded(part_of(frame, value, k)) if is_alike and isinstance(value, View) else value,
    )
    frame.body.add("}")


def store(frame: Frame, view: View, value: Value) -> None:
    if view.shape:
        return _store_each(frame, view, value)
    names = field_names(view.dtype)
    if names and isinstance(value, tuple) and len(value) == len(names):
        for name, item in zip(names, frame.variables.copied(value), strict=True):
            store(frame, field(view, name), item)
        return
    if names:
        if not isinstance(value, View) or value.shape or item_ctype(value.dtype) != item_ctype(view.dtype):
            raise Refusal(
                f"this struct takes one of its own kind, or a tuple of {len(names)}, not {describe(value)}"
            )
        code = place(value)
    else:
        kind, given = kind_of(view.dtype), numeric(value)
        for _, number in options_of(given):
            if number is given:
                numbers.check_fits(number, kind)
            if number.kind.letter == "c" and kind.letter not in "bc":
                raise Refusal(f"cannot store {number.kind} as {kind}: take its .real, or abs()")
        code = numbers.as_kind(frame.body, given, kind).code
    note_write(frame, view)
    frame.body.act(f"{place(view)} = {bare(code)};")


def allocate(frame: Frame, shape: Value, dtype: DType, space: str = "private") -> View:
    extents: Sequence[Any] = [
        integer(frame, extent, "a size").constant
        for extent in (shape if isinstance(shape, tuple) else (shape,))
    ]
    if None in extents or min(extents, default=1) < 1:
        raise Refusal("the size of an array that a kernel makes must be a positive constant")
    if space == "private" and math.prod(extents) * dtype.itemsize > _MOST_BYTES:
        raise Refusal(f"an item's own array may have {_MOST_BYTES} bytes: pass a larger one as an argument")
    origin = f"{id(frame.node)} {len(frame.unit.stack)}"
    name = frame.body.name("items")
    frame.allocations.add(origin)
    frame.body.declared[name] = (
        f"{'local ' * (space == 'local')}{item_ctype(dtype)} {name}[{math.prod(extents)}];"
    )
    strides = tuple(whole(math.prod(extents[d + 1 :])) for d in range(len(extents)))
    return View(dtype, space, dtype, name, tuple(map(whole, extents)), strides, frozenset([origin]))
