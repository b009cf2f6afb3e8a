"""Python's expressions, evaluated from left to right."""

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from isokern._core import Array
from isokern._translator import library, numbers, views
from isokern._translator.function import Frame
from isokern._translator.reports import Text
from isokern._translator.sequences import constant_of, item_at, items_of, pick
from isokern._translator.values import (
    BOOL,
    FLOAT,
    INT,
    Either,
    Number,
    Refusal,
    Static,
    Value,
    View,
    constant,
    describe,
    like,
    value_of,
)
from isokern._translator.variables import Scope, readable

OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide",
    ast.FloorDiv: "floor_divide", ast.Mod: "remainder", ast.Pow: "pow", ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor", ast.LShift: "bitwise_left_shift",
    ast.RShift: "bitwise_right_shift", ast.USub: "negative", ast.UAdd: "positive",
    ast.Invert: "bitwise_invert", ast.Eq: "equal", ast.NotEq: "not_equal", ast.Lt: "less",
    ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal",
}  # fmt: skip
_OPPOSITES: dict[type, type] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_MIRRORS: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}

#: A condition in C, and the variables where it holds and where it does not. None is never.
Test = tuple[str, Scope | None, Scope | None]


class Unbound(Refusal):
    """A later pass may find that an earlier round of a loop has set the variable."""


def evaluate(frame: Frame, node: ast.expr) -> Value:
    outer, frame.node = frame.node, node
    handler = _HANDLERS.get(type(node))
    if handler is None:
        words = {ast.Lambda: "lambda", ast.Dict: "dicts", ast.Set: "sets", ast.Starred: "* here"}
        raise Refusal(f"kernels have no {words.get(type(node), 'such expression')}")
    value = handler(frame, node)
    frame.node = outer
    return value


def in_turn(frame: Frame, steps: Sequence[ast.expr | Callable[[], Value]]) -> list[Value]:
    """Where a later one has an effect, those before it are computed first."""
    body, values = frame.body, list[Value]()
    for step in steps:
        mark, effects = len(body.lines), body.effects
        value = evaluate(frame, step) if isinstance(step, ast.expr) else step()
        if body.effects != effects and values:
            with body.aside() as copies:
                values = [frame.variables.copied(earlier) for earlier in values]
            body.lines[mark:mark] = copies
        values.append(value)
    return values


def _unstarred(frame: Frame, nodes: Sequence[ast.expr]) -> list[Value]:
    values = in_turn(frame, [node.value if isinstance(node, ast.Starred) else node for node in nodes])
    return [
        item
        for node, value in zip(nodes, values, strict=True)
        for item in (items_of(frame, value) if isinstance(node, ast.Starred) else [value])
    ]


def binary(frame: Frame, op: ast.AST, a: Value, b: Value) -> Value:
    if isinstance(a, tuple) and isinstance(b, tuple) and isinstance(op, ast.Add):
        return (*a, *b)
    if isinstance(op, ast.BitOr) and isinstance(b, Static) and isinstance(b.thing, type):
        return a, b  # classes, for isinstance
    if isinstance(a, tuple) and isinstance(op, ast.Mult):
        return tuple(a) * operator.index(
            constant_of(views.integer(frame, b, "a tuple's count"), "a tuple's count")
        )
    if type(op) not in OPERATORS:
        raise Refusal("kernels have no such operator")
    return numbers.operate(frame.body, OPERATORS[type(op)], views.numeric(a), views.numeric(b))


def _operation(frame: Frame, node: ast.BinOp) -> Value:
    a, b = in_turn(frame, [node.left, node.right])
    # `2**-k` is meant to be a fraction, though only the run shows the exponent's sign.
    is_negated = isinstance(node.right, ast.UnaryOp) and isinstance(node.right.op, ast.USub)
    if is_negated and isinstance(node.op, ast.Pow) and isinstance(a, Number) and isinstance(b, Number):
        b = numbers.cast(b, FLOAT, frame.body) if a.kind is b.kind is INT and b.constant is None else b
    return binary(frame, node.op, a, b)


def _outer(frame: Frame, thing: Any) -> Value:
    if isinstance(thing, Array | np.ndarray):
        raise Refusal("an array must be passed to the kernel as an argument; a few constants may be a tuple")
    if isinstance(thing, list | tuple):
        items = [
            _outer(frame, item) for item in (frame.unit.items(thing) if isinstance(thing, list) else thing)
        ]
        return like(thing, items) if isinstance(thing, tuple) else tuple(items)
    return value_of(thing)


def _name(frame: Frame, node: ast.Name) -> Value:
    if frame.scope and node.id in frame.scope:
        return readable(f"'{node.id}'", frame.scope[node.id])
    if node.id in frame.function.__code__.co_varnames + frame.function.__code__.co_cellvars:
        raise Unbound(f"'{node.id}' is read before it is set")
    return _outer(frame, frame.unit.outer_name(frame.function, node.id))


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    owner = evaluate(frame, node.value)
    if type(owner) is Static and not isinstance(owner.thing, np.dtype | np.finfo | np.iinfo):
        return _outer(frame, frame.unit.attribute(owner.thing, node.attr))
    return library.attribute(frame, owner, node.attr)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    whole_thing, key = in_turn(frame, [node.value, node.slice])
    if isinstance(whole_thing, View):
        return views.loaded(views.part_of(frame, whole_thing, key))
    if isinstance(whole_thing, tuple):
        return item_at(frame, whole_thing, key)
    if isinstance(whole_thing, Static) and isinstance(whole_thing.thing, dict):
        return _outer(frame, frame.unit.item(whole_thing.thing, constant_of(key, "a dict's key")))
    raise Refusal(f"{describe(whole_thing)} has no items")


def _branch(frame: Frame, test: Test, first: Callable[[], Value], second: Callable[[], Value]) -> Value:
    """`first() if test else second()`"""
    code, *scopes = test
    if None in scopes:
        frame.scope = scopes[scopes[0] is None]
        return (second if scopes[0] is None else first)()
    sides: list[Any] = []
    for scope, make in zip(scopes, (first, second), strict=True):
        frame.scope = dict(scope or {})
        with frame.body.aside() as lines:
            sides.append([make(), lines, frame.scope])
    frame.scope = frame.variables.join_scopes(sides[0][2], sides[1][2])
    if not sides[0][1] and not sides[1][1]:
        return pick(frame, code, sides[0][0], sides[1][0])
    return frame.variables.either(code, [(value, lines) for value, lines, _ in sides])


def _test_of(frame: Frame, value: Value) -> Test:
    if isinstance(value, Static | tuple):
        holds = bool(value.thing if isinstance(value, Static) else value)
    else:
        truth = numbers.truth(frame.body, views.numeric(value))
        if truth.constant is None:
            return truth.code, frame.scope, frame.scope
        holds = truth.constant
    return ("1", frame.scope, None) if holds else ("0", None, frame.scope)


def _narrowed(scope: Scope | None, op: type, sides: Sequence[tuple[ast.expr, Value]]) -> Scope | None:
    """Notes what a comparison tells of a variable's least value.

    An index that is not negative need not wrap.
    """
    for relation, ((node, own), (_, other)) in (op, sides), (_MIRRORS.get(op, op), sides[::-1]):
        if not (
            scope and isinstance(node, ast.Name) and isinstance(own, Number) and isinstance(other, Number)
        ):
            continue
        if (
            scope.get(node.id) is not own
            or other.low is None
            or own.kind.letter not in "iu"
            or own.constant is not None
        ):
            continue
        excludes = relation is ast.Gt or (relation is ast.NotEq and other.constant == own.low is not None)
        if (excludes or relation in (ast.GtE, ast.Eq)) and (
            own.low is None or own.low < other.low + excludes
        ):
            scope = scope | {node.id: replace(own, low=other.low + excludes)}
    return scope


def _folded(frame: Frame, values: Sequence[Value], symbol: str, negates: bool) -> Value:
    """Truths without effects, joined by && or ||."""
    truths, decisive = [numbers.truth(frame.body, views.numeric(value)) for value in values], symbol == "||"
    codes = [truth.code for truth in truths if truth.constant is None]
    if (is_decided := any(truth.constant == decisive for truth in truths)) or not codes:
        return constant((is_decided == decisive) != negates, BOOL)
    return Number(BOOL, f"({'!' * negates}({f' {symbol} '.join(codes)}))")


def _compared(frame: Frame, op: ast.cmpop, a: Value, b: Value) -> Value:
    if isinstance(op, ast.In | ast.NotIn):
        if not isinstance(b, tuple):
            raise Refusal("'in' needs a tuple")
        a = frame.variables.copied(a)
        return _folded(
            frame, [_compared(frame, ast.Eq(), a, item) for item in b], "||", isinstance(op, ast.NotIn)
        )
    is_equality, differs = isinstance(op, ast.Eq | ast.NotEq), isinstance(op, ast.NotEq | ast.IsNot)
    if isinstance(op, ast.Is | ast.IsNot) or (is_equality and Static in (type(a), type(b))):
        if Static not in (type(a), type(b)):
            raise Refusal("'is' compares only with None and its like")
        same = (
            isinstance(a, Static)
            and isinstance(b, Static)
            and (operator.eq if is_equality else operator.is_)(a.thing, b.thing)
        )
        return constant(bool(same) != differs, BOOL)
    if is_equality and isinstance(a, tuple) and isinstance(b, tuple):
        pairs = [_compared(frame, ast.Eq(), *pair) for pair in zip(a, b, strict=False)]
        return _folded(frame, [constant(len(a) == len(b), BOOL), *pairs], "&&", differs)
    return binary(frame, op, a, b)


def _comparisons(frame: Frame, node: ast.Compare, are_tests: bool) -> list[Callable[[], Any]]:
    """The links of a chain, which give tests or values. An operand between two is computed once."""
    operands: list[Value] = []
    nodes = [node.left, *node.comparators]

    def link(k: int) -> Value | Test:
        a, b = in_turn(frame, [(lambda: operands[-1]) if k else node.left, nodes[k + 1]])
        if k + 2 < len(nodes) and isinstance(b, Number | Either):
            b = b if isinstance(nodes[k + 1], ast.Name) else numbers.settled(frame.body, b)
        operands.append(b)
        frame.node, op = node, type(node.ops[k])
        value = _compared(frame, node.ops[k], a, b)
        if not are_tests:
            return value
        code, holds, fails = _test_of(frame, value)
        sides = [(nodes[k], (holds or {}).get(getattr(nodes[k], "id", ""), a) if k else a), (nodes[k + 1], b)]
        return code, _narrowed(holds, op, sides), _narrowed(fails, _OPPOSITES.get(op, ast.AST), sides)

    return [partial(link, k) for k in range(len(node.ops))]


def _chained(frame: Frame, links: Sequence[Callable[[], Test]], needs_all: bool) -> Test:
    """`and` or `or`, where only the truth matters."""
    code, holds, fails = links[0]()
    goes_on, is_decided = (holds, fails) if needs_all else (fails, holds)
    if len(links) == 1 or goes_on is None:
        return code, holds, fails
    frame.scope, body = dict(goes_on), frame.body
    with body.aside() as lines:
        rest, holds, fails = _chained(frame, links[1:], needs_all)
    if is_decided is None:
        body.lines += lines
        return rest, holds, fails
    if lines:
        name = body.name("holds")
        body.add(f"int {name} = {code};")
        body.add_if(name if needs_all else f"!{name}", [*lines, (f"{name} = {rest};", None)])
    code = name if lines else f"({code} {'&&' if needs_all else '||'} {rest})"
    join = frame.variables.join_scopes
    return (code, holds, join(is_decided, fails)) if needs_all else (code, join(is_decided, holds), fails)


def test(frame: Frame, node: ast.expr) -> Test:
    if isinstance(node, ast.BoolOp):
        return _chained(
            frame, [partial(test, frame, part) for part in node.values], isinstance(node.op, ast.And)
        )
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        code, holds, fails = test(frame, node.operand)
        return f"(!{code})", fails, holds
    outer, frame.node = frame.node, node
    if isinstance(node, ast.Compare):
        result = _chained(frame, _comparisons(frame, node, True), True)
    else:
        result = _test_of(frame, evaluate(frame, node))
    frame.node = outer
    return result


def _first_that_decides(frame: Frame, links: Sequence[Callable[[], Value]], needs_all: bool) -> Value:
    """`and` or `or`, which give one of their operands."""
    value = links[0]()
    if len(links) == 1:
        return value
    value = frame.variables.copied(value)
    sides = [lambda: _first_that_decides(frame, links[1:], needs_all), lambda: value]
    return _branch(frame, _test_of(frame, value), sides[not needs_all], sides[needs_all])


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    if not isinstance(node.op, ast.Not):
        return numbers.operate(
            frame.body, OPERATORS[type(node.op)], views.numeric(evaluate(frame, node.operand))
        )
    code, holds, fails = test(frame, node)
    frame.scope = frame.variables.join_scopes(holds, fails)
    return constant(fails is None, BOOL) if code in ("(!0)", "(!1)") else Number(BOOL, code)


def _call(frame: Frame, node: ast.Call) -> Value:
    if any(keyword.arg is None for keyword in node.keywords):
        raise Refusal("kernels have no ** in calls")
    function = evaluate(frame, node.func)
    values = _unstarred(frame, [*node.args, *(keyword.value for keyword in node.keywords)])
    count = len(values) - len(node.keywords)
    named = {keyword.arg or "": value for keyword, value in zip(node.keywords, values[count:], strict=True)}
    return library.call(frame, function, values[:count], named)


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value = frame.variables.assign(node.target.id, evaluate(frame, node.value))
    frame.body.effects += 1
    frame.scope = (frame.scope or {}) | {node.target.id: value}
    return value


def _comprehension(frame: Frame, node: ast.GeneratorExp | ast.ListComp) -> Value:
    """It is written out, so its length must be constant."""
    loop = node.generators[0]
    if len(node.generators) > 1 or loop.ifs:
        raise Refusal("a comprehension in a kernel has one 'for' and no 'if'")
    names = {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
    hidden = {name: value for name, value in (frame.scope or {}).items() if name in names}

    def bound(target: ast.expr, value: Value) -> Scope:
        if isinstance(target, ast.Name):
            return {target.id: value}
        parts = items_of(frame, value, len(getattr(target, "elts", ())))
        if not isinstance(target, ast.Tuple) or len(parts) != len(target.elts):
            raise Refusal(f"cannot unpack {describe(value)} here")
        return {
            name: item for pair in zip(target.elts, parts, strict=True) for name, item in bound(*pair).items()
        }

    def one(item: Value) -> Value:
        frame.scope = (frame.scope or {}) | bound(loop.target, frame.variables.copied(item))
        return evaluate(frame, node.elt)

    items = in_turn(frame, [partial(one, item) for item in items_of(frame, evaluate(frame, loop.iter))])
    frame.scope = {name: value for name, value in (frame.scope or {}).items() if name not in names} | hidden
    return tuple(items)


def _text(frame: Frame, node: ast.JoinedStr) -> Value:
    pattern, parts = "", []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            spec: Any = part.format_spec.values if isinstance(part.format_spec, ast.JoinedStr) else []
            if not all(isinstance(piece, ast.Constant) for piece in spec):
                raise Refusal("a format in a kernel must be constant")
            conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
            pattern += f"{{{conversion}:{''.join(piece.value for piece in spec)}}}"
            parts.append(part.value)
        else:
            pattern += str(getattr(part, "value", "")).replace("{", "{{").replace("}", "}}")
    return Text(pattern.format, tuple(in_turn(frame, parts)))


_HANDLERS: dict[type, Callable[[Frame, Any], Value]] = {
    ast.Constant: lambda frame, node: value_of(node.value),
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: lambda frame, node: Static(
        slice(
            *in_turn(frame, [part or (lambda: Static(None)) for part in (node.lower, node.upper, node.step)])
        )
    ),
    ast.Tuple: lambda frame, node: tuple(_unstarred(frame, node.elts)),
    ast.List: lambda frame, node: tuple(_unstarred(frame, node.elts)),
    ast.BinOp: _operation,
    ast.UnaryOp: _unary,
    ast.BoolOp: lambda frame, node: _first_that_decides(
        frame, [partial(evaluate, frame, part) for part in node.values], isinstance(node.op, ast.And)
    ),
    ast.Compare: lambda frame, node: _first_that_decides(frame, _comparisons(frame, node, False), True),
    ast.IfExp: lambda frame, node: _branch(
        frame,
        test(frame, node.test),
        lambda: evaluate(frame, node.body),
        lambda: evaluate(frame, node.orelse),
    ),
    ast.Call: _call,
    ast.NamedExpr: _named,
    ast.GeneratorExp: _comprehension,
    ast.ListComp: _comprehension,
    ast.JoinedStr: _text,
}
