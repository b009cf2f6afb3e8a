"""Kernels that combine a value for each index into one."""

from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import kernel_arguments
from isokern.compat._types import declarations, stored_for
from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._array import GPUArray, wrap
from isokern.compat.pycuda._errors import DEVICE_FAULTS, translated
from isokern.compat.pycuda._memory import mem_alloc
from isokern.compat.pycuda.compiler import build_options


class ReductionKernel:
    """`map_expr` for each index `i`, combined by `reduce_expr` in `a` and `b`."""

    def __init__(
        self,
        dtype_out: Any,
        neutral: Any,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: Any = None,
        name: str = "reduce_kernel",
        keep: bool = False,
        options: Any = None,
        preamble: str = "",
    ) -> None:
        self.dtype_out = np.dtype(dtype_out)
        self._kernel = ik.ReductionKernel(
            stored_for(dtype_out, preamble),
            "" if neutral is None else str(neutral),
            reduce_expr,
            map_expr or "",
            declarations(arguments, preamble),
            preamble,
            name=name,
            options=build_options(options),
            language="cuda",
        )

    def __call__(
        self, *args: Any, stream: Any = None, allocator: Any = None, out: GPUArray | None = None
    ) -> GPUArray:
        """A 0-d array, or `out`."""
        try:
            result = self._kernel(*kernel_arguments(args))
        except DEVICE_FAULTS as error:
            raise translated(error) from None
        return wrap(result, allocator or mem_alloc) if out is None else out.fill(result)


__getattr__ = missing_names(__name__)
