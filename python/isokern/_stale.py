"""The warning for a stale halo."""

import sys
import warnings

from isokern._strict import _users_level


class StaleHaloWarning(UserWarning):
    """A stencil read the halo of a field that has changed since the halo was filled."""

    __module__ = "isokern.grid"


def users_line() -> str:
    frame = sys._getframe(_users_level() - 1)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def warn(message: str) -> None:
    warnings.warn(message, StaleHaloWarning, _users_level())
