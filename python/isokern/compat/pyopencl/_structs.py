"""Struct dtypes as C's declarations."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from isokern.compat._types import DType, c_name, dtype_to_ctype, with_c_layout
from isokern.compat.pyopencl._platforms import Context, Device


def _declaration(name: str, layout: DType) -> str:
    lines = [
        f"  {c_name(layout[field].base)} {field}{''.join(f'[{n}]' for n in layout[field].shape)};\n"
        for field in layout.names or ()
    ]
    return f"typedef struct {{\n{''.join(lines)}}} {name};\n\n"


def match_dtype_to_c_struct(
    device: Device, name: str, dtype: Any, context: Context | None = None
) -> tuple[DType, str]:
    """The dtype with C's offsets, which are the same on every device, and the struct's declaration."""
    layout: Any = np.dtype(dtype)
    in_order = sorted(layout.names, key=lambda field: layout.fields[field][1])
    matched = with_c_layout(name, np.dtype([(field, layout[field]) for field in in_order]))
    return matched, _declaration(name, matched)


def dtype_to_c_struct(device: Device, dtype: Any) -> str:
    layout = np.dtype(dtype)
    is_struct = layout.names is not None and layout.names[0] != "s0"
    return _declaration(dtype_to_ctype(layout), layout) if is_struct else ""


def with_their_parts(dtypes: Iterable[Any]) -> list[DType]:
    """Each once, after those of its fields."""
    found: dict[DType, None] = {}
    for layout in (np.dtype(dtype).base for dtype in dtypes):
        found |= dict.fromkeys([*with_their_parts(layout[field] for field in layout.names or ()), layout])
    return list(found)
