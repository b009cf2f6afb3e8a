"""python write_stubs.py FOLDER  writes _core.pyi and _grid.pyi for the package that was built in FOLDER.

nanobind's stubgen gives the names, signatures and docs. To those this adds the types of stub_types.py, the
methods that are written in Python, and the further arguments that isokern/_further.py takes.
"""

import ast
import copy
import functools
import inspect
import sys
import textwrap
from pathlib import Path
from types import ModuleType
from typing import Any

import stub_types
from nanobind.stubgen import StubGen

FOLDER = Path(sys.argv[1])
sys.path.insert(0, str(FOLDER.parent))

import isokern  # noqa: E402
from isokern import _core, _further, _grid  # noqa: E402

PARAMETERS, RESULTS = (
    {key: text for text, keys in table.items() for key in keys.split()}
    for table in (stub_types.PARAMETERS, stub_types.RESULTS)
)
VAGUE = {"": "Any", "object": "Any", "Any": "Any", "dict": "dict[str, Any]", "list": "list[Any]",
         "tuple": "tuple[Any, ...]", "Callable": "Callable[..., Any]"}  # fmt: skip


def look_up(table: dict[str, str], path: list[str]) -> str | None:
    return next((table[key] for k in range(len(path)) if (key := ".".join(path[k:])) in table), None)


def text_of(annotation: ast.expr | None) -> str:
    return ast.unparse(annotation) if annotation else ""


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def parameters_of(definition: ast.FunctionDef) -> list[ast.arg]:
    listed = definition.args
    return [
        p for p in (*listed.posonlyargs, *listed.args, listed.vararg, *listed.kwonlyargs, listed.kwarg) if p
    ]


def give_types(definition: ast.FunctionDef, path: list[str]) -> None:
    for parameter in parameters_of(definition):
        given, optional, _ = text_of(parameter.annotation).partition(" | None")
        known = look_up(PARAMETERS, [*path, parameter.arg])
        if parameter.arg != "self" and (given in VAGUE or (given == "str" and "Literal" in (known or ""))):
            parameter.annotation = expression((known or VAGUE[given]) + optional)
    given = text_of(definition.returns)
    usual = {**VAGUE, "": "Array", "object": "Array", "tuple": "tuple[Array, ...]"}
    if given in usual or path[-1] in ("kind", "abort"):
        definition.returns = expression(look_up(RESULTS, path) or usual[given])


def definition_of(function: Any, name: str) -> ast.FunctionDef | None:
    """The signature of a function in Python, if it has one of its own."""
    if function.__name__ == "<lambda>":
        return None
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.name, definition.decorator_list = name, []
    doc = [ast.Expr(ast.Constant(function.__doc__))] if function.__doc__ else []
    definition.body = [*doc] or [ast.Expr(ast.Constant(...))]
    listed = definition.args
    for defaults in listed.defaults, listed.kw_defaults:
        defaults[:] = [ast.Constant(...) if isinstance(d, ast.Name | ast.Attribute) else d for d in defaults]
    return definition


def add_further_arguments(definition: ast.FunctionDef, function: Any) -> None:
    fuller, names = _further._fuller(function) or (None, set())
    source = fuller and definition_of(fuller.func if isinstance(fuller, functools.partial) else fuller, "")
    if not source:
        return
    ours, theirs = definition.args, source.args
    for parameter, default in zip(theirs.args[::-1], theirs.defaults[::-1], strict=False):
        if parameter.arg in names:  # They are the last, and follow those that nanobind knows.
            at = len(ours.args) - sum(p.arg in names for p in ours.args)
            ours.defaults.insert(len(ours.defaults) - (len(ours.args) - at), default)
            ours.args.insert(at, parameter)
    for parameter, keyword_default in zip(theirs.kwonlyargs, theirs.kw_defaults, strict=True):
        if parameter.arg in names:
            ours.kwonlyargs.append(parameter)
            ours.kw_defaults.append(keyword_default)
            if parameter.arg == "mean":
                parameter.annotation = expression("object | None")


def python_members(owner: type, functions: dict[str, ast.FunctionDef]) -> list[ast.stmt]:
    members: list[ast.stmt] = []
    for name, member in vars(owner).items():
        function = member.fget if isinstance(member, property) else member
        if not inspect.isfunction(function):
            continue
        compiled = inspect.getclosurevars(function).nonlocals.get("function")
        definition = (
            copy.deepcopy(functions[compiled.__name__]) if compiled else definition_of(function, name)
        )
        if definition:
            first = parameters_of(definition)[0]
            definition.name, first.arg, first.annotation = name, "self", None
            definition.decorator_list = [ast.Name("property")] if isinstance(member, property) else []
            members.append(definition)
    return members


def complete(body: list[ast.stmt], owner: Any, path: list[str]) -> list[ast.stmt]:
    written = ast.parse(stub_types.WRITTEN.get(owner.__name__, "")).body
    replaced = {node.name for node in written if isinstance(node, ast.FunctionDef)}
    body = [node for node in body if getattr(node, "name", None) not in replaced]
    for at, node in enumerate(body):
        if not isinstance(node, ast.FunctionDef):
            continue
        member, public = vars(owner)[node.name], vars(isokern).get(node.name)
        # The package's own function takes this name over, and a type checker wants the two to agree.
        if owner is _core and inspect.isfunction(public):
            body[at] = definition_of(public, node.name) or node
            continue
        if hasattr(member, "__nb_signature__"):
            add_further_arguments(node, member)
        give_types(node, [*path, node.name])
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    for node in body:
        if isinstance(node, ast.ClassDef):
            member = getattr(owner, node.name)
            node.body = complete(node.body, member, [*path, node.name]) + python_members(member, functions)
    return body + written


class CompiledOnly(StubGen):
    """Left alone, stubgen takes the methods that are written in Python for imports."""

    def put(self, value: object, name: str | None = None, parent: object | None = None) -> None:
        is_error = isinstance(value, type) and issubclass(value, Exception)
        if not is_error and not inspect.isfunction(getattr(value, "fget", value)):
            super().put(value, name, parent)


def stub_of(module: ModuleType) -> str:
    generator = CompiledOnly(module, include_private=True)
    generator.put(module)
    body = ast.unparse(ast.Module(complete(ast.parse(generator.get()).body, module, []), []))
    imports = stub_types.IMPORTS + (stub_types.GRID_IMPORTS if module is _grid else "")
    # As in NumPy, comparisons give arrays and arrays have no hash, which is not what `object` declares.
    return f'# mypy: disable-error-code="override, assignment"\n{imports}\n{body}\n'


for name, module in ("_core", _core), ("_grid", _grid):
    path = FOLDER / f"{name}.pyi"
    path.unlink(missing_ok=True)
    path.write_text(stub_of(module))
