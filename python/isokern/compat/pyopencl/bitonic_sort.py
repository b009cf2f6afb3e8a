"""Sorting in place along an axis, by the core's stable sort."""

import isokern as ik
from isokern.compat.pyopencl._array import Array, Queue
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._queue import Event, Events


class BitonicSort:
    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        arr: Array,
        idx: Array | None = None,
        queue: Queue = None,
        wait_for: Events = None,
        axis: int = 0,
    ) -> tuple[Array, Event]:
        """The axis may have any length. `idx` is reordered as `arr` is."""

        def sort() -> None:
            if idx is None:
                arr._a.fill(ik.sort(arr._a, axis=axis))
            else:
                keys, moved = ik.sort_by_key(arr._a, idx._a, axis=axis)
                ik.assign((arr._a, keys), (idx._a, moved))

        return arr, arr._some_queue(queue)._run(sort, wait_for)[1]
