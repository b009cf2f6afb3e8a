"""The originals' ready-made scans, as the core's kernels."""

from typing import Any

import isokern as ik
from isokern.compat._array import in_memory_order
from isokern.compat._types import c_name, stored_for


class ArrayScan:
    """Prefixes of one array's items: those that end with each item, or with `exclusive` before it."""

    def __init__(
        self, dtype: Any, scan_expr: str, neutral: Any, exclusive: bool, preamble: str, **settings: Any
    ) -> None:
        kind = c_name(dtype, preamble)
        self._kernel = ik.ScanKernel(
            stored_for(dtype, preamble),
            arguments=f"{kind} *input_ary, {kind} *output_ary",
            input_expr="input_ary[i]",
            scan_expr=scan_expr,
            neutral="" if neutral is None else str(neutral),
            output_statement=f"output_ary[i] = {'prev_item' if exclusive else 'item'}",
            preamble=preamble,
            **settings,
        )

    def __call__(self, source: Any, target: Any) -> Any:
        """`target` is an array, "new", or None for in place."""
        if isinstance(target, str) and target == "new":
            target = source._mapped(ik.empty_like)
        elif target is None:
            target = source
        if source.shape != target.shape:
            raise ValueError(
                f"input and output must have the same shape, not {source.shape} and {target.shape}"
            )
        self._kernel(in_memory_order(source._a), in_memory_order(target._a))
        return target
