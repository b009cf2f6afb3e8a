"""Prints, failed assertions and indices out of range.

Items write them to a log, and the host puts them in words.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from isokern import _core
from isokern._translator import numbers
from isokern._translator.function import Frame
from isokern._translator.values import INT, Either, Fleeting, Number, Refusal, Static, Value, describe

_MOST_WORDS, _PRINTED_WORDS = 64, 1 << 18
# The log has a count of words, a failure's record, room for records that nobody reads, and then the prints.
# A record is its report's number, its item's number, and its values.
_FAILURE, _SPARE, _PRINTS = 1, 1 + _MOST_WORDS, 1 + 2 * _MOST_WORDS

TEXT = f"""global long* report(global long* log, long number, long words, int fails) {{
  const long at = fails ? (atomic_cmpxchg(log + {_FAILURE}, 0L, number) == 0 ? {_FAILURE} : {_SPARE})
                        : {_PRINTS} + atomic_add(log, words + 2);
  global long* const record = log + (at + words + 2 <= {_PRINTS + _PRINTED_WORDS} ? at : {_SPARE});
  record[0] = number;
  const long row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  record[1] = row * get_global_size(0) + get_global_id(0);
  return record + 2;
}}

"""


@dataclass
class Text(Fleeting):
    """An f-string. `thing` formats its values."""

    values: tuple[Value, ...]


@dataclass
class Report:
    values: tuple[Value, ...]
    words: int
    act: Callable[..., None]


def _words(frame: Frame, value: Value) -> list[str]:
    if isinstance(value, tuple | Text):
        return [
            word
            for item in (value if isinstance(value, tuple) else value.values)
            for word in _words(frame, item)
        ]
    if isinstance(value, Either):
        return [word for test, number in value.options for word in (test, *_words(frame, number))]
    if isinstance(value, Static) and not isinstance(value, Fleeting):
        return []
    if not isinstance(value, Number):
        raise Refusal(f"{describe(value)} cannot be printed: print its items")
    if value.constant is not None:
        return []
    if value.kind.letter in "biu" or value.kind.dtype.char == "e":
        return [value.code]
    code, bits = numbers.settled(frame.body, value), "as_int" if value.kind.dtype.char in "fF" else "as_long"
    assert isinstance(code, Number)
    return [
        f"{bits}({code.code}{part})" for part in ((".real", ".imag") if value.kind.letter == "c" else ("",))
    ]


def _restored(value: Value, words: Iterator[Any]) -> Any:
    if isinstance(value, tuple):
        return tuple(_restored(item, words) for item in value)
    if isinstance(value, Text):
        return value.thing(*_restored(value.values, words))
    if isinstance(value, Either):
        return next(
            number
            for holds, number in [(next(words), _restored(n, words)) for _, n in value.options]
            if holds
        )
    if not isinstance(value, Number):
        assert isinstance(value, Static)
        return value.thing
    if value.constant is not None:
        return value.constant
    dtype, count = value.kind.dtype, 1 + (value.kind.letter == "c")
    number = (
        np.array([next(words) for _ in range(count)]).astype(f"u{dtype.itemsize // count}").view(dtype)[0]
    )
    return value.kind.python(number) if value.kind.python else number


def report(frame: Frame, values: Sequence[Value], act: Callable[..., None], fails: bool = False) -> None:
    """The host will call `act` with the values. If the item `fails`, it ends here."""
    if frame.unit.rank is None:
        frame.unit.unreported = functools.partial(frame.error, node=frame.node)
        return
    words, body = _words(frame, tuple(values)), frame.body
    if len(words) > _MOST_WORDS - 2:
        raise Refusal("these are too many values for one message")
    frame.unit.reports.append(Report(tuple(values), len(words), act))
    record = body.name("record")
    body.add(
        f"global long* const {record} = report(log_, {len(frame.unit.reports)}, {len(words)}, {int(fails)});"
    )
    for k, word in enumerate(words):
        body.add(f"{record}[{k}] = {word};")
    frame.reports = True
    if fails:
        body.add("*stopped_ = 1;")
        frame.stop_if("1")
    else:
        frame.unit.prints = True


def fail_unless(
    frame: Frame,
    test: str,
    error: type[Exception],
    message: Callable[[], Sequence[Value]],
    words: Callable[..., str],
) -> None:
    """`message` translates the values that `words` puts into words."""
    source, node = frame.source, frame.node

    def act(*values: Any) -> None:
        raise error(source.show(node, words(*values)) if source else words(*values))

    with frame.body.aside() as lines:
        report(frame, message(), act, True)
    frame.body.add_if(f"!{test}", lines)


def check_index(frame: Frame, index: Number, extent: Number, axis: int) -> None:
    test = f"({index.code} >= -{extent.code} && {index.code} < {extent.code})"
    words = f"index {{}} is out of bounds for axis {axis} with size {{}}".format
    fail_unless(frame, test, IndexError, lambda: (Number(INT, index.code), extent), words)


class Log:
    def __init__(self, reports: Sequence[Report], prints: bool) -> None:
        self._reports, self._size = list(reports), _PRINTS + _PRINTED_WORDS * prints

    def start(self, device: _core.Device) -> _core.Array:
        log = _core.zeros(self._size, np.int64, device)
        _core._leave_out_of_journal(log)
        return log

    def _act(self, record: Any) -> None:
        entry = self._reports[record[0] - 1]
        entry.act(*_restored(entry.values, iter(record[2:])))

    def finish(self, log: _core.Array) -> None:
        """Waits for the kernel. Prints come in the order of their items."""
        head = log[:_SPARE].get()
        words, records, at = log[_PRINTS : _PRINTS + head[0]].get() if head[0] else head[:0], [], 0
        while at < len(words) and words[at]:
            records.append(words[at : at + 2 + self._reports[words[at] - 1].words])
            at += len(records[-1])
        for record in sorted(records, key=lambda record: record[1]):
            self._act(record)
        if at < head[0]:
            print(f"(isokern kept only these {len(records)} prints of the call)")
        if head[_FAILURE]:
            self._act(head[_FAILURE:])
