"""The `isokern` command: a program that lies inside the package."""

import os
import signal
import sys

from isokern import _packages


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "isokern")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    if _packages.FOLDERS:
        folders = [os.environ.get("ISOKERN_PACKAGES", ""), *_packages.FOLDERS]
        os.environ["ISOKERN_PACKAGES"] = ":".join(filter(None, folders))
    os.environ.setdefault("ISOKERN_PYTHON", sys.executable)
    os.execv(program, ["isokern", *sys.argv[1:]])


if __name__ == "__main__":
    main()
