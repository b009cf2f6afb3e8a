"""Python's variables as C's.

One that takes several types has a C variable for each, and one more that tells.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from isokern._translator import numbers
from isokern._translator.body import Body, Later, bare
from isokern._translator.tidying import Line
from isokern._translator.values import (
    INT,
    Draw,
    DType,
    Either,
    Fleeting,
    Kind,
    Number,
    Numeric,
    Refusal,
    Static,
    Value,
    View,
    describe,
    item_ctype,
    like,
    options_of,
)


class Conflict(Static):
    """A variable that paths left with values of different sorts.

    `thing` says which. Only reading it fails.
    """


Scope: TypeAlias = dict[str, Value]


def mapped(
    value: Value, name: str, number: Callable[[str, Numeric], Numeric], pointer: Callable[[str, View], str]
) -> Value:
    """The same structure with other parts. Each part is named after its place in the whole."""
    if isinstance(value, Number | Either):
        return number(name, value)
    if isinstance(value, tuple):
        return like(value, [mapped(item, f"{name}.{k}", number, pointer) for k, item in enumerate(value)])

    def whole(part: str, given: Number) -> Number:
        result = number(f"{name}.{part}", given)
        assert isinstance(result, Number)
        return result

    if isinstance(value, Draw):
        return Draw(value.engine, whole("seed", value.seed), whole("draw", value.number))
    if isinstance(value, View):
        return replace(
            value,
            pointer=pointer(name, value),
            shape=tuple(whole(f"shape{d}", extent) for d, extent in enumerate(value.shape)),
            strides=tuple(whole(f"stride{d}", stride) for d, stride in enumerate(value.strides)),
        )
    return value


def signature(value: Value) -> object:
    """Equal for two values if text that is right for one is right for the other."""
    if isinstance(value, Number):
        return value.kind, repr(value.constant), value.low
    if isinstance(value, Either):
        return frozenset(signature(number) for _, number in value.options)
    if isinstance(value, tuple):
        return type(value), *map(signature, value)
    if isinstance(value, View):
        return (
            value.space,
            item_ctype(value.base),
            value.path,
            value.origins,
            signature(value.shape),
            signature(value.strides),
        )
    return (
        value.engine
        if isinstance(value, Draw)
        else (type(value), id(value.thing) if not isinstance(value, Conflict) else 0)
    )


def _check_lasts(value: Value) -> None:
    if isinstance(value, Fleeting) or (isinstance(value, Static) and isinstance(value.thing, slice)):
        raise Refusal(f"a kernel cannot keep {describe(value)} or pass it on: write it where it is used")
    for item in value if isinstance(value, tuple) else ():
        _check_lasts(item)


class Variables:
    def __init__(
        self, body: Body, pointer_type: Callable[[View], str], link: Callable[[frozenset[str]], None]
    ) -> None:
        self.body, self._pointer_type, self._link = body, pointer_type, link
        self._slots: dict[tuple[str, object], str] = {}
        self._dtypes: dict[str, dict[DType, Kind]] = {}  # of those that paths leave with several types
        self._origins: dict[str, frozenset[str]] = {}
        self.parameters: dict[str, str] = {}  # C's declarations, by name

    def _slot(self, name: str, key: object, ctype: str, is_parameter: bool = False) -> str:
        slot = self._slots.get((name, key))
        if slot is None:
            slot = self._slots[name, key] = self.body.name(name)
            if is_parameter:
                self.parameters[slot] = f"{ctype} {slot}"
            else:
                zero = "{0}" if ctype in ("cfloat_t", "cdouble_t") else "0"
                self.body.declared[slot] = f"{ctype} {slot} = {zero};"
        return slot

    def _number_slot(self, name: str, kind: Kind, is_parameter: bool = False) -> str:
        return self._slot(name, kind.dtype, kind.ctype, is_parameter)

    def _tag(self, name: str) -> str:
        return self._slot(name + ".type", None, "int")

    def _pointer_slot(self, name: str, view: View, is_parameter: bool = False) -> str:
        slot = self._slot(name, (view.space, item_ctype(view.base)), self._pointer_type(view), is_parameter)
        self._origins[slot] = self._origins.get(slot, view.origins) | view.origins
        self._link(self._origins[slot])
        return slot

    def _held(self, name: str, given: list[Number]) -> Numeric:
        """The variable, where it has one of these kinds."""
        if len(given) == 1:
            one = given[0]
            return (
                one
                if one.constant is not None
                else Number(one.kind, self._number_slot(name, one.kind), None, one.low)
            )
        self._dtypes.setdefault(name, {}).update({number.kind.dtype: number.kind for number in given})
        slots = {number.kind.dtype: self._number_slot(name, number.kind) for number in given}
        # A constant saves arithmetic in its own dtype. Where another kind needs that anyway, it only adds a
        # choice.
        shared = [number.kind.dtype for number in given]
        given = [n if shared.count(n.kind.dtype) == 1 else replace(n, constant=None) for n in given]
        return Either(
            [
                (
                    f"({self._tag(name)} == {n.kind.tag})",
                    Number(
                        n.kind,
                        slots[n.kind.dtype] if n.constant is None else n.code,
                        n.constant,
                        n.low,
                        slots,
                    ),
                )
                for n in given
            ]
        )

    def _set(self, slot: str, code: str) -> None:
        if slot != code:
            self.body.add(f"{slot} = {bare(code)};", slot)

    # Each of a variable's C variables gets the value. So `total + x[i]` reads the float32 one whether the
    # total is still Python's 0.0 or not, and the rest is never used.
    def _assign_number(self, name: str, value: Numeric) -> Numeric:
        options = options_of(value)
        if len(options) > 1:
            options = options_of(numbers.settled(self.body, value, True))
            self._held(name, [number for _, number in options])
        else:
            kind = options[0][1].kind
            slot = self._number_slot(name, kind)
            self._set(slot, options[0][1].code)
            options = [("1", Number(kind, slot, options[0][1].constant, options[0][1].low))]

        def others() -> list[Line]:
            lines: list[Line] = []
            for dtype, kind in self._dtypes.get(name, {}).items():
                if len(options) > 1 or dtype != options[0][1].kind.dtype:
                    slot = self._number_slot(name, kind)
                    chosen = numbers.select([(test, numbers.cast(n, kind)) for test, n in options])
                    lines.append((f"{slot} = {bare(chosen.code)};", slot))
            if name in self._dtypes:
                tag = numbers.select(
                    [(condition, Number(INT, str(number.kind.tag))) for condition, number in options]
                )
                lines.append((f"{self._tag(name)} = {bare(tag.code)};", self._tag(name)))
            return lines

        self.body.lines.append(others)
        return (
            value
            if isinstance(value, Number) and value.constant is not None
            else self._held(name, [number for _, number in options])
        )

    def _assign_pointer(self, name: str, view: View) -> str:
        slot = self._pointer_slot(name, view)
        self._set(slot, view.pointer)
        return slot

    def assign(self, name: str, value: Value) -> Value:
        """What the variable then reads as."""
        _check_lasts(value)
        if isinstance(value, tuple | Draw) or (isinstance(value, View) and value.shape):
            value = self.copied(value)  # Its parts may read each other's variables.
        return mapped(value, name, self._assign_number, self._assign_pointer)

    def copied(self, value: Value) -> Any:
        """One that later assignments and stores do not change."""

        def pointer(_: str, view: View) -> str:
            return self.body.let(self._pointer_type(view), view.pointer, True)

        return mapped(value, "", lambda _, number: numbers.settled(self.body, number, True), pointer)

    def receive(self, name: str, value: Value) -> Value:
        """A variable that starts with C's parameters, as many as `parts` gives for the value."""

        _check_lasts(value)

        def number(part: str, given: Numeric) -> Numeric:
            if isinstance(given, Number):
                slot = given.code if given.constant is not None else self._number_slot(part, given.kind, True)
                return self._assign_number(part, Number(given.kind, slot, given.constant, given.low))
            return self._assign_number(
                part,
                Either(
                    [
                        (
                            self._slot(f"{part}.is_{n.kind}", n.kind, "int", True),
                            Number(
                                n.kind,
                                self._slot(f"{part}.{n.kind}", n.kind, n.kind.ctype, True),
                                None,
                                n.low,
                            ),
                        )
                        for _, n in in_order(given)
                    ]
                ),
            )

        return mapped(value, name, number, lambda part, view: self._pointer_slot(part, view, True))

    def parts(self, value: Value) -> list[tuple[str, str]]:
        """The C type and the text of all that is not constant in a value."""
        found: list[tuple[str, str]] = []

        def number(_: str, given: Numeric) -> Numeric:
            if isinstance(given, Either):
                found.extend(
                    part for test, n in in_order(given) for part in (("int", test), (n.kind.ctype, n.code))
                )
            elif given.constant is None:
                found.append((given.kind.ctype, given.code))
            return given

        def pointer(_: str, view: View) -> str:
            found.append((self._pointer_type(view), view.pointer))
            return ""

        mapped(value, "", number, pointer)
        return found

    def _join_numbers(self, name: str, a: Numeric, b: Numeric, widens: bool) -> Numeric:
        by_kind = {number.kind: number for _, number in options_of(a)}
        for _, other in options_of(b):
            own = by_kind.setdefault(other.kind, other)
            if repr(own.constant) != repr(other.constant) or own.low != other.low:
                falls = own.low is None or other.low is None or (widens and other.low < min(own.low, 0))
                low = None if falls else min(own.low, other.low, *[0] * (widens and other.low < own.low))  # type: ignore[type-var, operator]
                by_kind[other.kind] = Number(own.kind, "", None, low)
        return self._held(name, list(by_kind.values()))

    def join(self, name: str, a: Value, b: Value, widens: bool = False) -> Value:
        """The variable where two paths meet.

        If it `widens`, bounds that fall do so at once, so that loops end.
        """
        if isinstance(a, Number | Either) and isinstance(b, Number | Either):
            return self._join_numbers(name, a, b, widens)
        if isinstance(a, Conflict) or isinstance(b, Conflict):
            return a if isinstance(a, Conflict) else b
        if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
            items = [self.join(f"{name}.{k}", *pair, widens) for k, pair in enumerate(zip(a, b, strict=True))]
            return next((item for item in items if isinstance(item, Conflict)), like(a, items))
        if (
            isinstance(a, View)
            and isinstance(b, View)
            and (a.space, a.path, len(a.shape)) == (b.space, b.path, len(b.shape))
            and item_ctype(a.base) == item_ctype(b.base)
        ):
            shape, strides = (
                tuple(
                    self._join_numbers(f"{name}.{part}{d}", *pair, widens)
                    for d, pair in enumerate(zip(*sides, strict=True))
                )
                for part, sides in (("shape", (a.shape, b.shape)), ("stride", (a.strides, b.strides)))
            )
            joined = replace(a, shape=shape, strides=strides, origins=a.origins | b.origins)  # type: ignore[arg-type]
            return replace(joined, pointer=self._pointer_slot(name, joined))
        if isinstance(a, Static | Draw) and signature(a) == signature(b):
            return b
        first, second = describe(a), describe(b)
        return Conflict(
            f"{first} on one path to here and {'another' if first == second else second} on another"
        )

    def either(self, test: str, sides: list[tuple[Value, list[Line | Later]]]) -> Value:
        """The first side's value if the test holds, else the second's.

        Each comes with the lines that it needs.
        """
        name, held, blocks = self.body.name("chosen") + ".", [], []
        for value, before in sides:
            with self.body.aside() as lines:
                held.append(self.assign(name, value))
            blocks.append(before + lines)
        self.body.add_if(test, *blocks)
        return readable("this", self.join(name, held[0], held[1]))

    def join_scopes(self, a: Scope | None, b: Scope | None, widens: bool = False) -> Scope | None:
        """None is a path that is never taken."""
        if a is None or b is None:
            return b if a is None else a
        joined = a | b
        for name, value in a.items():
            if widens or joined[name] is not value:
                joined[name] = self.join(name, value, joined[name], widens)
        return joined


def in_order(value: Either) -> list[tuple[str, Number]]:
    return sorted(value.options, key=lambda option: option[1].kind.tag)


def readable(name: str, value: Value) -> Value:
    if isinstance(value, Conflict):
        raise Refusal(f"{name} is {value.thing}")
    return value
