"""A Python function as an operation of the graph."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

import isokern as ik
from isokern import _core
from isokern._translator import arguments, function, interpreter, numbers, views
from isokern._translator.function import Frame
from isokern._translator.library import item_of
from isokern._translator.unit import Unit
from isokern._translator.values import (
    PYTHONS,
    Draw,
    DType,
    Refusal,
    Value,
    View,
    describe,
    kind_of,
    like,
    options_of,
    value_of,
)
from isokern._translator.wrappers import wrapped

_WEAK = {kind.python: kind for kind in PYTHONS}
_STORED = {"?": np.uint8, "e": np.uint16}


def _struct(dtypes: Sequence[DType]) -> DType:
    return ik.dtype([(f"f{k}", _STORED.get(dtype.char, dtype)) for k, dtype in enumerate(dtypes)], align=True)


def _fields(struct: Any, dtypes: Sequence[DType]) -> list[Any]:
    return [
        arguments.by_value(dtype, views.place(views.field(struct, f"f{k}"))) for k, dtype in enumerate(dtypes)
    ]


def _as_stored(value: Any) -> Value:
    return (
        value
        if isinstance(value, View)
        else type(value)(kind_of(_STORED.get(value.kind.dtype.char, value.kind.dtype)), value.code)
    )


def _operation(name: str, text: str, dtypes: Sequence[DType], result: DType, cost: int, shown: str) -> Any:
    return _core._CustomOperation(
        shown, text, f"{name}({', '.join(f'${k}' for k in range(len(dtypes)))})", dtypes, result, cost
    )


@functools.lru_cache(256)
def _packer(dtypes: tuple[DType, ...], _: str) -> Any:
    """An operation has up to three operands, so further ones come in structs."""
    struct = _struct(dtypes)
    return _operation(
        *wrapped(Unit(), "pack", dtypes, lambda _, values: (tuple(map(_as_stored, values)), struct)),
        dtypes,
        struct,
        0,
        "pack",
    )


def _flat(given: Any, operands: list[Any]) -> Any:
    """What the text depends on. Arrays and numbers go to `operands`."""
    if isinstance(given, _core.Array | np.generic):
        operands.append(given)
        return given.dtype, given.dtype.metadata and str(given.dtype.metadata)
    if type(given) in _WEAK:
        operands.append(given)
        return type(given)
    return (type(given), *(_flat(item, operands) for item in given)) if isinstance(given, tuple) else (given,)


def _prepared(given: Sequence[Any], draws: bool = True) -> Any:
    device = next((argument.device for argument in given if isinstance(argument, _core.Array)), None)

    def one(argument: Any) -> Any:
        if isinstance(argument, list | range) or (
            hasattr(argument, "__array__")
            and not arguments.is_direct(argument)
            and not isinstance(argument, type)
        ):
            return ik.asarray(argument, device=device)
        argument = argument if arguments.is_direct(argument) else arguments.lowered(argument, draws)
        return like(argument, map(one, argument)) if isinstance(argument, tuple) else argument

    return tuple(map(one, given))


def _rebuilt(given: Any, values: Iterator[Any]) -> Value:
    if isinstance(given, _core.Array | np.generic):
        return next(values)  # type: ignore[no-any-return]
    if type(given) in _WEAK:
        return numbers.cast(next(values), _WEAK[type(given)])
    if not isinstance(given, tuple):
        return value_of(given)
    items: Any = [_rebuilt(item, values) for item in given]
    return Draw(given.engine, *items[1:]) if isinstance(given, arguments.Drawn) else like(given, items)


def _result_dtype(value: Value) -> DType:
    if isinstance(value, View) and not value.shape:
        return value.dtype
    if not isinstance(value, numbers.NUMERIC):
        raise Refusal(f"a vectorized function must return a number or a tuple of them, not {describe(value)}")
    return np.result_type(
        *(n.kind.python(0) if n.kind.python else n.kind.dtype for _, n in options_of(value))
    )


def _each(function: Any, given: Any) -> None:
    function(*item_of(given, ik.index()))


_EACH = ik.kernel(_each)


@dataclass
class _Translation:
    unit: Unit
    text: str
    order: list[int]  # of the operands, with an array first
    steps: list[
        Any
    ]  # The first takes up to three operands, and each other one its result and up to two more.
    model: Any  # the tuple that the function returns, if it does
    projections: list[Any]

    def apply(self, operands: Sequence[Any]) -> Any:
        ordered = [operands[k] for k in self.order]
        result = self.steps[0](*ordered[:3])
        for k, step in enumerate(self.steps[1:]):
            result = step(result, *ordered[3 + 2 * k : 5 + 2 * k])
        return (
            result
            if self.model is None
            else like(self.model, [project(result) for project in self.projections])
        )


def _translate(python: FunctionType, given: Any, operands: Sequence[Any]) -> _Translation:
    order = sorted(range(len(operands)), key=lambda k: not isinstance(operands[k], _core.Array))
    dtypes = [
        _WEAK[type(operands[k])].dtype if type(operands[k]) in _WEAK else operands[k].dtype for k in order
    ]
    if not dtypes:
        raise TypeError(f"{python.__name__}() needs an array or a number")
    packs = []
    while len(dtypes) > 3:
        packs.append(tuple(dtypes[:3]))
        dtypes[:3] = [_struct(dtypes[:3])]
    results: list[Any] = []

    def compute(frame: Frame, values: list[Any]) -> tuple[Value, DType]:
        for pack in reversed(packs):
            values[:1] = _fields(values[0], pack)
        placed = (value for _, value in sorted(zip(order, values, strict=True), key=lambda pair: pair[0]))
        named = dict(zip(function.parameter_names(python), _rebuilt(given, placed), strict=True))  # type: ignore[arg-type]
        result = function.call_with(frame, python, named)
        items = result if isinstance(result, tuple) and result else (result,)
        own = [_result_dtype(item) for item in items]
        results[:] = result if items is result else None, own, _struct(own) if items is result else own[0]
        if items is not result:
            return result, own[0]
        typed = (
            item
            if isinstance(item, View)
            else numbers.as_kind(frame.body, views.numeric(item), kind_of(dtype))
            for item, dtype in zip(items, own, strict=True)
        )
        return tuple(map(_as_stored, typed)), results[2]

    unit = Unit()
    name, text = wrapped(unit, python.__name__, dtypes, compute)
    model, own, dtype = results
    steps = [
        *(_packer(pack, str([d.metadata for d in pack])) for pack in packs),
        _operation(name, text, dtypes, dtype, unit.cost, python.__name__),
    ]
    projections = [
        _core._CustomOperation("field", "", f"$0.f{k}", [dtype], part, 0)
        for k, part in enumerate(own)
        if model is not None
    ]
    return _Translation(unit, text, order, steps, model, projections)


def _spread(given: Any, shape: tuple[int, ...]) -> Any:
    if isinstance(given, tuple):
        return like(given, [_spread(item, shape) for item in given])
    return ik.broadcast_to(given, shape) if isinstance(given, _core.Array) else given


def _shape(operands: Sequence[Any]) -> tuple[int, ...]:
    return np.broadcast_shapes(*(operand.shape for operand in operands if isinstance(operand, _core.Array)))


def _by_position(python: FunctionType) -> Any:
    code = python.__code__
    if code.co_kwonlyargcount or len(function.parameter_names(python)) > code.co_argcount:
        raise TypeError(
            f"{python.__name__}(): to print, assert or be interpreted, a vectorized function must take "
            "each argument by position"
        )
    return python


def call(
    python: FunctionType, positional: Sequence[Any], named: dict[str, Any], units: dict[object, Any]
) -> Any:
    given, operands = _prepared(arguments.in_order(python, positional, named)), list[Any]()
    key = _flat(given, operands), *(isinstance(operand, _core.Array) for operand in operands)
    unit = units.get(key)
    if unit is None or unit.stale() is not None:
        translation = _translate(python, given, operands)
        unit = translation.unit
        unit.translation = translation
        unit.replace(units, key, python, translation.text)
    result = unit.translation.apply(operands)
    if (
        unit.unreported
    ):  # The operation is lazy and silent, so a kernel that keeps no result prints and asserts now.
        _EACH(_by_position(python), _spread(given, _shape(operands)), shape=_shape(operands))
    return result


def source(python: FunctionType, positional: Sequence[Any], named: dict[str, Any]) -> str:
    given, operands = _prepared(arguments.in_order(python, positional, named), False), list[Any]()
    _flat(given, operands)
    return _translate(python, given, operands).text


def interpret(python: FunctionType, positional: Sequence[Any], named: dict[str, Any]) -> Any:
    given, operands = _prepared(arguments.in_order(python, positional, named)), list[Any]()
    _flat(given, operands)
    shape, results = _shape(operands), list[Any]()
    device = next((operand.device for operand in operands if isinstance(operand, _core.Array)), None)
    interpreter.run_kernel(
        lambda items: results.append(interpreter.called(python, item_of(items, ik.index()))),
        (_spread(given, shape),),
        shape,
        None,
    )

    def gathered(items: Sequence[Any]) -> Any:
        if items and isinstance(items[0], tuple):
            return like(items[0], map(gathered, zip(*items, strict=True)))
        items = [item.get()[()] if isinstance(item, _core.Array) else item for item in items]
        dtype = np.result_type(*{type(item): item for item in items}.values()) if items else None
        return ik.asarray(np.array(items, dtype).reshape(shape), device=device)

    return gathered(results)
