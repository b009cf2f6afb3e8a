"""The tuples that the grid's functions give."""

from typing import NamedTuple

from isokern._core import Array, stack
from isokern._creation import Components
from isokern._typing import ArrayLike


class PowerSpectrum(NamedTuple):
    """Means over shells of modes: the shells' middles, the power of each component, and the modes in each."""

    wavenumbers: Array
    power: Array
    counts: Array


class Gradient(Components):
    """A derivative for each axis. In arithmetic they are stacked, except that `+` joins two tuples."""

    __array_priority__ = 100

    def __mul__(self, factor: ArrayLike) -> Array:  # type: ignore[override]
        return stack(self) * factor

    __rmul__ = __mul__  # type: ignore[assignment]

    def __truediv__(self, divisor: ArrayLike) -> Array:
        return stack(self) / divisor

    def __sub__(self, other: ArrayLike) -> Array:
        return stack(self) - (stack(other) if isinstance(other, Gradient) else other)

    def __pow__(self, exponent: ArrayLike) -> Array:
        return stack(self) ** exponent

    def __abs__(self) -> Array:
        return abs(stack(self))

    def __neg__(self) -> Array:
        return -stack(self)
