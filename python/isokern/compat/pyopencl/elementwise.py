"""Kernels that run a statement for each index."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import kernel_arguments
from isokern.compat._types import ScalarArg as ScalarArg
from isokern.compat._types import VectorArg as VectorArg
from isokern.compat._types import c_name, declarations, parse_arg_list
from isokern.compat._types import dtype_to_ctype as dtype_to_ctype
from isokern.compat._unsupported import missing_names, refuse
from isokern.compat.pyopencl._array import Queue
from isokern.compat.pyopencl._calls import first_array, queue_of
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, translated
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import Kernel, Program, build_options
from isokern.compat.pyopencl._queue import CommandQueue, Event, Events
from isokern.compat.pyopencl._templates import KernelTemplateBase
from isokern.compat.pyopencl.tools import get_arg_list_arg_types, get_arg_offset_adjuster_code


class ElementwiseKernel:
    """`operation` for each index `i` of `n`. It compiles at its first call."""

    def __init__(
        self,
        context: Context,
        arguments: Any,
        operation: str,
        name: str = "elwise_kernel",
        options: Any = None,
        *,
        preamble: str = "",
        loop_prep: str = "",
        after_loop: str = "",
        auto_preamble: bool = True,
    ) -> None:
        self._texts: dict[str, Any] = {"preamble": preamble, "loop_prep": loop_prep, "after_loop": after_loop}
        self._whole_kernels: dict[bool, tuple[Kernel, list[Any]]] = {}
        self.context, self.arguments, self.operation, self.name, self.options = (
            context,
            arguments,
            operation,
            name,
            options,
        )
        self._kernel = ik.ElementwiseKernel(
            declarations(arguments, preamble),
            f"{loop_prep};\n{operation}" if loop_prep else operation,
            preamble,
            name=name,
            options=build_options(options),
            language="opencl",
        )

    def get_kernel(self, use_range: bool) -> tuple[Kernel, list[Any]]:
        """The same work as a kernel of a Program, and its arguments."""
        if use_range not in self._whole_kernels:
            self._whole_kernels[use_range] = get_elwise_kernel_and_types(
                self.context,
                self.arguments,
                self.operation,
                name=self.name,
                options=self.options,
                use_range=use_range,
                **self._texts,
            )
        return self._whole_kernels[use_range]

    def _run_whole(
        self, args: Sequence[Any], part: Any, of_first: Any, queue: CommandQueue, wait_for: Events
    ) -> Event:
        """`after_loop` runs once for each work-item, so there must be some."""
        first = first_array(args)
        part = (
            slice(*(of_first or slice(None)).indices(first.size))
            if part is None and first is not None
            else part
        )
        indices = range(part.start or 0, part.stop, part.step or 1)
        items = (min(len(indices), 1024 * queue.device.max_compute_units),)
        return self.get_kernel(True)[0](
            queue, items, None, *args, indices.start, indices.stop, indices.step, wait_for=wait_for
        )

    def __call__(
        self,
        *args: Any,
        range: Any = None,
        slice: Any = None,
        capture_as: str | None = None,
        queue: Queue = None,
        wait_for: Events = None,
    ) -> Event:
        if capture_as is not None:
            refuse("capture_as")
        values, queue = kernel_arguments(args), queue or queue_of(args, self.context)
        if self._texts["after_loop"]:
            return self._run_whole(args, range, slice, queue, wait_for)
        if range is None and slice is None and not wait_for and not queue._is_watched:
            try:
                self._kernel(*values)
            except DEVICE_FAULTS as error:
                raise translated(error) from None
            return queue._untimed
        if range is not None and slice is not None:
            raise TypeError("may not specify both range and slice keyword arguments")
        device = self.context._core
        return queue._submit(
            functools.partial(self._kernel, *values, range=range, slice=slice, device=device), wait_for
        )


class _UnbuiltKernel(Kernel):
    """Most programs that ask for one only read its source, so it is built when it is first used."""

    def __init__(self, program: Program, name: str, options: Any, types: Sequence[Any]) -> None:
        self.program, self.function_name, self._rest = program, name, (options, types)

    def __getattr__(self, name: str) -> Any:
        if name not in ("_kernel", "_types"):
            raise AttributeError(name)
        super().__init__(self.program.build(self._rest[0]), self.function_name)
        self.set_scalar_arg_dtypes(self._rest[1])
        return getattr(self, name)


def get_elwise_kernel_and_types(
    context: Context,
    arguments: Any,
    operation: str,
    *,
    name: str = "elwise_kernel",
    options: Any = None,
    preamble: str = "",
    use_range: bool = False,
    loop_prep: str = "",
    after_loop: str = "",
    auto_preamble: bool = True,
) -> tuple[Kernel, list[Any]]:
    """Its last arguments are `n`, or `start`, `stop` and `step`. It takes any number of work-items."""
    own = [
        ScalarArg(np.dtype(np.int64), bound) for bound in (("start", "stop", "step") if use_range else ("n",))
    ]
    parsed = parse_arg_list(arguments, with_offset=True) + own
    declared = [
        f"__global {c_name(arg.dtype, preamble)} *{arg.name}__base, long {arg.name}__offset"
        if getattr(arg, "with_offset", False)
        else arg.declarator()
        for arg in parsed
    ]
    start, step, goes_on = (
        ("start", "step", "step > 0 ? i < stop : i > stop") if use_range else ("0", "1", "i < n")
    )
    source = f"""#include <pyopencl-complex.h>
#define PYOPENCL_ELWISE_CONTINUE continue
{preamble}
__kernel void {name}({", ".join(declared)}) {{
  {get_arg_offset_adjuster_code(parsed)}
  {loop_prep};
  for (long i = {start} + {step} * (long)get_global_id(0); {goes_on};
       i += {step} * (long)get_global_size(0)) {{
    {operation};
  }}
  {after_loop};
}}
"""
    return _UnbuiltKernel(Program(context, source), name, options, get_arg_list_arg_types(parsed)), parsed


def get_elwise_kernel(context: Context, arguments: Any, operation: str, **settings: Any) -> Kernel:
    return get_elwise_kernel_and_types(context, arguments, operation, **settings)[0]


class ElementwiseTemplate(KernelTemplateBase):
    def __init__(
        self,
        arguments: Any,
        operation: str,
        name: str = "elwise",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments, self.operation, self.name, self.preamble = arguments, operation, name, preamble

    def build_inner(
        self,
        context: Context,
        type_aliases: Any = (),
        var_values: Any = (),
        more_preamble: str = "",
        more_arguments: Any = (),
        declare_types: Any = (),
        options: Any = None,
    ) -> ElementwiseKernel:
        render = self.get_renderer(type_aliases, var_values, context, options)
        arguments, preamble = render.head(more_arguments, more_preamble, declare_types)
        return ElementwiseKernel(
            context, arguments, render(self.operation), render(self.name), options, preamble=preamble
        )


__getattr__ = missing_names(__name__)
