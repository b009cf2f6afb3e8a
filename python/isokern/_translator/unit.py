"""What the functions of one kernel's text share."""

import builtins
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, MethodType
from typing import Any

from isokern._translator.tidying import WORD
from isokern._translator.values import Refusal, Value, View, item_ctype

#: Stands in functions' names for what tells them from those of other texts.
SUFFIX = "\1"
_MOST_CHANGES, _MOST_UNITS = 8, 256


@dataclass
class Callee:
    """A Python function, translated for one set of types."""

    name: str
    text: str
    result: Value
    acts: bool  # It does more than give its result.
    reports: bool


class Unit:
    def __init__(self, rank: int | None = None, has_groups: bool = False) -> None:
        self.rank, self.has_groups = rank, has_groups  # A function of numbers has no rank.
        self.is_checked = os.environ.get("ISOKERN_CHECK") == "1"
        self.callees: dict[object, Callee] = {}
        self.stack: list[FunctionType] = []
        self.type_names: set[str] = set()
        self.written: set[str] = set()
        self.reports: list[Any] = []
        self.prints = False
        self.cost = 0
        #: Where a function of numbers prints or asserts, which its text leaves out, this makes an error
        #: there.
        self.unreported: Callable[[str], Exception] | None = None
        self.translation: Any = None
        self._digest = self._changes = 0
        #: (holder, key, whether that is an attribute, the object if there was one), for all that was looked
        #: up.
        self.guards: dict[tuple[int, Any], tuple[Any, ...]] = {}
        self._linked: set[frozenset[str]] = set()

    def attribute(self, holder: object, name: str) -> Any:
        try:
            found = getattr(holder, name)
        except (AttributeError, ValueError) as error:
            raise Refusal(str(error)) from None
        if isinstance(found, MethodType) and holder is found.__self__ and not isinstance(holder, type):
            self.attribute(type(holder), name)  # Each lookup makes a new method.
        elif not isinstance(found, MethodType):
            self.guards[id(holder), name] = holder, name, True, found
        return found

    def item(self, holder: Any, key: object) -> Any:
        try:
            found = holder[key]
        except (LookupError, TypeError):
            raise Refusal(f"there is no item {key!r}") from None
        self.guards[id(holder), key] = holder, key, False, found
        return found

    def items(self, holder: list[Any]) -> tuple[Any, ...]:
        self.guards[id(holder), len(holder)] = holder, len(holder), False
        return tuple(self.item(holder, k) for k in range(len(holder)))

    def outer_name(self, function: FunctionType, name: str) -> Any:
        if name in function.__code__.co_freevars:
            return self.attribute(
                (function.__closure__ or ())[function.__code__.co_freevars.index(name)], "cell_contents"
            )
        if name in function.__globals__:
            return self.item(function.__globals__, name)
        if not hasattr(builtins, name):
            raise Refusal(f"name '{name}' is not defined")
        self.guards[id(function.__globals__), name] = function.__globals__, name, False
        return getattr(builtins, name)

    def stale(self) -> object:
        """The key of something from outside that has changed, or None."""
        for holder, key, is_attribute, *found in self.guards.values():
            try:
                now = getattr(holder, key) if is_attribute else holder[key]
            except (AttributeError, LookupError, ValueError):
                now = self
            if now is not (found[0] if found else self):
                return key
        return None

    def replace(self, units: dict[object, "Unit"], key: object, function: FunctionType, text: str) -> None:
        """Takes the place of the unit for the same types. A number that keeps changing earns a warning."""
        old, self._digest = units.pop(key, None), hash(text)
        self._changes = old._changes + (old._digest != self._digest) if old else 0
        if old and old._changes < _MOST_CHANGES == self._changes:
            what = "a variable of its closure" if old.stale() == "cell_contents" else repr(old.stale())
            message = (
                f"'{function.__name__}' compiles anew each time that {what} changes: make that an argument"
            )
            warnings.warn_explicit(
                message, RuntimeWarning, function.__code__.co_filename, function.__code__.co_firstlineno
            )
        if len(units) >= _MOST_UNITS:
            units.clear()
        units[key] = self

    def link(self, origins: frozenset[str]) -> None:
        """They share a pointer variable, so all are const or none."""
        self._linked.add(origins)

    def pointer_type(self, view: View) -> str:
        """Whether it points at const items is filled in by `finished`."""
        ctype = item_ctype(view.base)
        self.type_names.add(ctype)
        return (
            f"global \2{min(view.origins)}\3{ctype}*"
            if view.space == "global"
            else f"{view.space} {ctype}*".removeprefix("private ")
        )

    def finished(self, text: str, suffix: str = "") -> str:
        """The text after the functions that it needs."""
        for callee in reversed(self.callees.values()):
            if callee.name in WORD.findall(text.replace(SUFFIX, "")):
                text = f"{callee.text}\n\n{text}"
        while grown := [
            origins for origins in self._linked if origins & self.written and origins - self.written
        ]:
            self.written.update(*grown)
        return re.sub("\2(.*?)\3", lambda found: "" if found[1] in self.written else "const ", text).replace(
            SUFFIX, suffix
        )
