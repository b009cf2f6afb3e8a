"""Counter-based random numbers.

An item's value depends only on the engine, the seed, the draw's number and the item's C-order index.
"""

from isokern._core import Generator
from isokern._typing import DeviceLike

__all__ = ["Generator", "Philox", "Threefry"]


class Philox(Generator):
    """A generator whose engine is Philox4x32-10."""

    def __init__(self, seed: int, device: DeviceLike = None) -> None:
        super().__init__({"engine": "philox", "seed": seed, "draws": 0}, device)


class Threefry(Generator):
    """A generator whose engine is Threefry4x32-20."""

    def __init__(self, seed: int, device: DeviceLike = None) -> None:
        super().__init__({"engine": "threefry", "seed": seed, "draws": 0}, device)
