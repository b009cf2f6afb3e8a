"""Checks a program's results, and keeps them for comparison with another run of it."""

import atexit
import os
import pickle

import numpy as np

RESULTS = {}
THOROUGH = "ISOKERN_TEST_THOROUGH" in os.environ


def plain(value):
    """What both implementations must agree on."""
    if hasattr(value, "get") and hasattr(value, "shape"):
        return value.get()
    if isinstance(value, list | tuple):
        return type(value)(map(plain, value))
    return "an event" if hasattr(value, "wait") else value


def record(name, value, expected=None, rtol=0.0, atol=0.0):
    value = plain(value)
    if expected is not None:
        np.testing.assert_allclose(value, expected, rtol, atol, err_msg=name)
    RESULTS[name] = value, rtol, atol


def record_table(table, names):
    """An exception's kind counts as a result. The entries after a blank line are for thorough runs."""
    for line in (table if THOROUGH else table.split("\n\n")[0]).splitlines():
        for text in filter(None, map(str.strip, line.split(" ; "))):
            try:
                record(text, eval(text, names), rtol=2e-6)
            except Exception as error:
                if isinstance(error, NameError | SyntaxError) or type(error).__module__ == "isokern":
                    raise  # A slip in the table, a CompileError or a DeviceError.
                record(text, f"{type(error).__name__} {getattr(error, 'code', '')}")


@atexit.register
def save():
    with open("results.pickle", "wb") as file:
        pickle.dump(RESULTS, file)
