"""Prefix sums and their like."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import kernel_arguments
from isokern.compat._scan import ArrayScan
from isokern.compat._types import c_name, declarations, stored_for
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._array import Allocator, Array, Queue
from isokern.compat.pyopencl._calls import queue_of, stage_info
from isokern.compat.pyopencl._cluda import CLUDA_PREAMBLE
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, translated
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import build_options
from isokern.compat.pyopencl._queue import Event, Events
from isokern.compat.pyopencl._templates import KernelTemplateBase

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


def _with_own_names(preamble: str, dtype: Any, index_dtype: Any) -> str:
    """The original defines these around any scan's text, unless that has its own."""
    types = {"scan_type": c_name(dtype, preamble), "index_type": c_name(index_dtype)}
    own = "".join(
        f"#define {name} {kind}\n"
        for name, kind in types.items()
        if not re.search(rf"\b{name}\s*;|define\s+{name}\b", preamble)
    )
    return f"{CLUDA_PREAMBLE}{own}#line 1\n{preamble}"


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
        self._head = declarations(arguments, preamble), _with_own_names(preamble, dtype, self.index_dtype)
        self._kernel = ik.ScanKernel(
            stored_for(dtype, preamble),
            arguments=self._head[0],
            input_expr=_with_fetches(input_expr, input_fetch_exprs),
            scan_expr=scan_expr,
            neutral="" if neutral is None else str(neutral),
            output_statement=output_statement,
            preamble=self._head[1],
            is_segment_start_expr=_with_fetches(is_segment_start_expr or "", input_fetch_exprs),
            name=name_prefix,
            options=build_options(options),
            language="opencl",
        )

    @functools.cached_property
    def first_level_scan_info(self) -> Any:
        declared = ik.ElementwiseKernel(self._head[0], "", self._head[1], language="opencl")
        return stage_info(self._kernel, declared.parameters(self.context._core), self.context)

    second_level_scan_info = final_update_info = property(lambda self: self.first_level_scan_info)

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
        if size is None and not wait_for and not queue._is_watched:
            try:
                self._kernel(*values)
            except DEVICE_FAULTS as error:
                raise translated(error) from None
            return queue._untimed
        return queue._submit(functools.partial(self._kernel, *values, size=size, device=device), wait_for)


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
            _with_own_names(preamble, dtype, np.int32),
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


class ScanTemplate(KernelTemplateBase):
    """The type alias `scan_t` is the items', and `index_t` the indices'."""

    def __init__(
        self,
        arguments: Any,
        input_expr: str,
        scan_expr: str,
        neutral: str | None,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: Fetches = None,
        name_prefix: str = "scan",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments, self.input_fetch_exprs, self.name_prefix, self.preamble = (
            arguments,
            input_fetch_exprs,
            name_prefix,
            preamble,
        )
        self._texts = input_expr, scan_expr, neutral, output_statement, is_segment_start_expr

    def build_inner(
        self,
        context: Context,
        type_aliases: Any = (),
        var_values: Any = (),
        more_preamble: str = "",
        more_arguments: Any = (),
        declare_types: Any = (),
        options: Any = None,
        devices: Any = None,
        scan_cls: Any = GenericScanKernel,
    ) -> Any:
        render = self.get_renderer(type_aliases, var_values, context, options)
        arguments, preamble = render.head(more_arguments, more_preamble, declare_types)
        return scan_cls(
            context,
            render.type_aliases["scan_t"],
            arguments,
            *map(render, self._texts),
            input_fetch_exprs=self.input_fetch_exprs,
            index_dtype=render.type_aliases.get("index_t", np.int32),
            name_prefix=render(self.name_prefix),
            options=options,
            preamble=preamble,
        )


__getattr__ = missing_names(__name__)
