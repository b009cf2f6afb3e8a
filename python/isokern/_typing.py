"""The types that annotations share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias, Union

import numpy.typing as npt

if TYPE_CHECKING:
    from isokern._core import Array, Device

ArrayLike: TypeAlias = Union["Array", npt.ArrayLike]
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
DeviceLike: TypeAlias = Union["Device", str, None]
DTypeLike: TypeAlias = npt.DTypeLike | None
HostArray: TypeAlias = npt.NDArray[Any]
Outs: TypeAlias = tuple[Union["Array", None], Union["Array", None]] | None
ProductOrder: TypeAlias = Literal["tree", "fma"]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
