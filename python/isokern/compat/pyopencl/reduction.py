"""Kernels that combine a value for each index into one."""

import functools
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import kernel_arguments
from isokern.compat._types import declarations, stored_for
from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._array import Allocator, Array, Queue, wrap
from isokern.compat.pyopencl._calls import first_array, stage_info
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, translated
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import build_options
from isokern.compat.pyopencl._queue import CommandQueue, Events, holding
from isokern.compat.pyopencl._templates import KernelTemplateBase


class ReductionKernel:
    """`map_expr` for each index `i`, combined by `reduce_expr` in `a` and `b`."""

    def __init__(
        self,
        ctx: Context,
        dtype_out: Any,
        neutral: Any,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: Any = None,
        name: str = "reduce_kernel",
        options: Any = None,
        preamble: str = "",
    ) -> None:
        self.context, self.dtype_out = ctx, np.dtype(dtype_out)
        self._kernel = ik.ReductionKernel(
            stored_for(dtype_out, preamble),
            "" if neutral is None else str(neutral),
            reduce_expr,
            map_expr or "",
            declarations(arguments, preamble),
            preamble,
            name=name,
            options=build_options(options),
            language="opencl",
        )

    @functools.cached_property
    def stage_1_inf(self) -> Any:
        return stage_info(self._kernel, self._kernel.parameters(self.context._core), self.context)

    stage_2_inf = property(lambda self: self.stage_1_inf)

    def __call__(
        self,
        *args: Any,
        return_event: bool = False,
        queue: Queue = None,
        allocator: Allocator = None,
        wait_for: Events = None,
        out: Array | None = None,
        range: Any = None,
        slice: Any = None,
    ) -> Any:
        """A 0-d array, and with `return_event` an event after it."""
        values = kernel_arguments(args)
        if (first := first_array(args)) is not None:
            queue, allocator = queue or first.queue, allocator or first.allocator
        if (
            range is None
            and slice is None
            and out is None
            and not return_event
            and not wait_for
            and not holding
        ):
            try:
                return wrap(self._kernel(*values), self.context, queue, allocator)
            except DEVICE_FAULTS as error:
                raise translated(error) from None
        if range is not None and slice is not None:
            raise TypeError("may not specify both range and slice keyword arguments")

        work = functools.partial(self._kernel, *values, range=range, slice=slice, device=self.context._core)
        value, event = (queue or CommandQueue(self.context))._run(work, wait_for)
        result = wrap(value, self.context, queue, allocator) if out is None else out.fill(value)
        return (result, event) if return_event else result


class ReductionTemplate(KernelTemplateBase):
    """The type alias `reduction_t` is the result's."""

    def __init__(
        self,
        arguments: Any,
        neutral: str,
        reduce_expr: str,
        map_expr: str | None = None,
        is_segment_start_expr: Any = None,
        input_fetch_exprs: Any = None,
        name_prefix: str = "reduce",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments, self.name_prefix, self.preamble = arguments, name_prefix, preamble
        self.neutral, self.reduce_expr, self.map_expr = neutral, reduce_expr, map_expr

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
    ) -> ReductionKernel:
        render = self.get_renderer(type_aliases, var_values, context, options)
        arguments, preamble = render.head(more_arguments, more_preamble, declare_types)
        return ReductionKernel(
            context,
            render.type_aliases["reduction_t"],
            render(self.neutral),
            render(self.reduce_expr),
            render(self.map_expr),
            arguments,
            render(self.name_prefix),
            options,
            preamble,
        )


__getattr__ = missing_names(__name__, "get_reduction_kernel")
