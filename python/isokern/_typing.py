"""The types that annotations share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, Union

import numpy.typing as npt

if TYPE_CHECKING:
    from isokern._core import Array, Device

ArrayLike: TypeAlias = Union["Array", npt.ArrayLike]
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
DeviceLike: TypeAlias = Union["Device", str, None]
DTypeLike: TypeAlias = npt.DTypeLike | None
HostArray: TypeAlias = npt.NDArray[Any]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
