"""A Python function of numbers as one C function, which takes and gives values."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from isokern._core import CompileError
from isokern._translator import views
from isokern._translator.arguments import by_value
from isokern._translator.body import Body
from isokern._translator.function import Frame
from isokern._translator.unit import SUFFIX, Unit
from isokern._translator.values import DType, Refusal, Value, View, item_ctype


def wrapped(
    unit: Unit, name: str, dtypes: Sequence[DType], compute: Callable[[Frame, list[Any]], tuple[Value, DType]]
) -> tuple[str, str]:
    """The function's name, and its text after all that it needs. Any two such texts can share a kernel.

    `compute` takes the parameters' values, and gives the result and the dtype that it is stored as.
    """
    frame = Frame(unit)
    parameters = [frame.body.name("a") for _ in dtypes]
    result = frame.body.name("result")
    try:
        value, dtype = compute(frame, [by_value(*pair) for pair in zip(dtypes, parameters, strict=True)])
        views.store(frame, View(dtype, "private", dtype, f"(&{result})", (), (), frozenset()), value)
    except Refusal as refusal:
        raise CompileError(f"{name}: {refusal}") from None
    own, ctype = Body(set()).name(name) + SUFFIX, item_ctype(dtype)
    head = ", ".join(
        f"{item_ctype(dtype)} {parameter}" for dtype, parameter in zip(dtypes, parameters, strict=True)
    )
    text = f"{ctype} {own}({head or 'void'}) {{\n  {ctype} {result};\n"
    text += f"{frame.body.text()}\n  return {result};\n}}\n"
    suffix = "_" + hashlib.sha256(unit.finished(text).encode()).hexdigest()[:10]
    return own.replace(SUFFIX, suffix), unit.finished(text, suffix)
