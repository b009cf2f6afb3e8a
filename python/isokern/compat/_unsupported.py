"""What a program meets when it uses a name that isokern does not provide."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any, NoReturn


class UnsupportedError(NotImplementedError, AttributeError):
    """A part of PyOpenCL or PyCUDA that isokern does not provide. `hasattr` takes it for absence."""


def explanation(what: str) -> str:
    return f"isokern.compat does not support {what}: see the table in isokern's docs/compat.md"


def refuse(what: str) -> NoReturn:
    """For PyOpenCL, the error is also that of a device without the feature, which programs fall back on."""
    if what.startswith("pyopencl."):
        raise importlib.import_module("isokern.compat.pyopencl._errors").Absent(explanation(what))
    raise UnsupportedError(explanation(what))


def own_module(name: str) -> str:
    """The module that stands for one of the originals'."""
    rest = name.partition(".")[2]
    if rest.partition(".")[0] in ("compyte", "_mymako"):
        return f"isokern.compat.{rest}"
    return "isokern.compat." + {"pyopencl._cl": "pyopencl", "pycuda._driver": "pycuda.driver"}.get(name, name)


class _Placeholder(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> NoReturn:
        refuse(cls.__qualname__)

    def __getattr__(cls, name: str) -> NoReturn:
        refuse(f"{cls.__qualname__}.{name}")


def missing_names(module: str, known: str = "") -> Callable[[str], Any]:
    """A module's `__getattr__`: it gives submodules, and refuses the rest.

    The `known` names can be imported and used in `isinstance`, so a program fails only if it needs them.
    """
    shown = module.removeprefix("isokern.compat.")
    placeholders = {
        name: _Placeholder(name, (), {"__qualname__": f"{shown}.{name}"}) for name in known.split()
    }

    def find(name: str) -> Any:
        if name in placeholders:
            return placeholders[name]
        if "." not in shown and name.isidentifier() and name[:2] != "__":
            if importlib.util.find_spec(own := own_module(f"{shown}.{name}")):
                return importlib.import_module(own)
        refuse(f"{shown}.{name}")

    return find
