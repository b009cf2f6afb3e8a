"""A Python function as a whole Program."""

import ast
import functools
import re
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import Any

from isokern import _core
from isokern._translator import arguments, reports
from isokern._translator.body import Body
from isokern._translator.function import Frame, parameter_names, translate
from isokern._translator.source import source_of
from isokern._translator.tidying import WORD
from isokern._translator.unit import Unit
from isokern._translator.values import INT, Number, Value, View, item_ctype
from isokern._translator.variables import signature


def _leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _hint(function: FunctionType, rank: int | None) -> str:
    """A kernel for each row is easily called with the whole array's shape."""
    for node in ast.walk(source_of(function).node) if rank != 1 else ():
        if isinstance(node, ast.Assign) and (
            found := re.fullmatch(r"(\w+) = (\w+\.)?index\(\)", ast.unparse(node))
        ):
            return f"\n'{found[1]}' is a tuple, since the call's shape has {rank} axes. For one, give shape=n"
    return ""


def _translated(function: FunctionType, values: dict[str, Value], unit: Unit) -> tuple[str, str, list[int]]:
    """The kernel's name, the whole text, and the places of the integers that it does not take after all."""
    parameters, sizes = list[str](), set[int]()

    def start(frame: Frame) -> None:
        body, received, lines = frame.body, iter(frame.variables.parameters.items()), []
        parameters.clear()
        for leaf in _leaves(tuple(values.values())):
            own = [next(received) for _ in frame.variables.parts(leaf)]
            parameters.extend(declaration for _, declaration in own)
            if isinstance(leaf, View) and leaf.space == "private":
                # OpenCL takes no struct with a bool in it, so the bytes come in one of their own.
                name, size = own[0][0], leaf.dtype.itemsize
                given, copy = body.name(f"{name}.bytes"), body.name(f"{name}.value")
                sizes.add(size)
                parameters[-1] = f"struct_of_{size} {given}"
                lines.append(f"{item_ctype(leaf.dtype)} {copy}, *{name} = &{copy};")
                lines.append(f"for (int k_ = 0; k_ < {size}; ++k_) ((uchar*){name})[k_] = {given}.at[k_];")
            elif isinstance(leaf, View) and leaf.pointer:
                parameters.append(f"long {(offset := body.name(f'{own[0][0]}.start'))}")
                lines.append(f"{own[0][0]} += {offset};")
        frame.extents = [Number(INT, body.name(f"shape{d}"), None, 0) for d in range(1, (unit.rank or 0) - 2)]
        parameters.extend(f"long {extent.code}" for extent in frame.extents)
        body.lines[:0] = [(line, None) for line in lines]

    try:
        frame = translate(unit, function, values, True, start)
    except _core.CompileError as error:
        raise _core.CompileError(f"{error}{_hint(function, unit.rank)}") from None
    if frame.reports:
        parameters.append("global long* log_")
        frame.body.lines.insert(0, ("uchar stopped_[1] = {0};", None))
    name = Body(unit.type_names).name(function.__name__)
    body = frame.body.text()
    words = set(WORD.findall(body))
    unused = [k for k, text in enumerate(parameters) if text.startswith("long ") and text[5:] not in words]
    head = ",\n    ".join(_joined([text for k, text in enumerate(parameters) if k not in unused]))
    structs = "".join(f"typedef struct {{ uchar at[{n}]; }} struct_of_{n};\n" for n in sorted(sizes))
    text = f"{structs}kernel void {name}(\n    {head or 'void'}) {{\n{body}\n}}\n"
    return name, reports.TEXT * frame.reports + unit.finished(text), unused


def _joined(parameters: list[str]) -> Iterator[str]:
    """Each pointer starts a line."""
    starts = [k for k, text in enumerate(parameters) if k == 0 or "*" in text]
    return (", ".join(parameters[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=False))


def _values(function: FunctionType, given: Sequence[Any], lowered: Sequence[Any]) -> dict[str, Value]:
    plainer = iter(lowered)
    return {
        name: arguments.value_for(argument, name, plainer)
        for name, argument in zip(parameter_names(function), given, strict=True)
    }


@functools.lru_cache(256)
def _kernel(name: str, text: str) -> _core.ProgramKernel:
    return _core.Program(text, language="opencl").kernel(name)


def compiled(
    function: FunctionType,
    given: Sequence[Any],
    lowered: Sequence[Any],
    rank: int,
    has_groups: bool,
    units: dict[object, Any],
) -> Any:
    """What `_Launcher` keeps: the kernel, its guards and log, what its key names, and what it leaves out."""
    values, unit = _values(function, given, lowered), Unit(rank, has_groups)
    name, text, unused = _translated(function, values, unit)
    unit.replace(units, (signature(tuple(values.values())), rank, has_groups), function, text)
    log = reports.Log(unit.reports, unit.prints) if text.startswith(reports.TEXT) else None
    kept = [type(thing) if isinstance(thing, _core.Array | tuple) else thing for thing in lowered]
    return _kernel(name, text), list(unit.guards.values()), log, (kept, values), unused


def source(function: FunctionType, given: Sequence[Any], shape: Any, has_groups: bool) -> str:
    values = _values(function, given, list(arguments.lowerings(tuple(given), False)))
    return _translated(function, values, Unit(len(arguments.shape_of(given, shape)), has_groups))[1]
