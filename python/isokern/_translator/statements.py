"""Python's statements."""

import ast
import sys
from collections.abc import Callable, Sequence
from typing import Any

from isokern._translator import reports, views
from isokern._translator.annotations import check_annotation
from isokern._translator.body import bare
from isokern._translator.expressions import Test, Unbound, binary, evaluate, in_turn, test
from isokern._translator.function import Frame, Loop
from isokern._translator.sequences import items_of, sequence_of
from isokern._translator.values import INT, ONE, ZERO, Number, Refusal, Static, Value, View, describe
from isokern._translator.variables import Scope, mapped, signature

_LOOP_COST = 64  # A guess, in simple operations.


def block(frame: Frame, statements: Sequence[ast.stmt]) -> None:
    for node in statements:
        if frame.scope is None:
            return
        frame.node, frame.scope = node, dict(frame.scope)
        frame.unit.cost += 2
        handler = _HANDLERS.get(type(node))
        if handler is None:
            word = (
                "def"
                if isinstance(node, ast.FunctionDef)
                else type(node).__name__.lower().removesuffix("def").removesuffix("from")
            )
            raise Refusal(
                f"kernels have no '{word}'" + (": define the function outside" if word == "def" else "")
            )
        before, depth = frame.scope, len(frame.loops)
        try:
            handler(frame, node)
        except Unbound as refusal:
            frame.unbound, frame.scope = frame.unbound or frame.error(refusal), before
            del frame.loops[depth:]


def _container(frame: Frame, target: ast.Subscript | ast.Attribute) -> View:
    """The items that an assignment's target names."""
    is_field = isinstance(target, ast.Attribute)
    owner, key = in_turn(
        frame,
        [target.value, (lambda: Static(target.attr)) if isinstance(target, ast.Attribute) else target.slice],
    )
    frame.node = target
    if not isinstance(owner, View):
        raise Refusal(
            f"{describe(owner)} cannot be changed" + ("" if is_field else ": numpy.zeros makes a small array")
        )
    return views.part_of(frame, owner, key)


def _check_fresh(frame: Frame, name: str, value: Value) -> None:
    """Each `numpy.zeros` in the text has one piece of memory, however often it runs."""
    if (
        not isinstance(value, View)
        or value.pointer not in frame.body.declared
        or not value.pointer.startswith("items")
    ):
        return
    for other, held in (frame.scope or {}).items():

        def check(_: str, view: View, other: str = other) -> str:
            if other != name and view.origins & value.origins:
                raise Refusal(
                    f"'{other}' still has the array from this line's last round: make both before the loop"
                )
            return ""

        mapped(held, "", lambda _, number: number, check)


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        _check_fresh(frame, target.id, value)
        frame.scope = (frame.scope or {}) | {target.id: frame.variables.assign(target.id, value)}
    elif isinstance(target, ast.Tuple | ast.List):
        frame.node = target
        star = next((k for k, part in enumerate(target.elts) if isinstance(part, ast.Starred)), None)
        items = [
            frame.variables.copied(item)
            for item in items_of(frame, value, len(target.elts) if star is None else None)
        ]
        if star is not None and len(items) + 1 >= len(target.elts):
            end = star + len(items) + 1 - len(target.elts)
            items[star:end] = [tuple(items[star:end])]
        if len(items) != len(target.elts):
            raise Refusal(f"cannot unpack {len(items)} values into {len(target.elts)}")
        for part, item in zip(target.elts, items, strict=True):
            assign(frame, part.value if isinstance(part, ast.Starred) else part, item)
    elif isinstance(target, ast.Subscript | ast.Attribute):
        value, view = in_turn(frame, [lambda: value, lambda: _container(frame, target)])
        assert isinstance(view, View)
        views.store(frame, view, value)


def _assign(frame: Frame, node: ast.Assign) -> None:
    value = evaluate(frame, node.value)
    value = frame.variables.copied(value) if len(node.targets) > 1 else value
    for target in node.targets:
        assign(frame, target, value)


def _annotated(frame: Frame, node: ast.AnnAssign) -> None:
    if node.value is not None:
        value = evaluate(frame, node.value)
        check_annotation(frame.function, node.annotation, value, f"'{ast.unparse(node.target)}'")
        assign(frame, node.target, value)


def _augmented(frame: Frame, node: ast.AugAssign) -> None:
    found = (
        evaluate(frame, node.target) if isinstance(node.target, ast.Name) else _container(frame, node.target)
    )
    if not isinstance(found, View):
        return assign(
            frame, node.target, binary(frame, node.op, *in_turn(frame, [lambda: found, node.value]))
        )
    view, old, operand = in_turn(frame, [lambda: found, lambda: views.loaded(found), node.value])
    assert isinstance(view, View)
    frame.node = node
    views.store(frame, view, binary(frame, node.op, old, operand))


def _if(frame: Frame, node: ast.If) -> None:
    code, *scopes = test(frame, node.test)
    sides, ends = [], []
    for scope, statements in zip(scopes, (node.body, node.orelse), strict=True):
        frame.scope = scope
        with frame.body.aside() as lines:
            block(frame, statements)
        sides.append(lines)
        ends.append(frame.scope)
    if None in scopes:
        frame.body.lines += sides[0] + sides[1]
    else:
        frame.body.add_if(code, *sides)
    frame.scope = frame.variables.join_scopes(ends[0], ends[1])


def _varied(value: Value) -> Value:
    if not isinstance(value, Number) or value.constant is None:
        return value
    return Number(value.kind, "", None, value.low if value.low is None or value.low < 0 else 0)


def _loop(
    frame: Frame,
    node: ast.While | ast.For,
    start: Callable[[], Test],
    head: Callable[[str], str],
    enter: Callable[[], None] = lambda: None,
) -> None:
    """`start` translates the condition, `head` gives C's line for it, and `enter` begins a round."""
    body, join = frame.body, frame.variables.join_scopes
    frame.unit.cost += _LOOP_COST
    loop = Loop(flag=body.name("ran_out") if node.orelse else None)
    if loop.flag:
        body.add(f"int {loop.flag} = 1;")
    entry = given = frame.scope or {}
    if node in frame.heads:
        entry = given = join(frame.heads[node], entry, True) or {}
    else:  # Most constants that the loop sets will not stay, and supposing so saves a pass.
        stored = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        varied = {name: _varied(entry[name]) for name in stored & entry.keys()}
        entry = join(entry | varied, entry, True) or {}
    frame.scope = entry
    with body.aside() as before:
        code, frame.scope, done = start()
    frame.loops.append(loop)
    with body.aside() as lines:
        if frame.scope is not None:
            enter()
        block(frame, node.body)
    frame.loops.pop()
    again: Scope = join(given, join(frame.scope, loop.continues), True) or {}
    frame.heads[node] = again
    changed = [
        name
        for name in again
        if name in entry
        and again[name] is not entry[name]
        and signature(again[name]) != signature(entry[name])
    ]
    frame.is_unsettled |= bool(changed) or (len(again) > len(entry) and frame.unbound is not None)
    body.lines += [
        (head("1" if before else bare(code)), None),
        *before,
        *[(f"if (!{code}) break;", None)] * bool(before),
        *lines,
        ("}", None),
    ]
    frame.scope = done and again | done if done is not None else None
    with body.aside() as lines:
        block(frame, node.orelse)
    if loop.flag:
        body.add_if(loop.flag, lines)
    frame.scope = join(frame.scope, loop.breaks)


def _while(frame: Frame, node: ast.While) -> None:
    _loop(frame, node, lambda: test(frame, node.test), lambda code: f"while ({code}) {{")


def _for(frame: Frame, node: ast.For) -> None:
    given = evaluate(frame, node.iter)
    frame.node = node.iter
    items = sequence_of(frame, given)
    counter = frame.body.name(getattr(node.target, "id", "k") + "_next")
    first, stop, step = items.bounds or (ZERO, items.count, ONE)
    rises = step.low is not None and step.low > 0
    below, above = f"{counter} < {stop.code}", f"{counter} > {stop.code}"
    goes_on = (
        below
        if rises
        else above
        if step.constant
        else f"{step.code} > 0 ? {below} : {step.code} < 0 && {above}"
    )
    low = first.low if rises else stop.low + 1 if step.constant and stop.low is not None else None
    current = Number(INT, counter, None, low)

    def enter() -> None:
        assign(frame, node.target, current if items.bounds else items.item(current))

    head = f"for (long {counter} = {bare(first.code)}; {goes_on}; {counter} += {step.code}) {{"
    _loop(frame, node, lambda: ("1", frame.scope, frame.scope), lambda _: head, enter)


def _jump(frame: Frame, node: ast.Break | ast.Continue) -> None:
    loop, join = frame.loops[-1], frame.variables.join_scopes
    if isinstance(node, ast.Continue):
        loop.continues = join(loop.continues, frame.scope)
    else:
        loop.breaks = join(loop.breaks, frame.scope)
        if loop.flag:
            frame.body.add(f"{loop.flag} = 0;")
    frame.body.add(f"{type(node).__name__.lower()};")
    frame.scope = None


def _return(frame: Frame, node: ast.Return) -> None:
    value = Static(None) if node.value is None else evaluate(frame, node.value)
    check_annotation(
        frame.function, getattr(frame.source and frame.source.node, "returns", None), value, "the result"
    )
    frame.leave(value)


def _assert(frame: Frame, node: ast.Assert) -> None:
    if sys.flags.optimize:
        return
    code, holds, frame.scope = test(frame, node.test)
    if frame.scope is not None:
        message = node.msg
        reports.fail_unless(
            frame,
            code,
            AssertionError,
            lambda: [evaluate(frame, message)] if message else [],
            lambda *words: "assertion failed" + "".join(f": {word}" for word in words),
        )
    frame.scope = holds


def _expression(frame: Frame, node: ast.Expr) -> None:
    evaluate(frame, node.value)


_HANDLERS: dict[type, Callable[[Frame, Any], None]] = {
    ast.Assign: _assign, ast.AnnAssign: _annotated, ast.AugAssign: _augmented, ast.If: _if, ast.While: _while,
    ast.For: _for, ast.Break: _jump, ast.Continue: _jump, ast.Return: _return, ast.Assert: _assert,
    ast.Expr: _expression, ast.Pass: lambda frame, node: None,
}  # fmt: skip
