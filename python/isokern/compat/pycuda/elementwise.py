"""Kernels that run a statement for each index."""

from typing import Any

import isokern as ik
from isokern.compat._array import kernel_arguments
from isokern.compat._types import declarations
from isokern.compat._unsupported import missing_names, refuse
from isokern.compat.pycuda._errors import DEVICE_FAULTS, translated
from isokern.compat.pycuda.compiler import build_options


class ElementwiseKernel:
    """`operation` for each index `i` of `n`. It compiles at its first call."""

    def __init__(
        self,
        arguments: Any,
        operation: str,
        name: str = "kernel",
        keep: bool = False,
        options: Any = None,
        *,
        preamble: str = "",
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        if after_loop:
            refuse("ElementwiseKernel's after_loop")
        self._kernel = ik.ElementwiseKernel(
            declarations(arguments, preamble),
            f"{loop_prep};\n{operation}" if loop_prep else operation,
            preamble,
            name=name,
            options=build_options(options),
            language="cuda",
        )

    def __call__(self, *args: Any, range: Any = None, slice: Any = None, stream: Any = None) -> None:
        try:
            self._kernel(*kernel_arguments(args), range=range, slice=slice)
        except DEVICE_FAULTS as error:
            raise translated(error) from None


__getattr__ = missing_names(__name__, "get_elwise_kernel")
