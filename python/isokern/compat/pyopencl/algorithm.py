"""Selection and sorting by expressions in kernel text."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import in_memory_order, kernel_arguments
from isokern.compat._types import c_name, declarations, stored
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._array import Allocator, Array, Queue, wrap
from isokern.compat.pyopencl._calls import queue_of
from isokern.compat.pyopencl._lists import BuiltList as BuiltList
from isokern.compat.pyopencl._lists import ListOfListsBuilder as ListOfListsBuilder
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import build_options
from isokern.compat.pyopencl._queue import CommandQueue, Event, Events
from isokern.compat.pyopencl.scan import GenericScanKernel as GenericScanKernel
from isokern.compat.pyopencl.scan import ScanTemplate as ScanTemplate

Extras = Sequence[tuple[str, Any]] | None


@functools.lru_cache(maxsize=256)
def _selector(kind: str, index: str, extras: str, condition: str, splits: bool, preamble: str) -> Any:
    store = "if (item != prev_item) out[prev_item] = ary[i];" + " else out_false[i - item] = ary[i];" * splits
    return ik.ScanKernel(
        np.uint64 if index == "ulong" else np.uint32,
        arguments=f"{kind} *ary, {index} *count, {kind} *out{f', {kind} *out_false' * splits}{extras}",
        input_expr=f"({condition}) ? 1 : 0",
        scan_expr="a + b",
        neutral="0",
        output_statement=f"{store} if (i == N - 1) count[0] = item;",
        preamble=preamble + (f"\n#define item_t {kind}" if "item_t" not in preamble else ""),
        name="select",
        language="opencl",
    )


def _declared(name: str, value: Any) -> str:
    if not hasattr(value, "dtype"):
        raise RuntimeError(f"the extra argument {name!r} must be an array or a NumPy scalar")
    return f", {c_name(value.dtype)} {'*' * isinstance(value, Array)}{name}"


def _select(
    ary: Array, condition: str, splits: bool, extras: Extras, preamble: str, queue: Queue, wait_for: Events
) -> tuple[Any, ...]:
    """The outputs, whose items past the count are unspecified, then the count and an event."""
    index = np.uint32 if ary.size < 2**31 else np.uint64
    declared = "".join(_declared(*extra) for extra in extras or ())
    kernel = _selector(c_name(ary.dtype, preamble), c_name(index), declared, condition, splits, preamble)
    outs = [ary._mapped(ik.empty_like)._on(queue) for _ in range(1 + splits)]
    count = ary._result((ik.empty if ary.size else ik.zeros)((), index, ary._a.device))._on(queue)
    values = kernel_arguments([ary, count, *outs, *(value for _, value in extras or ())])
    return *outs, count, ary._some_queue(queue)._run(lambda: kernel(*values), wait_for)[1]


def copy_if(
    ary: Array,
    predicate: str,
    extra_args: Extras = None,
    preamble: str = "",
    queue: Queue = None,
    wait_for: Events = None,
) -> tuple[Any, ...]:
    """`(out, count, event)`, for a predicate in `ary[i]`."""
    return _select(ary, predicate, False, extra_args, preamble, queue, wait_for)


def remove_if(
    ary: Array,
    predicate: str,
    extra_args: Extras = None,
    preamble: str = "",
    queue: Queue = None,
    wait_for: Events = None,
) -> tuple[Any, ...]:
    """`(out, count, event)`"""
    return _select(ary, f"!({predicate})", False, extra_args, preamble, queue, wait_for)


def partition(
    ary: Array,
    predicate: str,
    extra_args: Extras = None,
    preamble: str = "",
    queue: Queue = None,
    wait_for: Events = None,
) -> tuple[Any, ...]:
    """`(out_true, out_false, count, event)`"""
    return _select(ary, predicate, True, extra_args, preamble, queue, wait_for)


def unique(
    ary: Array,
    is_equal_expr: str = "a == b",
    extra_args: Extras = None,
    preamble: str = "",
    queue: Queue = None,
    wait_for: Events = None,
) -> tuple[Any, ...]:
    """`(out, count, event)`: the first of each run of equal neighbours."""
    preamble += f"\n#define ARE_EQUAL_NEIGHBOURS(a, b) ({' '.join(is_equal_expr.splitlines())})"
    is_first = "i == 0 || !ARE_EQUAL_NEIGHBOURS(ary[i - 1], ary[i])"
    return _select(ary, is_first, False, extra_args, preamble, queue, wait_for)


class RadixSort:
    """A stable sort of the named arguments, by the bits of `key_expr` as an unsigned integer."""

    def __init__(
        self,
        context: Context,
        arguments: Any,
        key_expr: str,
        sort_arg_names: Sequence[str],
        bits_at_a_time: int = 2,
        index_dtype: Any = np.int32,
        key_dtype: Any = np.uint32,
        scan_kernel: Any = None,
        options: Any = None,
    ) -> None:
        self.context, self.sort_arg_names, self.key_dtype = context, sort_arg_names, np.dtype(key_dtype)
        self._bits_at_a_time = bits_at_a_time
        self._word = np.dtype(f"u{self.key_dtype.itemsize}")
        self._sort = ik.RadixSort(
            key_dtype=self._word,
            arguments=f"{declarations(arguments)}, {c_name(self._word)} radix_key_mask",
            key_expr=f"({c_name(key_dtype)})({key_expr}) & radix_key_mask",
            sorted=list(sort_arg_names),
            options=build_options(options),
            language="opencl",
        )

    def __call__(
        self,
        *args: Any,
        queue: Queue = None,
        allocator: Allocator = None,
        key_bits: int | None = None,
        wait_for: Events = None,
    ) -> tuple[tuple[Array, ...], Event]:
        """Sorted copies, and an event. Only the low `key_bits` count, rounded up to whole steps."""
        bits = 8 * self._word.itemsize
        if key_bits is not None:
            bits = min(bits, -(-int(key_bits) // self._bits_at_a_time) * self._bits_at_a_time)
        queue = queue or queue_of(args, self.context)
        results, event = queue._run(lambda: self._sort(*kernel_arguments(args), (1 << bits) - 1), wait_for)
        return tuple(wrap(a, self.context, queue, allocator) for a in results), event


class KeyValueSorter:
    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        queue: CommandQueue,
        keys: Array,
        values: Array,
        nkeys: int,
        starts_dtype: Any,
        allocator: Allocator = None,
        wait_for: Events = None,
    ) -> tuple[Array, Array, Event]:
        """`(starts, lists, event)`: the values of key k are `lists[starts[k] : starts[k + 1]]`."""

        def sort() -> tuple[ik.Array, ik.Array]:
            ordered, lists = ik.sort_by_key(in_memory_order(keys._a), in_memory_order(values._a), axis=None)
            starts = ik.searchsorted(ordered, ik.arange(nkeys + 1, device=ordered.device))
            return starts.astype(stored(starts_dtype)), lists

        (starts, lists), event = queue._run(sort, wait_for)
        return (
            wrap(starts, self.context, queue, allocator),
            wrap(lists, self.context, queue, allocator),
            event,
        )


__getattr__ = missing_names(__name__)
