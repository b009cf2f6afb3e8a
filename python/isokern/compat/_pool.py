"""The accounts of the originals' memory pools. It is the core's pool that holds and reuses the memory."""

from collections import Counter

import isokern as ik
from isokern.compat._types import bitlog2


class PoolAccounts:
    def __init__(self, leading_bits_in_bin_id: int = 4) -> None:
        self._bits = leading_bits_in_bin_id
        self._held: Counter[int] = Counter()
        self._holds = True
        self._devices: set[ik.Device] = set()
        self.active_blocks = self.active_bytes = self.managed_bytes = 0

    def bin_number(self, size: int) -> int:
        """The place of the size's leading bit, and the bits that follow it."""
        exponent = bitlog2(size)
        return exponent << self._bits | (int(size) << self._bits >> exponent) % (1 << self._bits)

    def alloc_size(self, bin_number: int) -> int:
        """The largest size in a bin."""
        exponent, fraction = divmod(bin_number, 1 << self._bits)
        return ((((1 << self._bits) + fraction + 1) << exponent) - 1) >> self._bits

    @property
    def held_blocks(self) -> int:
        return self._held.total()

    def _taken(self, size: int, device: ik.Device | None = None) -> None:
        number = self.bin_number(size)
        if self._held[number]:
            self._held[number] -= 1
        else:
            self.managed_bytes += self.alloc_size(number)
        if device is not None:
            self._devices.add(device)
        self.active_blocks += 1
        self.active_bytes += size

    def _given(self, size: int) -> None:
        if self._holds:
            self._held[self.bin_number(size)] += 1
        else:
            self.managed_bytes -= self.alloc_size(self.bin_number(size))
        self.active_blocks -= 1
        self.active_bytes -= size

    def free_held(self) -> None:
        self.managed_bytes -= sum(self.alloc_size(number) * count for number, count in self._held.items())
        self._held.clear()
        for device in self._devices:
            device.release_cached_memory()

    def stop_holding(self) -> None:
        self._holds = False
        self.free_held()
