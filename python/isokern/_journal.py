"""Under `isokern compare`, tells the library which line of the user's program is running."""

import atexit
import functools
import os
import sys
from typing import Any

from isokern import _core

_OURS, _LIBRARY, _USERS = range(3)
_LARGEST_LEFT_OVER = 256 << 20


@functools.cache
def _owner(module: str, file: str) -> int:
    package = module.partition(".")[0]
    if package == "isokern":
        return _OURS
    is_installed = "-packages/" in file or (
        package in sys.stdlib_module_names and file.startswith(("<", os.path.dirname(os.__file__)))
    )
    return _LIBRARY if is_installed and module != "__main__" else _USERS


def _users_line() -> str:
    """The innermost line of the user's own, or for an installed program, the innermost outside isokern."""
    frame: Any = sys._getframe().f_back
    found = None
    while frame:
        owner = _owner(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)
        if owner == _USERS:
            found = frame
            break
        if owner == _LIBRARY and not found:
            found = frame
        frame = frame.f_back
    return f"{found.f_code.co_filename}:{found.f_lineno}" if found else "the program's end"


def _read_what_is_left(names: dict[str, Any]) -> None:
    """The results of a program that reads none are the arrays that it ends with."""
    if not _core._has_journaled_results():
        for value in list(names.values()):
            if type(value) is _core.Array and value.nbytes <= _LARGEST_LEFT_OVER:
                value.get()


if _core._has_journal():
    _core._set_journal_locator(_users_line)
    atexit.register(lambda: _read_what_is_left(vars(sys.modules["__main__"])))
