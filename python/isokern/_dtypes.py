"""Dtypes are NumPy's. Vectors and structs are structured dtypes that are matched to the core's here."""

import builtins
import hashlib
from typing import Any

import numpy as np

from isokern import _core
from isokern._typing import DTypeLike

__all__ = [
    "bool", "bool_", "can_cast", "complex64", "complex128", "dtype", "finfo", "float16", "float32", "float64",
    "iinfo", "int8", "int16", "int32", "int64", "isdtype", "result_type", "struct_dtype", "uint8", "uint16",
    "uint32", "uint64", "vector_dtype",
]  # fmt: skip

bool = bool_ = np.bool
int8, int16, int32, int64 = np.int8, np.int16, np.int32, np.int64
uint8, uint16, uint32, uint64 = np.uint8, np.uint16, np.uint32, np.uint64
float16, float32, float64 = np.float16, np.float32, np.float64
complex64, complex128 = np.complex64, np.complex128

_NAME = "isokern_name"  # The key of a struct's name in its dtype's metadata.
_HALF, _NUMBERS = 13, 14
_ids: dict[tuple[np.dtype[Any], str | None], int] = {}
_dtypes: dict[int, np.dtype[Any]] = {}


class AbsentDTypeError(TypeError):
    """A dtype that NumPy has and isokern does not."""


def _vector_layout(element: np.dtype[Any], lanes: int) -> np.dtype[Any]:
    names = [f"s{lane}" for lane in range(lanes)] + ["padding0"] * (lanes == 3)
    titles = ["xyzw"[lane] if lane < min(lanes, 4) else None for lane in range(len(names))]
    spec: Any = {"names": names, "formats": [element] * len(names), "titles": titles}
    return np.dtype(spec)  # type: ignore[no-any-return]


def from_id(number: int) -> np.dtype[Any]:
    """The NumPy dtype of one of the core's."""
    if number not in _dtypes:
        name, _, size, element, lanes, fields = _core._describe_dtype(number)
        if number < _NUMBERS:
            _dtypes[number] = np.dtype(name)
        elif not fields:
            _dtypes[number] = _vector_layout(from_id(element), lanes)
        else:
            spec: Any = {
                "names": [field[0] for field in fields],
                "formats": [(from_id(kind), (n,)) if n else from_id(kind) for _, kind, n, _ in fields],
                "offsets": [field[3] for field in fields],
                "itemsize": size,
            }
            _dtypes[number] = np.dtype(spec, metadata={_NAME: name})
    return _dtypes[number]


def _members(layout: np.dtype[Any]) -> list[tuple[str, np.dtype[Any], int]]:
    for name in layout.names or ():
        if layout[name].ndim > 1:
            raise TypeError(
                f"the field {name!r} has shape {layout[name].shape}: it may have one axis at most"
            )
    return [(name, layout[name].base, sum(layout[name].shape)) for name in layout.names or ()]


def _structured_id(layout: np.dtype[Any], name: str | None) -> int:
    first = layout[0].newbyteorder("=")
    if name is None and first.kind in "iuf" and first != float16:
        for lanes in (2, 3, 4, 8, 16):
            if layout.newbyteorder("=") == _vector_layout(first, lanes):
                return _core._vector_dtype(first, lanes)
    name = name or "struct_" + hashlib.sha256(str(layout).encode()).hexdigest()[:12]
    number = _core._struct_dtype(name, _members(layout))
    if from_id(number) != layout.newbyteorder("="):
        raise TypeError(f"{layout} does not have C's layout: make it with isokern.struct_dtype")
    return number


def id_of(given: Any) -> int:
    """The core's number for whatever `numpy.dtype` takes, or else for a name of the kernel language."""
    try:
        layout = np.dtype(given)
    except TypeError:
        if isinstance(given, str) and (number := _core._dtype_named(given)) is not None:
            return number
        raise
    key = (layout, (layout.metadata or {}).get(_NAME))
    if key not in _ids:
        if layout.type is float16:  # By name, that is OpenCL's vector.
            return _HALF
        number = _structured_id(*key) if layout.names else _core._dtype_named(layout.name)
        if number is None or (number >= _NUMBERS and not layout.names):
            raise AbsentDTypeError(f"isokern has no dtype {layout}")
        _ids[key] = number
    return _ids[key]


def exists(given: Any) -> builtins.bool:
    """False for a dtype that only NumPy has."""
    try:
        id_of(given)
    except TypeError as error:
        return not isinstance(error, AbsentDTypeError)
    return True


def dtype(given: DTypeLike, align: builtins.bool = False) -> np.dtype[Any]:
    """`numpy.dtype`, which also takes the kernel language's other names: 'float4', 'uchar', a struct's."""
    return from_id(id_of(np.dtype(given, align=True) if align else given))


def vector_dtype(element: DTypeLike, lanes: int) -> np.dtype[Any]:
    """2, 3, 4, 8 or 16 numbers, named s0, s1, ... and x, y, z, w. Three take the room of four."""
    return from_id(_core._vector_dtype(element, lanes))


def struct_dtype(name: str, fields: DTypeLike) -> np.dtype[Any]:
    """A struct with C's layout, which kernel text knows as `name`. `fields` is as for `numpy.dtype`."""
    return from_id(_core._struct_dtype(name, _members(np.dtype(fields))))


def _plain(given: Any) -> Any:
    return given.dtype if isinstance(given, _core.Array) else given


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """The dtype that arithmetic on these gives."""
    return np.result_type(*map(_plain, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> builtins.bool:
    """Whether the conversion is allowed under NumPy's rule `casting`."""
    return np.can_cast(_plain(from_), to, casting)


def finfo(kind: Any, /) -> Any:
    """The limits of a real or complex dtype, or of an array's."""
    return np.finfo(_plain(kind))


def iinfo(kind: Any, /) -> Any:
    """The limits of an integer dtype, or of an array's."""
    return np.iinfo(_plain(kind))


isdtype = np.isdtype
