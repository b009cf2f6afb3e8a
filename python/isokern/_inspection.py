"""The array API standard's inspection namespace."""

from typing import Any

import numpy as np

from isokern import _core
from isokern._typing import DeviceLike

__array_api_version__ = "2024.12"


class __array_namespace_info__:
    """What this library and its devices can do, in the standard's terms."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> _core.Device:
        return _core.default_device()

    def devices(self) -> list[_core.Device]:
        return _core.devices()

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, Any]:
        return dict(np.__array_namespace_info__().default_dtypes())

    def dtypes(self, *, device: DeviceLike = None, kind: Any = None) -> dict[str, Any]:
        absent = () if _core.device(device).has_double else ("float64", "complex128")
        known = np.__array_namespace_info__().dtypes(kind=kind)
        return {name: dtype for name, dtype in known.items() if name not in absent}
