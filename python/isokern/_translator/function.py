"""Translates one Python function for one set of types, and writes calls to it."""

import ast
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from isokern._core import CompileError
from isokern._translator.annotations import check_annotation
from isokern._translator.body import Body, bare
from isokern._translator.source import Source, source_of
from isokern._translator.tidying import Line
from isokern._translator.unit import SUFFIX, Callee, Unit
from isokern._translator.values import Either, Number, Numeric, Refusal, Static, Value, View, value_of
from isokern._translator.variables import Conflict, Scope, Variables, in_order, mapped, signature

REPORTING = "global long* log_, uchar* stopped_"


@dataclass
class Loop:
    breaks: Scope | None = None
    continues: Scope | None = None
    flag: str | None = None  # It is cleared by `break`, where the loop has an `else`.


@dataclass
class Frame:
    """One pass over a function. Passes repeat until the types at its loops' heads stay as they are."""

    unit: Unit
    source: Source | None = None
    function: Any = None
    is_kernel: bool = False
    heads: dict[ast.AST, Scope] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.body = Body({"log_", "stopped_", *self.unit.type_names})
        self.variables = Variables(self.body, self.unit.pointer_type, self.unit.link)
        self.scope: Scope | None = {}
        self.loops: list[Loop] = []
        self.result: Value | None = None
        self.node: Any = self.source and self.source.node  # the innermost that is being translated
        self.extents: list[Number] = []  # of a kernel's axes that share its third dimension
        self.acts = self.reports = self.is_unsettled = False
        self.unbound: CompileError | None = None
        self.allocations: set[str] = set()

    def error(self, message: object, node: Any = None) -> CompileError:
        return CompileError(
            self.source.show(node or self.node, str(message)) if self.source else str(message)
        )

    def leave(self, value: Value) -> None:
        """`return value`"""
        if self.is_kernel and not (isinstance(value, Static) and value.thing is None):
            raise Refusal("a kernel returns nothing: write to an array, or use @vectorize")
        held = self.variables.assign("result.", value)
        self.result = held if self.result is None else self.variables.join("result.", self.result, held)
        if isinstance(self.result, Conflict):
            raise Refusal(f"the result is {self.result.thing}")
        mapped(value, "", lambda _, number: number, self._check_outlives)

        def lines() -> list[Line]:
            parts = self.variables.parts(self.result or ())
            if len(parts) == 1:
                code = value.code if isinstance(value, Number) and value.code.isidentifier() else parts[0][1]
                return [(f"return {code};", None)]
            return [
                *((f"*result_{k}_ = {bare(code)};", None) for k, (_, code) in enumerate(parts)),
                ("return;", None),
            ]

        self.body.lines.append(lines)
        self.scope = None

    def _check_outlives(self, _: str, view: View) -> str:
        if view.origins & self.allocations:
            raise Refusal(
                "an array that a function makes ends with it: return a tuple, or fill an array that is "
                "passed in"
            )
        return ""

    def stop_if(self, test: str) -> None:
        """Leaves the function after a failed assertion."""

        def lines() -> list[Line]:
            parts = self.variables.parts(self.result or ())
            return [
                (
                    f"if ({test}) " * (test != "1")
                    + (f"return {parts[0][1]};" if len(parts) == 1 else "return;"),
                    None,
                )
            ]

        self.body.lines.append(lines)


def translate(
    unit: Unit,
    function: FunctionType,
    arguments: dict[str, Value],
    is_kernel: bool = False,
    start: Callable[[Frame], None] | None = None,
) -> Frame:
    from isokern._translator import statements  # They call functions in turn.

    source, heads = source_of(function), dict[ast.AST, Scope]()
    unit.attribute(function, "__code__")
    node = source.node
    block = (
        [ast.copy_location(ast.Return(node.body), node.body)] if isinstance(node, ast.Lambda) else node.body
    )
    declared = {a.arg: a for a in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)}
    unit.stack.append(function)
    try:
        while True:
            frame = Frame(unit, source, function, is_kernel, heads)
            try:
                for name, value in arguments.items():
                    frame.node = declared.get(name, node)
                    check_annotation(function, getattr(frame.node, "annotation", None), value, f"'{name}'")
                frame.scope = {
                    name: frame.variables.receive(name, value) for name, value in arguments.items()
                }
                if start:
                    start(frame)
                statements.block(frame, block)
                if frame.scope is not None and not frame.unbound:
                    frame.node = node
                    frame.leave(Static(None))
            except Refusal as refusal:
                raise frame.error(refusal) from None
            if not frame.is_unsettled:
                if frame.unbound:
                    raise frame.unbound
                return frame
    finally:
        unit.stack.pop()


def bound(
    function: FunctionType, positional: Sequence[Any], named: dict[str, Any], default: Callable[[Any], Any]
) -> dict[str, Any]:
    code = function.__code__
    if (
        not named
        and len(positional) == code.co_argcount
        and not code.co_kwonlyargcount
        and not code.co_flags & inspect.CO_VARARGS
    ):
        return dict(zip(code.co_varnames, positional, strict=False))
    parameters = inspect.signature(function, follow_wrapped=False)
    given = parameters.bind(*positional, **named).arguments
    return {
        name: given[name] if name in given else () if own.kind is own.VAR_POSITIONAL else default(own.default)
        for name, own in parameters.parameters.items()
        if own.kind is not own.VAR_KEYWORD
    }


def _general(_: str, value: Numeric) -> Numeric:
    """A function is translated anew for other whole constants, which may be sizes, but not for reals."""
    if isinstance(value, Either):
        return Either([(test, Number(n.kind, n.code)) for test, n in value.options])
    if value.constant is not None and value.kind.letter in "biu":
        return value
    return Number(
        value.kind, value.code, None, None if value.low is None or value.low < 0 else min(value.low, 1)
    )


def _callee(unit: Unit, function: FunctionType, arguments: dict[str, Value]) -> Callee:
    key = function, *map(signature, arguments.values())
    if key not in unit.callees:
        if function in unit.stack:
            raise Refusal(f"'{function.__name__}' calls itself, and kernels have no recursion")
        frame = translate(unit, function, arguments)
        result = Static(None) if frame.result is None else frame.result
        name = Body(set()).name(function.__name__).rstrip("_") + f"_fn{len(unit.callees) or ''}"
        parts = frame.variables.parts(result)
        parameters = [*frame.variables.parameters.values(), *[REPORTING] * frame.reports]
        parameters += (
            [f"{ctype}* result_{k}_" for k, (ctype, _) in enumerate(parts)] if len(parts) > 1 else []
        )
        returned = parts[0][0] if len(parts) == 1 else "void"
        text = f"{returned} {name}{SUFFIX}({', '.join(parameters) or 'void'}) {{\n{frame.body.text()}\n}}"
        unit.callees[key] = Callee(name, text, result, frame.acts or frame.reports, frame.reports)
    return unit.callees[key]


def parameter_names(function: FunctionType) -> list[str]:
    """In the order of `bound`."""
    return [
        name
        for name, own in inspect.signature(function, follow_wrapped=False).parameters.items()
        if own.kind is not own.VAR_KEYWORD
    ]


def bind(function: FunctionType, positional: Sequence[Value], named: dict[str, Value]) -> dict[str, Value]:
    try:
        return bound(function, positional, named, value_of)
    except TypeError as error:
        raise Refusal(f"{function.__name__}(): {error}") from None


def call(frame: Frame, function: FunctionType, positional: Sequence[Value], named: dict[str, Value]) -> Value:
    if function.__defaults__ or function.__kwdefaults__:
        frame.unit.attribute(function, "__defaults__")
    return call_with(frame, function, bind(function, positional, named))


def call_with(frame: Frame, function: FunctionType, given: dict[str, Value]) -> Value:
    arguments = {
        name: mapped(value, "", _general, lambda _, view: view.pointer) for name, value in given.items()
    }
    try:
        callee = _callee(frame.unit, function, arguments)
    except CompileError as error:
        raise CompileError(
            f"{error}\ncalled from {frame.source.place(frame.node)}" if frame.source else str(error)
        ) from None
    body, parts = frame.body, frame.variables.parts(callee.result)
    codes = [bare(code) for value in arguments.values() for _, code in frame.variables.parts(value)] + [
        "log_, stopped_"
    ] * callee.reports
    names = [body.temporary() for _ in parts if len(parts) > 1 or callee.acts]
    text = f"{callee.name}{SUFFIX}({', '.join(codes + ['&' + name for name in names if len(parts) > 1])})"
    for name, (ctype, _) in zip(names, parts, strict=False):
        body.declared[name] = f"{ctype} {name};"
    if names or callee.acts:
        body.add(f"{names[0]} = {text};" if len(parts) == 1 else f"{text};")
    body.effects += callee.acts
    frame.acts, frame.reports = frame.acts or callee.acts, frame.reports or callee.reports
    if callee.reports:
        frame.stop_if("*stopped_")
    results = iter(names or [text])

    def number(_: str, value: Numeric) -> Numeric:
        if isinstance(value, Either):
            return Either(
                [(next(results), Number(n.kind, next(results), None, n.low)) for _, n in in_order(value)]
            )
        return value if value.constant is not None else Number(value.kind, next(results), None, value.low)

    return mapped(callee.result, "", number, lambda *_: next(results))
