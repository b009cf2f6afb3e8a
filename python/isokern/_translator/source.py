"""A function's syntax tree, and errors at its lines."""

import ast
import dis
import functools
import inspect
import linecache
import os
import time
from types import CodeType, FunctionType
from typing import Any

from isokern._core import CompileError

Definition = ast.FunctionDef | ast.Lambda
_STARTED = time.time()


def _work_of(code: CodeType) -> list[Any]:
    """Its names, constants and operators in order, however the compiler chose to load them."""
    work = []
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            work += _work_of(step.argval)
        elif (
            step.opname.startswith(("LOAD_", "STORE_"))
            and step.opname != "LOAD_CLOSURE"
            and step.arg is not None
        ):
            work += (
                list(step.argval)
                if "FAST" in step.opname and isinstance(step.argval, tuple)
                else [repr(step.argval).strip("'")]
            )
        elif step.opname.startswith(("BINARY_", "COMPARE_", "UNARY_", "INPLACE_")):
            work.append((step.opname, step.argrepr))
    return work


def _compiles_to(node: Definition, code: CodeType) -> bool:
    module = ast.Module(
        [ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node], []
    )
    own = [
        inner
        for inner in compile(module, "", "exec").co_consts
        if isinstance(inner, CodeType) and inner.co_name == code.co_name
    ]
    # pytest rewrites asserts, after which there is no telling.
    return any(name.startswith("@py") for name in code.co_varnames) or _work_of(own[-1]) == _work_of(code)


@functools.lru_cache(8)
def _lambdas_in(text: str) -> list[ast.Lambda]:
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Lambda)]


class Source:
    def __init__(self, function: FunctionType) -> None:
        code = self.code = function.__code__
        self.name, self.file = function.__name__, code.co_filename
        linecache.checkcache(self.file)
        self.lines = linecache.getlines(self.file, function.__globals__)
        if len(self.lines) < code.co_firstlineno:
            raise CompileError(
                f"{self.file}: Python has not kept the source of '{self.name}', which isokern translates. "
                "Define it in a file or a notebook, not with exec, python -c, %%time or the plain prompt"
            )
        self._above = 0  # lines before those that the tree counts
        try:
            found = self._lambdas() if code.co_name == "<lambda>" else self._definitions()
        except (SyntaxError, ValueError, inspect.EndOfBlock):
            found = []
        was_edited = os.path.exists(self.file) and os.path.getmtime(self.file) > _STARTED
        if was_edited or len(found) > 1:
            found = [node for node in found if _compiles_to(node, code)]
        if not found:
            raise CompileError(
                f"{self.file}:{code.co_firstlineno}: this file has changed since '{self.name}' was "
                "defined: reload it"
            )
        self.node = found[0]

    def _definitions(self) -> list[Definition]:
        self._above = self.code.co_firstlineno - 1
        text = "".join(inspect.getblock(self.lines[self._above :]))
        if text[:1] in " \t":  # This keeps the columns.
            text, self._above = "if 1:\n" + text, self._above - 1
        first: Any = ast.parse(text).body[0]
        node = first.body[0] if isinstance(first, ast.If) else first
        return [node] if isinstance(node, ast.FunctionDef) and node.name == self.code.co_name else []

    def _lambdas(self) -> list[Definition]:
        names = list(self.code.co_varnames[: self.code.co_argcount])
        return [
            node
            for node in _lambdas_in("".join(self.lines))
            if node.lineno == self.code.co_firstlineno
            and [a.arg for a in node.args.posonlyargs + node.args.args] == names
        ]

    def place(self, node: Any) -> str:
        return f"{self.file}:{node.lineno + self._above}"

    def show(self, node: Any, message: str) -> str:
        """The message between the node's place and its line, with a caret."""
        line = self.lines[node.lineno + self._above - 1].rstrip()
        column = len(line.encode()[: node.col_offset].decode())
        indent = len(line) - len(line.lstrip())
        return f"{self.place(node)}:{column + 1}: {message}\n  {line[indent:]}\n  {' ' * (column - indent)}^"


def source_of(function: FunctionType) -> Source:
    """It is read once, so that later edits of the file do not show."""
    known: Source | None = vars(function).get("_isokern_source")
    if known is None or known.code is not function.__code__:
        known = vars(function)["_isokern_source"] = Source(function)
    return known
