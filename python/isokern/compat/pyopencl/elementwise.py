"""Kernels that run a statement for each index."""

import functools
from typing import Any

import isokern as ik
from isokern.compat._array import kernel_arguments
from isokern.compat._types import ScalarArg as ScalarArg
from isokern.compat._types import VectorArg as VectorArg
from isokern.compat._types import declarations
from isokern.compat._types import dtype_to_ctype as dtype_to_ctype
from isokern.compat._unsupported import missing_names, refuse
from isokern.compat.pyopencl._array import Queue
from isokern.compat.pyopencl._calls import queue_of
from isokern.compat.pyopencl._errors import DEVICE_FAULTS, translated
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import build_options
from isokern.compat.pyopencl._queue import Event, Events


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
        if after_loop:
            refuse("ElementwiseKernel's after_loop")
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
        if range is None and slice is None and not wait_for and not queue._is_timed:
            try:
                self._kernel(*values)
            except DEVICE_FAULTS as error:
                raise translated(error) from None
            return queue._untimed
        if range is not None and slice is not None:
            raise TypeError("may not specify both range and slice keyword arguments")
        device = self.context._core
        return queue._run(
            functools.partial(self._kernel, *values, range=range, slice=slice, device=device), wait_for
        )[1]


__getattr__ = missing_names(__name__, "ElementwiseTemplate get_elwise_kernel get_elwise_kernel_and_types")
