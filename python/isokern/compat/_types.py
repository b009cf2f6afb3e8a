"""The names that kernel text has for NumPy dtypes, and how the core stores each dtype."""

import hashlib
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

import isokern as ik
from isokern import _core, _dtypes
from isokern.compat._registry import OPENCL_NAMES, SCALARS, DTypeRegistry, split_c_arg

DType = np.dtype[Any]

#: For each vector's name, its dtype, that of a lane, and the number of lanes.
VECTORS = {
    f"{name}{lanes}": (ik.vector_dtype(code, lanes), np.dtype(code), lanes)
    for name, code in SCALARS.items()
    for lanes in (2, 3, 4, 8, 16)
}
TYPE_REGISTRY = DTypeRegistry()
for _name, _code in (OPENCL_NAMES | {"bool": "?", "cfloat_t": "c8", "cdouble_t": "c16"}).items():
    TYPE_REGISTRY.get_or_register_dtype(_name, _code)
for _name, _entry in VECTORS.items():
    TYPE_REGISTRY.get_or_register_dtype(_name, _entry[0])
_by_name, _names = TYPE_REGISTRY.name_to_dtype, TYPE_REGISTRY.dtype_to_name
_stored = {dtype: dtype for dtype in _names}
_by_scalar_type = {dtype.type: dtype for dtype in _names if not dtype.names}
_shown: dict[DType, DType] = {}


# A struct that is stored under a made-up name takes its own from now on.
TYPE_REGISTRY.on_new_dtype = lambda layout: _stored.pop(layout, None)
dtype_to_ctype = TYPE_REGISTRY.dtype_to_ctype


def get_or_register_dtype(c_names: Any, dtype: Any = None) -> DType:
    """The dtype that kernel text knows by these names. With `dtype`, they become its names."""
    layout = TYPE_REGISTRY.get_or_register_dtype(c_names, dtype)
    stored(layout)
    return layout


def _flattened(name: str, layout: DType) -> DType:
    fields = [
        (field, stored(layout[field].base), (math.prod(layout[field].shape),) if layout[field].shape else ())
        for field in layout.names or ()
    ]
    return ik.struct_dtype(name, fields)


def with_c_layout(name: str, layout: DType) -> DType:
    """The same fields, at the offsets that C gives them."""
    struct: Any = _flattened(name, layout)
    spec: Any = {
        "names": struct.names,
        "formats": [layout[field] for field in struct.names],
        "offsets": [struct.fields[field][1] for field in struct.names],
        "itemsize": struct.itemsize,
    }
    result: DType = np.dtype(spec)
    return result


def _storage_for(layout: DType) -> DType:
    if layout.hasobject or layout.itemsize == 0:
        raise TypeError(f"an array on a device cannot have dtype {layout}")
    digest = hashlib.sha256(str(layout).encode()).hexdigest()[:12]
    name = _names.get(layout, f"struct_{digest}").split()[-1]
    if layout.names and all(field.isidentifier() for field in layout.names):
        if with_c_layout(name, layout) == layout:
            return _flattened(name, layout)
    # Halves, packed structs and the like are only moved about, and given to Programs.
    return ik.struct_dtype(f"bytes_{digest}", [(f"bytes_{digest}", np.uint8, (layout.itemsize,))])


def stored(dtype: Any) -> DType:
    """The core's dtype for arrays of this one."""
    if type(dtype) is type and dtype in _by_scalar_type:
        return _by_scalar_type[dtype]
    layout: DType = np.dtype(dtype)
    if layout not in _stored:
        _stored[layout] = storage = _storage_for(layout)
        if storage != layout:
            _shown[storage] = layout
    return _stored[layout]


def stored_for(dtype: Any, text: str) -> DType:
    """`stored`, where a struct that has several names goes by one that the kernel's text uses."""
    layout, storage = np.dtype(dtype), stored(dtype)
    if storage == layout and layout.names and _names.get(layout) not in VECTORS:
        for name, known in _by_name.items():
            if known == layout and re.search(rf"\b{re.escape(name)}\b", text):
                return _flattened(name.split()[-1], layout)
    return storage


def shown(storage: DType) -> DType:
    """The inverse of `stored`."""
    return _shown.get(storage, storage) if _shown else storage


def c_name(dtype: Any, text: str = "") -> str:
    """A name for any dtype, registered or not."""
    return _core._describe_dtype(_dtypes.id_of(stored_for(dtype, text)))[1]


@dataclass(frozen=True)
class DtypedArgument:
    dtype: DType
    name: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "dtype", np.dtype(self.dtype))


@dataclass(frozen=True)
class VectorArg(DtypedArgument):
    """A kernel's array argument."""

    with_offset: bool = False

    def declarator(self) -> str:
        return f"__global {c_name(self.dtype)} *{self.name}"


class ScalarArg(DtypedArgument):
    """A kernel's argument by value."""

    def declarator(self) -> str:
        return f"{c_name(self.dtype)} {self.name}"


@dataclass(frozen=True)
class OtherArg:
    """An argument of a type that the kernel's text defines."""

    decl: str
    name: str

    def declarator(self) -> str:
        return self.decl


def parse_c_arg(c_arg: str, with_offset: bool = False) -> VectorArg | ScalarArg:
    """One declaration, of a registered type."""
    kind, name, is_array = split_c_arg(c_arg)
    if kind not in _by_name:
        raise ValueError(f"unknown type in the argument {c_arg!r}")
    return VectorArg(_by_name[kind], name, with_offset) if is_array else ScalarArg(_by_name[kind], name)


def parse_arg_list(arguments: Any, with_offset: bool = False) -> list[Any]:
    """Arguments as a string or a list, as a list of VectorArg and ScalarArg."""
    given = (
        [part for part in arguments.split(",") if part.strip()] if isinstance(arguments, str) else arguments
    )
    return [parse_c_arg(part, with_offset) if isinstance(part, str) else part for part in given]


def declarations(arguments: Any, preamble: str = "") -> str:
    """Arguments as the core's text. As in the originals, `const` is dropped and registered names resolve."""

    def declaration(argument: Any) -> str:
        try:
            parsed = parse_c_arg(argument) if isinstance(argument, str) else argument
        except ValueError:
            return str(argument)  # The preamble may define its type.
        if not isinstance(parsed, DtypedArgument):
            return str(parsed.declarator())
        kind = c_name(parsed.dtype, argument if isinstance(argument, str) else preamble)
        return f"{kind} {'*' * isinstance(parsed, VectorArg)}{parsed.name}"

    return ", ".join(
        map(declaration, arguments.split(",") if isinstance(arguments, str) else arguments or ())
    )


def vector_maker(name: str) -> Any:
    """`make_float4` and its like. Lanes that are not given are zero."""
    dtype, _, lanes = VECTORS[name]

    def make(*values: Any, **named: Any) -> Any:
        if len(values) > lanes:
            raise TypeError(f"make_{name} takes {lanes} values at most, and {len(values)} were given")
        vector = np.zeros((), dtype)
        for lane, value in (*((f"s{k}", value) for k, value in enumerate(values)), *named.items()):
            vector[lane] = value
        return vector

    return make


def bitlog2(value: int) -> int:
    """The place of the leading bit."""
    return max(int(value).bit_length() - 1, 0)
