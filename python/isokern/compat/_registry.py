"""Tables between C's names of types and dtypes. Both originals have them as `compyte.dtypes`."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

DType = np.dtype[Any]

SCALARS = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "long": "i8",
    "ulong": "u8", "float": "f4", "double": "f8",
}  # fmt: skip
_C_NAMES = {
    "signed char": "i1", "char": "i1", "unsigned char": "u1", "short": "i2", "signed short": "i2",
    "short int": "i2", "signed short int": "i2", "unsigned short": "u2", "unsigned short int": "u2",
    "int": "i4", "signed": "i4", "signed int": "i4", "unsigned": "u4", "unsigned int": "u4", "long": "i8",
    "signed long": "i8", "long int": "i8", "signed long int": "i8", "long long": "i8", "long long int": "i8",
    "unsigned long": "u8", "unsigned long int": "u8", "long unsigned int": "u8", "unsigned long long": "u8",
    "unsigned long long int": "u8", "size_t": "u8", "intptr_t": "i8", "uintptr_t": "u8", "ptrdiff_t": "i8",
    "float": "f4", "double": "f8",
}  # fmt: skip
OPENCL_NAMES = SCALARS | _C_NAMES


class TypeNameNotKnown(RuntimeError, KeyError):
    pass


class DTypeRegistry:
    """A dtype goes by the first name that it was given."""

    def __init__(self) -> None:
        self.name_to_dtype: dict[str, DType] = {}
        self.dtype_to_name: dict[DType, str] = {}
        self.on_new_dtype: Callable[[DType], object] | None = None

    def get_or_register_dtype(self, names: Any, dtype: Any = None) -> DType:
        names = [names] if isinstance(names, str) else list(names)
        if dtype is None:
            if unknown := [name for name in names if name not in self.name_to_dtype]:
                raise TypeNameNotKnown(*unknown)
            found = {self.name_to_dtype[name] for name in names}
            if len(found) != 1:
                raise ValueError(f"the names {names} do not stand for one dtype")
            return found.pop()
        layout: DType = np.dtype(dtype)
        for name in names:
            if self.name_to_dtype.get(name, layout) != layout:
                raise RuntimeError(f"name {name!r} already registered to different dtype")
        self.name_to_dtype.update(dict.fromkeys(names, layout))
        if layout not in self.dtype_to_name:
            self.dtype_to_name[layout] = names[0]
            if self.on_new_dtype:
                self.on_new_dtype(layout)
        return self.name_to_dtype[self.dtype_to_name[layout]]

    def dtype_to_ctype(self, dtype: Any) -> str:
        """The dtype's name in kernel text."""
        if dtype is None or np.dtype(dtype) not in self.dtype_to_name:
            raise ValueError(f"unable to map dtype '{dtype}'")
        return self.dtype_to_name[np.dtype(dtype)]


def _fill(reg: DTypeRegistry, names: dict[str, str]) -> None:
    for name, code in names.items():
        reg.get_or_register_dtype(name, code)


def fill_registry_with_c_types(reg: DTypeRegistry, respect_windows: bool, include_bool: bool = True) -> None:
    _fill(reg, _C_NAMES | ({"bool": "?"} if include_bool else {}))


def fill_registry_with_opencl_c_types(reg: DTypeRegistry) -> None:
    _fill(reg, OPENCL_NAMES)


def fill_registry_with_c99_stdint_types(reg: DTypeRegistry) -> None:
    integers = {f"{kind}{bits}_t": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
    _fill(reg, integers | {"bool": "?", "uintptr_t": "u8", "float": "f4", "double": "f8"})


def fill_registry_with_c99_complex_types(reg: DTypeRegistry) -> None:
    _fill(reg, {"float complex": "c8", "double complex": "c16", "long double complex": "G"})


def split_c_arg(c_arg: str) -> tuple[str, str, bool]:
    """A declaration's type and name, and whether it is an array."""
    words = re.sub(r"\b(__global|global|GLOBAL_MEM|const|volatile|restrict|__restrict__)\b", " ", c_arg)
    match = re.fullmatch(r"\s*([\w\s:<>]+?)\s*(\*?)\s*\b(\w+)\s*(\[\d*\])?\s*", words)
    if not match:
        raise ValueError(f"cannot read the argument {c_arg!r}")
    return " ".join(match[1].split()), match[3], bool(match[2] or match[4])
