"""Prefix sums and their like."""

from typing import Any

from isokern.compat._scan import ArrayScan
from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._array import GPUArray
from isokern.compat.pycuda._errors import DEVICE_FAULTS, translated
from isokern.compat.pycuda.compiler import build_options


class InclusiveScanKernel:
    _is_exclusive = False

    def __init__(
        self,
        dtype: Any,
        scan_expr: str,
        neutral: Any = None,
        name_prefix: str = "scan",
        options: Any = None,
        preamble: str = "",
        devices: Any = None,
    ) -> None:
        self._scan = ArrayScan(
            dtype,
            scan_expr,
            neutral,
            self._is_exclusive,
            preamble,
            name=name_prefix,
            options=build_options(options),
            language="cuda",
        )

    def __call__(
        self, input_ary: GPUArray, output_ary: Any = None, allocator: Any = None, stream: Any = None
    ) -> Any:
        """`output_ary` is an array, "new", or by default the input. It is returned."""
        try:
            return self._scan(input_ary, output_ary)
        except DEVICE_FAULTS as error:
            raise translated(error) from None


class ExclusiveScanKernel(InclusiveScanKernel):
    _is_exclusive = True


__getattr__ = missing_names(__name__)
