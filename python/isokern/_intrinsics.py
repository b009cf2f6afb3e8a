"""What only a kernel calls. The translator knows these by identity, and their bodies serve `interpret`."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from isokern._typing import DTypeLike

__all__ = [
    "atomic_add", "atomic_and", "atomic_compare_exchange", "atomic_exchange", "atomic_max", "atomic_min",
    "atomic_or", "atomic_xor", "barrier", "group_index", "index", "local_index", "shared_array",
]  # fmt: skip


@dataclass
class Item:
    """The one that this thread interprets."""

    index: tuple[int, ...]
    group_shape: tuple[int, ...] | None = None
    shared: dict[object, Any] = field(default_factory=dict)
    wait: Callable[[], object] = lambda: None


current = threading.local()


def _item(name: str, needs_group: bool = False) -> Item:
    item: Item | None = getattr(current, "item", None)
    if item is None:
        raise RuntimeError(f"{name}() works only inside a function that runs as an @isokern.kernel")
    if needs_group and item.group_shape is None:
        raise RuntimeError(f"{name}() needs groups: call the kernel with group=")
    return item


def _one_or_all(numbers: Any) -> Any:
    numbers = tuple(numbers)
    return numbers[0] if len(numbers) == 1 else numbers


def index() -> Any:
    """The item's place in the kernel's shape: an integer for one axis, and else a tuple."""
    return _one_or_all(_item("index").index)


def local_index() -> Any:
    """The item's place in its group."""
    item = _item("local_index", True)
    return _one_or_all(k % n for k, n in zip(item.index, item.group_shape or (), strict=True))


def group_index() -> Any:
    """The group's place among the groups."""
    item = _item("group_index", True)
    return _one_or_all(k // n for k, n in zip(item.index, item.group_shape or (), strict=True))


def shared_array(shape: int | tuple[int, ...], dtype: DTypeLike) -> Any:
    """An array of constant shape in local memory, which the group's items share. It starts unset."""
    return _item("shared_array", True).shared.setdefault(sys._getframe(1).f_lasti, np.zeros(shape, dtype))


def barrier() -> None:
    """Wait for the group's other items, and then see what they have written."""
    _item("barrier", True).wait()


def _update(array: Any, index: Any, value: Any, function: Callable[[Any, Any], Any]) -> Any:
    _item("an atomic function")
    old = array[index]
    array[index] = function(old, np.asarray(value).astype(array.dtype)[()])
    return old


def atomic_add(array: Any, index: Any, value: Any) -> Any:
    """`array[index] += value` in one step.

    Gives the old item. For reals, an `Accumulator` is the exact form.
    """
    return _update(array, index, value, np.add)


def atomic_min(array: Any, index: Any, value: Any) -> Any:
    """Keep the smaller. Gives the old item."""
    return _update(array, index, value, min)


def atomic_max(array: Any, index: Any, value: Any) -> Any:
    """Keep the larger. Gives the old item."""
    return _update(array, index, value, max)


def atomic_and(array: Any, index: Any, value: Any) -> Any:
    """`array[index] &= value` in one step. Gives the old item."""
    return _update(array, index, value, np.bitwise_and)


def atomic_or(array: Any, index: Any, value: Any) -> Any:
    """`array[index] |= value` in one step. Gives the old item."""
    return _update(array, index, value, np.bitwise_or)


def atomic_xor(array: Any, index: Any, value: Any) -> Any:
    """`array[index] ^= value` in one step. Gives the old item."""
    return _update(array, index, value, np.bitwise_xor)


def atomic_exchange(array: Any, index: Any, value: Any) -> Any:
    """Store the value. Gives the old item."""
    return _update(array, index, value, lambda _, new: new)


def atomic_compare_exchange(array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Store the value if the item has the bits of `expected`. Gives the old item."""
    bits = np.asarray(expected).astype(array.dtype).tobytes()
    return _update(array, index, value, lambda old, new: new if old.tobytes() == bits else old)
