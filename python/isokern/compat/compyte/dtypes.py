"""The names that kernel text has for dtypes."""

from collections.abc import Callable
from typing import Any

from isokern.compat._registry import (
    DTypeRegistry,
    TypeNameNotKnown,
    fill_registry_with_c99_complex_types,
    fill_registry_with_c99_stdint_types,
    fill_registry_with_c_types,
    fill_registry_with_opencl_c_types,
    split_c_arg,
)
from isokern.compat._types import TYPE_REGISTRY, dtype_to_ctype, get_or_register_dtype

__all__ = [
    "DTYPE_TO_NAME", "NAME_TO_DTYPE", "TYPE_REGISTRY", "DTypeRegistry", "TypeNameNotKnown", "dtype_to_ctype",
    "fill_registry_with_c99_complex_types", "fill_registry_with_c99_stdint_types",
    "fill_registry_with_c_types", "fill_registry_with_opencl_c_types", "get_or_register_dtype",
    "parse_c_arg_backend", "register_dtype",
]  # fmt: skip

DTYPE_TO_NAME, NAME_TO_DTYPE = TYPE_REGISTRY.dtype_to_name, TYPE_REGISTRY.name_to_dtype


def parse_c_arg_backend(
    c_arg: str,
    scalar_arg_factory: Callable[[Any, str], Any],
    vec_arg_factory: Callable[[Any, str], Any],
    name_to_dtype: Any = None,
) -> Any:
    """`name_to_dtype` is a registry or a function."""
    kind, name, is_array = split_c_arg(c_arg)
    try:
        dtype = (
            name_to_dtype(kind)
            if callable(name_to_dtype)
            else (name_to_dtype or TYPE_REGISTRY).name_to_dtype[kind]
        )
    except KeyError:
        raise ValueError(f"unknown type in the argument {c_arg!r}") from None
    return (vec_arg_factory if is_array else scalar_arg_factory)(dtype, name)


def register_dtype(dtype: Any, c_names: Any, alias_ok: bool = False) -> None:
    get_or_register_dtype(c_names, dtype)
