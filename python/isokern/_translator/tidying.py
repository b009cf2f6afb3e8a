"""Makes a function's lines fit to read: what is never used goes, and so do copies that prove needless."""

import re
from typing import TypeAlias

#: A line's text, and the variable that it only sets. Such a line goes if nothing reads the variable.
Line: TypeAlias = tuple[str, str | None]

WORD = re.compile(r"[A-Za-z_]\w*")
_TEMPORARY = re.compile(r"(?:const \w+|.*\* const) (t\d+) = (.*);")


def without_unused(lines: list[Line]) -> tuple[list[str], set[str]]:
    """The texts that stay, and the words in them."""
    setters: dict[str | None, list[str]] = {}
    for text, sets in lines:
        setters.setdefault(sets, []).append(text)
    needed: set[str] = set()
    waiting = [setters.pop(None, [])]
    while waiting:
        new = set(WORD.findall(" ".join(waiting.pop()))) - needed
        needed |= new
        waiting += [setters[word] for word in new if word in setters]
    return [text for text, sets in lines if sets is None or sets in needed], needed


def _changes(text: str, name: str) -> bool:
    return text.startswith((f"{name} = ", f"{name} += ")) or (
        f"&{name}" in text and bool(re.search(rf"&{name}[,)]", text))
    )


def _lasts(lines: list[str], name: str, start: int, last: int) -> bool:
    """Whether the variable stays as it is after line `start`, whenever a line up to `last` runs."""
    loops: list[bool] = []
    for at in range(start + 1, len(lines)):
        if at > last and not any(loops):
            break
        text = lines[at]
        if _changes(text, name) and (at != last or any(loops) or "&" in text):
            return False
        loops = loops[:-1] if text[:1] == "}" else loops
        loops += [text.startswith(("for ", "while "))] * text.endswith("{")
    return True


def without_copies(lines: list[str]) -> list[str]:
    places: dict[str, list[int]] = {}
    for at, text in enumerate(lines):
        for word in WORD.findall(text):
            places.setdefault(word, []).append(at)
    lines = list(lines)
    for at in range(len(lines)):
        if not (found := _TEMPORARY.fullmatch(lines[at])):
            continue
        name, value, uses = found[1], found[2], places[found[1]][1:]
        if value.isidentifier() and _lasts(lines, value, at, max(uses)):
            for use in uses:
                lines[use] = re.sub(rf"(?<![.\w]){name}\b", value, lines[use])
            places[value] += uses
            lines[at] = ""
    for at, text in enumerate(lines):
        target, _, name = text.removesuffix(";").partition(" = ")
        if target == name:
            lines[at] = ""
        elif target.isidentifier() and (uses := [k for k in places.get(name, ()) if lines[k]])[1:] == [at]:
            found, between = _TEMPORARY.fullmatch(lines[uses[0]]), " ".join(lines[uses[0] + 1 : at])
            if found and found[1] == name and "{" not in between and target not in WORD.findall(between):
                lines[uses[0]], lines[at] = f"{target} = {found[2]};", ""
    return [text for text in lines if text]
