"""OpenCL's types as NumPy's: `float`, `uint4`, `make_float4`, `zeros_int2`, `ones_int2`, `filled_int2`."""

from functools import partial
from typing import Any

import numpy as np

from isokern.compat._types import VECTORS, vector_maker

char, short, int, long = np.int8, np.int16, np.int32, np.int64
uchar, ushort, uint, ulong = np.uint8, np.uint16, np.uint32, np.uint64
half, float, double = np.float16, np.float32, np.float64

vec_types = {(lane, count): dtype for dtype, lane, count in VECTORS.values()}
vec_type_to_scalar_and_count = {dtype: (lane, count) for dtype, lane, count in VECTORS.values()}


def _filled(name: str, value: Any) -> Any:
    return vector_maker(name)(*[value] * VECTORS[name][2])


for _name, _entry in VECTORS.items():
    globals().update(
        {
            _name: _entry[0],
            f"make_{_name}": vector_maker(_name),
            f"filled_{_name}": partial(_filled, _name),
            f"zeros_{_name}": partial(_filled, _name, 0),
            f"ones_{_name}": partial(_filled, _name, 1),
        }
    )
