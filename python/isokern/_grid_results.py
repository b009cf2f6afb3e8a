"""The tuples that the grid's functions give."""

from typing import NamedTuple

from isokern._core import Array, stack
from isokern._typing import ArrayLike


class PowerSpectrum(NamedTuple):
    """Means over shells of modes: the shells' middles, the power of each component, and the modes in each."""

    wavenumbers: Array
    power: Array
    counts: Array


class Gradient(tuple[Array, ...]):
    """A derivative for each axis. Multiplied, divided or negated, they are stacked along a new first axis."""

    __array_priority__ = 100

    def __mul__(self, factor: ArrayLike) -> Array:  # type: ignore[override]
        return stack(self) * factor

    __rmul__ = __mul__  # type: ignore[assignment]

    def __truediv__(self, divisor: ArrayLike) -> Array:
        return stack(self) / divisor

    def __neg__(self) -> Array:
        return -stack(self)
