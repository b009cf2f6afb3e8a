"""The text of one C function, as it is written."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from isokern._translator.tidying import WORD, Line, without_copies, without_unused

#: What can be written only once the whole function has been seen.
Later: TypeAlias = Callable[[], list[Line]]

_TAKEN = re.compile(
    r"""(u?(char|short|int|long)|float|double|half|bool|quad)\d*|c(float|double)_\w*|\w*_t|\w*_fn\d*|dim3
    |auto|case|const|default|do|enum|extern|goto|inline|register|restrict|signed|sizeof|static|struct|switch
    |typedef|typeof|union|unsigned|void|volatile|asm|true|false|kernel|global|local|constant|private|generic|pipe
    |uniform|vec_step|(read|write)_(only|write)|barrier|accumulate|accumulator_\w*|report|defined|printf|t\d+
    |(get|as|atomic|atom|philox|threefry|cl|ik.?|struct)_\w*|(thread|block|grid)(Idx|Dim)|warpSize|_\w*""",
    re.VERBOSE,
)


def bare(code: str) -> str:
    """Without the brackets around the whole."""
    if code[0] != "(":
        return code
    depth = 0
    for at, letter in enumerate(code):
        if letter in "()":
            depth += 1 if letter == "(" else -1
            if depth == 0:
                return code[1:-1] if at == len(code) - 1 else code
    return code


def is_atom(code: str) -> bool:
    return code.replace(".", "").replace("_", "").isalnum()


class Body:
    def __init__(self, taken: set[str]) -> None:
        self.lines: list[Line | Later] = []
        self.declared: dict[str, str] = {}  # by variable, all at the top
        self.effects = 0  # counts the lines that may change what an earlier expression gives
        self._taken, self._counts = set(taken), dict[str, int]()

    def name(self, wish: str) -> str:
        """A new name, which C does not have."""
        stem = re.sub(r"[^A-Za-z0-9]+", "_", wish).strip("_") or "v"
        stem = stem.lower() if len(stem) > 2 and stem[:2].isupper() or stem.startswith("M_") else stem
        stem = f"v_{stem}_" if _TAKEN.fullmatch(stem) or stem[0].isdigit() else stem
        name = stem
        while name in self._taken or _TAKEN.fullmatch(name):
            self._counts[stem] = self._counts.get(stem, 0) + 1
            name = f"{stem}_{self._counts[stem]}"
        self._taken.add(name)
        return name

    def temporary(self) -> str:
        self._counts[""] = self._counts.get("", 0) + 1
        return f"t{self._counts['']}"

    def add(self, text: str, sets: str | None = None) -> None:
        self.lines.append((text, sets))

    def act(self, text: str) -> None:
        self.effects += 1
        self.add(text)

    def let(self, ctype: str, code: str, copies: bool = False) -> str:
        """A name for the value, so that text may repeat it. One that `copies` also outlasts assignments."""
        if is_atom(code) and not (copies and WORD.match(code)):
            return code
        name = self.temporary()
        self.add(
            f"{ctype} const {name} = {bare(code)};"
            if "*" in ctype
            else f"const {ctype} {name} = {bare(code)};",
            name,
        )
        return name

    @contextmanager
    def aside(self) -> Iterator[list[Line | Later]]:
        """Gathers lines in a list of their own."""
        outer, self.lines = self.lines, []
        try:
            yield self.lines
        finally:
            self.lines = outer

    def add_if(self, test: str, lines: list[Line | Later], others: list[Line | Later] | None = None) -> None:
        self.lines += [(f"if ({bare(test)}) {{", None), *lines]
        self.lines += [("} else {", None), *others, ("}", None)] if others else [("}", None)]

    def text(self) -> str:
        lines, needed = without_unused(
            [line for entry in self.lines for line in (entry() if callable(entry) else [entry])]
        )
        out, depth = [f"  {text}" for name, text in self.declared.items() if name in needed], 1
        for text in without_copies(lines[:-1] if lines[-1:] == ["return;"] else lines):
            depth -= text[0] == "}"
            out.append("  " * depth + text)
            depth += text[-1] == "{"
        return "\n".join(out)
