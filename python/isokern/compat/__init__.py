"""PyOpenCL's and PyCUDA's interfaces on isokern.

    python -m isokern.compat script.py

runs a script with `pyopencl` and `pycuda` standing for `isokern.compat.pyopencl` and `isokern.compat.pycuda`.
"""

import importlib
import importlib.abc
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from isokern.compat._unsupported import UnsupportedError, explanation, own_module

__all__ = ["UnsupportedError", "install"]

_PACKAGES = ("pyopencl", "pycuda")


class _Aliases(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in _PACKAGES:
            return None
        if importlib.util.find_spec(own_module(name)) is None:
            raise ModuleNotFoundError(explanation(name), name=name)
        return ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        # An import gives what this leaves in sys.modules, so both names share one module.
        sys.modules[module.__name__] = importlib.import_module(own_module(module.__name__))


def install() -> None:
    """Makes `import pyopencl` and `import pycuda` give isokern's versions, in this process only."""
    if any(isinstance(finder, _Aliases) for finder in sys.meta_path):
        return
    for name in _PACKAGES:
        if name in sys.modules:
            raise RuntimeError(f"{name} is already imported: call isokern.compat.install() before that")
    sys.meta_path.insert(0, _Aliases())
