"""Words for a failed call to the compiled core: which argument was refused, and why."""

import ast
import inspect
import operator
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, SupportsFloat, SupportsIndex

_Parameter = inspect.Parameter
_KINDS: dict[str, tuple[str, Any]] = {
    "bool": ("True or False", bool),
    "int": ("an integer", SupportsIndex),
    "float": ("a real number", (SupportsFloat, SupportsIndex)),
    "str": ("a str", str),
    "dict": ("a dict", dict),
}
_CONDUITS = (
    __name__,
    "isokern._dispatch",
    "isokern._keywords",
    "isokern._ufunc",
)  # No user calls their functions.
_TRIALS: dict[str, Any] = {"int": operator.index, "float": float, "str": str.encode}


def explain(error: Exception, function: Any, given: list[Any], named: dict[str, Any]) -> None:
    """Rewrites the message of `error`, which the call `function(*given, **named)` raised."""
    refused = error.__dict__.pop("_refused", None)
    if len(error.args) != 1 or not isinstance(error.args[0], str):
        return
    mismatches = error.args[0].startswith(f"{function.__name__}(): incompatible function arguments")
    if refused is None and not mismatches:
        return
    error.__dict__["_is_mismatch"] = mismatches
    signatures = [_signature(text) for text, *_ in function.__nb_signature__]
    title = _title(function, given)
    calls, problems = [], []
    for signature in signatures:
        try:
            calls.append(_bind(signature, given, named))
        except TypeError as problem:
            problems.append(str(problem))
    if not calls:
        error.args = (f"{title}: {' or '.join(dict.fromkeys(problems))}",)
    elif mismatches:
        error.args = (_mismatch(title, calls),)
    elif place := _place(title, calls[0].arguments, refused):
        # An outer call that passed the argument on replaces the place, and keeps the cause.
        cause = error.__dict__.setdefault("_cause", error.args[0].removeprefix(f"{function.__name__}: "))
        error.args = (f"{place}: {cause}",)


def is_mismatch(error: Exception) -> bool:
    """Whether a compiled function has no signature for the call that raised `error`."""
    return bool(getattr(error, "_is_mismatch", False))


def _signature(text: str) -> inspect.Signature:
    (definition,) = ast.parse(re.sub(r"\\=?\d+", "...", text).replace("def (", "def _(") + ": ...").body
    assert isinstance(definition, ast.FunctionDef)
    listed = definition.args
    positional = [*listed.posonlyargs, *listed.args]
    defaults = [*[None] * (len(positional) - len(listed.defaults)), *listed.defaults]
    kinds = [
        _Parameter.POSITIONAL_ONLY if p in listed.posonlyargs else _Parameter.POSITIONAL_OR_KEYWORD
        for p in positional
    ]
    rows: list[tuple[ast.arg | None, Any, Any]] = [
        *zip(positional, kinds, defaults, strict=True),
        (listed.vararg, _Parameter.VAR_POSITIONAL, None),
        *(
            (p, _Parameter.KEYWORD_ONLY, d)
            for p, d in zip(listed.kwonlyargs, listed.kw_defaults, strict=True)
        ),
        (listed.kwarg, _Parameter.VAR_KEYWORD, None),
    ]
    return inspect.Signature(
        [
            _Parameter(
                p.arg,
                kind,
                default=... if default else _Parameter.empty,
                annotation=ast.unparse(p.annotation) if p.annotation else "",
            )
            for p, kind, default in rows
            if p
        ]
    )


def _bind(signature: inspect.Signature, given: list[Any], named: dict[str, Any]) -> inspect.BoundArguments:
    kinds = [p.kind for p in signature.parameters.values()]
    most = kinds.count(_Parameter.POSITIONAL_ONLY) + kinds.count(_Parameter.POSITIONAL_OR_KEYWORD)
    if len(given) > most and _Parameter.VAR_POSITIONAL not in kinds:
        own = int("self" in signature.parameters)
        names = ", ".join(list(signature.parameters)[own:most])
        takes = f"at most {most - own} ({names})" if names else "none"
        raise TypeError(f"got {len(given) - own} positional arguments, and takes {takes}")
    signature.bind_partial(*given, **named)  # A misspelt name comes before the one that it leaves missing.
    return signature.bind(*given, **named)


def _title(function: Any, given: list[Any]) -> str:
    if function.__name__:
        return f"{function.__qualname__.removesuffix('.__init__').removesuffix('.__call__')}()"
    for owner in type(given[0]).__mro__ if given else ():
        for name, member in vars(owner).items():
            if isinstance(member, property) and function in (member.fget, member.fset):
                return f"{owner.__name__}.{name}"
    return "the property"


def _holds(value: Any, wanted: int, depth: int = 3) -> bool:
    if id(value) == wanted:
        return True
    items = value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else ()
    return depth > 0 and any(_holds(item, wanted, depth - 1) for item in items)


def _names(arguments: dict[str, Any], wanted: int, packed: Iterable[str | None]) -> list[str]:
    found = {}
    for name, value in arguments.items():
        if name not in packed:
            found[repr(name)] = value
        elif isinstance(value, dict):
            found.update({repr(key): item for key, item in value.items()})
        elif isinstance(value, tuple):
            first = sum(known != "'self'" for known in found) + 1
            found.update({str(k): item for k, item in enumerate(value, first)})
    return [name for name, value in found.items() if _holds(value, wanted)]


def _place(title: str, arguments: dict[str, Any], wanted: int) -> str:
    """The user's own call and argument, even where one of isokern's Python functions passed it on."""
    names = _names(arguments, wanted, ("args", "kwargs"))
    if not names:
        return ""
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("isokern."):
        if frame.f_globals["__name__"] not in _CONDUITS and not frame.f_code.co_name.startswith(("_", "<")):
            values = inspect.getargvalues(frame)
            packed = values.varargs, values.keywords
            theirs = {name: values.locals.get(name) for name in (*values.args, *packed) if name}
            title, names = f"{frame.f_code.co_name}()", _names(theirs, wanted, packed)
        frame = frame.f_back
    return f"{title}: argument {' or '.join(names)}" if names and title.endswith("()") else title


def _class_named(annotation: str) -> Any:
    module, _, name = annotation.rpartition(".")
    return getattr(sys.modules.get(module or "builtins"), name, object)


def _wanted(annotation: str, value: Any) -> str | None:
    """What `value` should have been, or None if it may do."""
    if annotation.endswith(" | None"):
        wanted = None if value is None else _wanted(annotation.removesuffix(" | None"), value)
        return wanted and f"{wanted} or None"
    if sequence := re.fullmatch(r"collections\.abc\.Sequence\[(.*)\]", annotation):
        fits = isinstance(value, Sequence) and not any(_wanted(sequence[1], item) for item in value)
        return (
            None
            if fits and not isinstance(value, (str, bytes))
            else f"a list of {sequence[1].rpartition('.')[2]}s"
        )
    if annotation == "object":
        return "given" if value is None else None
    name = annotation.rpartition(".")[2]
    words, kind = _KINDS.get(annotation) or (
        f"an isokern {name}" if "isokern" in annotation else name.lower(),
        _class_named(annotation),
    )
    try:
        if isinstance(value, kind):
            _TRIALS.get(annotation, id)(value)
            return None
    except UnicodeError:
        return "valid Unicode"
    except OverflowError:
        return "a real number that fits a float"
    except (TypeError, ValueError):
        pass
    return words


def _shown(value: Any) -> str:
    return "None" if value is None else type(value).__name__


def _mismatch(title: str, calls: list[inspect.BoundArguments]) -> str:
    arguments, parameters = calls[0].arguments, calls[0].signature.parameters

    def about(name: str) -> str:
        place = _place(title, {name: arguments[name]}, id(arguments[name]))
        return f"{place}: {name!r}" if place.endswith("()") else place

    for name, value in arguments.items():
        annotations = [call.signature.parameters[name].annotation for call in calls]
        wanted = [_wanted(annotation, value) or "" for annotation in annotations if annotation]
        if wanted == ["given"] * len(calls):
            return f"{about(name)} must not be None"
        if wanted and all(wanted):
            return f"{about(name)} must be {' or '.join(dict.fromkeys(wanted))}, not {_shown(value)}"
    # The signature does not tell a C++ integer's range, so the least likely number is named.
    numbers = {
        name: operator.index(value)
        for name, value in arguments.items()
        if parameters[name].annotation.startswith("int") and value is not None
    }
    if suspects := [name for name, number in numbers.items() if not 0 <= number < 2**31]:
        name = max(suspects, key=lambda name: abs(numbers[name]))
        number = numbers[name] if numbers[name].bit_length() < 256 else "it"
        return f"{about(name)} is out of range: {number} is too {'small' if numbers[name] < 0 else 'large'}"
    if "self" in arguments:
        return f"{title}: 'self' must be an object of this class, constructed once"
    return f"{title}: one of {', '.join(map(repr, arguments))} is an object that was never constructed"
