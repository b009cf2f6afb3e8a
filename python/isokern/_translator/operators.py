"""Python functions as the texts of a ReductionKernel or a ScanKernel."""

import inspect
from typing import Any

import numpy as np

from isokern import _core, _dtypes
from isokern._translator import library, numbers, views
from isokern._translator.function import Frame
from isokern._translator.unit import Unit
from isokern._translator.values import INT, DType, Static, Value, kind_of, value_of
from isokern._translator.wrappers import wrapped


def _operands(role: str, function: Any, dtype: DType, given: dict[str, Any]) -> list[tuple[str, DType]]:
    """The text and the dtype of each."""
    if role in ("reduce_expr", "scan_expr"):
        return [("a", dtype), ("b", dtype)]
    known = {"i": ("i", INT.dtype), "n": ("n", INT.dtype)}
    if given["arguments"]:
        for parameter in _core.ElementwiseKernel(given["arguments"], "", given["preamble"]).parameters():
            known[parameter.name] = parameter.name + "[i]" * parameter.is_array, parameter.dtype
    names = list(inspect.signature(function).parameters)
    if unknown := [name for name in names if name not in known]:
        raise TypeError(f"{role}: '{unknown[0]}' is not one of the kernel's arguments, {', '.join(known)}")
    return [known[name] for name in names]


def _translated(role: str, thing: Any, dtype: DType, given: dict[str, Any]) -> tuple[str, str]:
    """The expression, and the functions that it calls."""
    if role == "neutral":
        thing = thing.item() if isinstance(thing, np.void) else thing
        if isinstance(value_of(thing), Static):
            raise TypeError(
                f"neutral must be text, a number or a tuple of a struct's fields, not {type(thing).__name__}"
            )
    elif not callable(thing):
        raise TypeError(f"{role} must be text or a function, not {type(thing).__name__}")
    operands = [] if role == "neutral" else _operands(role, thing, dtype, given)

    def compute(frame: Frame, values: list[Any]) -> tuple[Value, DType]:
        if role == "neutral":
            return value_of(thing), dtype
        values = [
            numbers.cast(value, INT) if text in ("i", "n") else value
            for value, (text, _) in zip(values, operands, strict=True)
        ]
        result = library.call(frame, Static(thing), values, {})
        if role == "is_segment_start_expr":
            return numbers.truth(frame.body, views.numeric(result)), kind_of(bool).dtype
        return result, dtype

    unit = Unit()
    unit.is_checked = False
    name, text = wrapped(unit, role, [own for _, own in operands], compute)
    if unit.unreported:
        raise unit.unreported("the function of a reduction or a scan cannot print or assert")
    return f"{name}({', '.join(text for text, _ in operands)})", text


def as_texts(dtype: Any, given: dict[str, Any]) -> dict[str, str]:
    texts = dict(given)
    for role, thing in given.items():
        if not isinstance(thing, str):
            texts[role], functions = _translated(role, thing, _dtypes.dtype(dtype), given)
            texts["preamble"] += "\n" + functions
    return texts
