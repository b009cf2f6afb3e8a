"""Prefix sums and their like."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import kernel_arguments
from isokern.compat._scan import ArrayScan
from isokern.compat._types import declarations, stored_for
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._array import Allocator, Array, Queue
from isokern.compat.pyopencl._calls import queue_of
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, translated
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import build_options
from isokern.compat.pyopencl._queue import Event, Events

Fetches = Sequence[tuple[str, str, int]] | None


class ScanPerformanceWarning(UserWarning):
    pass


def _with_fetches(text: str, fetches: Fetches) -> str:
    """Each fetched name becomes the item that it stands for."""
    for name, array, offset in fetches or ():
        if offset not in (0, -1):
            raise RuntimeError(f"input_fetch_exprs: the offset of {name!r} must be 0 or -1, not {offset}")
        item = f"{array}[i]" if offset == 0 else f"{array}[i > 0 ? i - 1 : 0]"
        text = re.sub(rf"(?<![\w.])(?<!->){re.escape(name)}\b", item, text)
    return text


class GenericScanKernel:
    """Combines `input_expr` by `scan_expr`, and runs `output_statement` for each prefix."""

    def __init__(
        self,
        ctx: Context,
        dtype: Any,
        arguments: Any,
        input_expr: str,
        scan_expr: str,
        neutral: Any,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: Fetches = None,
        index_dtype: Any = None,
        name_prefix: str = "scan",
        options: Any = None,
        preamble: str = "",
        devices: Any = None,
    ) -> None:
        self.context, self.dtype, self.index_dtype = ctx, np.dtype(dtype), np.dtype(index_dtype or np.int32)
        self._kernel = ik.ScanKernel(
            stored_for(dtype, preamble),
            arguments=declarations(arguments, preamble),
            input_expr=_with_fetches(input_expr, input_fetch_exprs),
            scan_expr=scan_expr,
            neutral="" if neutral is None else str(neutral),
            output_statement=output_statement,
            preamble=preamble,
            is_segment_start_expr=_with_fetches(is_segment_start_expr or "", input_fetch_exprs),
            name=name_prefix,
            options=build_options(options),
            language="opencl",
        )

    def __call__(
        self,
        *args: Any,
        queue: Queue = None,
        allocator: Allocator = None,
        size: int | None = None,
        wait_for: Events = None,
    ) -> Event:
        values, device = kernel_arguments(args), self.context._core
        queue = queue or queue_of(args, self.context)
        if size is None and not wait_for and not queue._is_timed:
            try:
                self._kernel(*values)
            except DEVICE_FAULTS as error:
                raise translated(error) from None
            return queue._untimed
        return queue._run(functools.partial(self._kernel, *values, size=size, device=device), wait_for)[1]


class GenericDebugScanKernel(GenericScanKernel):
    pass


class InclusiveScanKernel:
    _is_exclusive = False

    def __init__(
        self,
        ctx: Context,
        dtype: Any,
        scan_expr: str,
        neutral: Any = None,
        name_prefix: str = "scan",
        options: Any = None,
        preamble: str = "",
        devices: Any = None,
    ) -> None:
        self.context, self.dtype = ctx, np.dtype(dtype)
        self._scan = ArrayScan(
            dtype,
            scan_expr,
            neutral,
            self._is_exclusive,
            preamble,
            name=name_prefix,
            options=build_options(options),
            language="opencl",
        )

    def __call__(
        self, input_ary: Array, output_ary: Any = None, allocator: Allocator = None, queue: Queue = None
    ) -> Any:
        """`output_ary` is an array, "new", or by default the input. It is returned."""
        return input_ary._some_queue(queue)._run(lambda: self._scan(input_ary, output_ary))[0]


class ExclusiveScanKernel(InclusiveScanKernel):
    _is_exclusive = True


__getattr__ = missing_names(__name__, "ScanTemplate")
