"""Runs a script, a module or a command as `python` would, with isokern's PyOpenCL and PyCUDA."""

import os
import runpy
import sys
from types import ModuleType

from isokern.compat import install

USAGE = "usage: python -m isokern.compat (script.py | -m module | -c command) [arguments...]"


def _run_as_main(source: str | bytes, name: str, **names: str) -> None:
    # runpy would take the module away again at the end, while threads and exit handlers still use it.
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(names)
    try:
        exec(compile(source, name, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        # The traceback starts in the program, as Python's own would.
        frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


def _put_first_on_path(folder: str) -> None:
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = folder


def main(words: list[str]) -> int:
    if words[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if not words or (words[0].startswith("-") and (words[0] not in ("-m", "-c") or len(words) < 2)):
        print(USAGE, file=sys.stderr)
        return 2
    install()
    if words[0] == "-m":
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    elif words[0] == "-c":
        sys.argv = ["-c", *words[2:]]
        _run_as_main(words[1], "<string>")
    elif os.path.isdir(words[0]):
        sys.argv = words
        runpy.run_path(words[0], run_name="__main__")
    else:
        try:
            with open(words[0], "rb") as file:
                source = file.read()
        except OSError as error:
            print(f"isokern.compat: cannot open {words[0]}: {error.strerror}", file=sys.stderr)
            return 2
        sys.argv = words
        _put_first_on_path(os.path.dirname(os.path.realpath(words[0])))
        _run_as_main(source, os.path.abspath(words[0]), __file__=os.path.abspath(words[0]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
