"""Kernel text with types and values that are filled in later."""

import importlib
import re
from typing import Any

import numpy as np

from isokern.compat._registry import split_c_arg
from isokern.compat._types import DType, ScalarArg, VectorArg, dtype_to_ctype, get_or_register_dtype
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import Kernel, Program
from isokern.compat.pyopencl._structs import dtype_to_c_struct, with_their_parts


class Renderer:
    """Called with a text, it fills in the values."""

    def __init__(
        self, template: "KernelTemplateBase", type_aliases: Any, var_values: Any, context: Any, options: Any
    ) -> None:
        self.template, self.context, self.options = template, context, options
        self.type_aliases = {name: np.dtype(dtype) for name, dtype in dict(type_aliases).items()}
        self.var_dict = {
            name: value.replace("\n", " \\\n") if name.startswith("macro_") else value
            for name, value in dict(var_values).items()
        }

    def __call__(self, txt: str | None) -> Any:
        """A text that starts with `//CL:name//` chooses its own processor."""
        if txt is None:
            return None
        marker = re.match(r"//CL(?::(\w+))?//", txt)
        processor, text = (
            (marker and marker[1]) or self.template.template_processor,
            txt[marker.end() if marker else 0 :],
        )
        if processor == "mako":
            return (
                importlib.import_module("mako.template")
                .Template(text, strict_undefined=True)
                .render(**self.var_dict)
            )
        if processor not in (None, "none", "printf"):
            raise RuntimeError(f"unknown template processor {processor!r}: use 'mako', 'printf' or 'none'")
        return text % self.var_dict if processor == "printf" else text

    def get_rendered_kernel(self, txt: str, kernel_name: str) -> Kernel:
        program = Program(self.context, self(txt)).build(self.options)
        return Kernel(program, self.var_dict.get("kernel_name_prefix", "") + kernel_name)

    def parse_type(self, typename: Any) -> DType:
        if not isinstance(typename, str):
            layout: DType = np.dtype(typename)
            return layout
        return (
            self.type_aliases[typename] if typename in self.type_aliases else get_or_register_dtype(typename)
        )

    def _argument(self, given: Any, with_offset: bool) -> Any:
        if not isinstance(given, str | tuple):
            return given
        kind, name, is_array = split_c_arg(given) if isinstance(given, str) else (given[0], given[1], False)
        return (
            VectorArg(self.parse_type(kind), name, with_offset)
            if is_array
            else ScalarArg(self.parse_type(kind), name)
        )

    def render_argument_list(self, *arg_lists: Any, with_offset: bool = False) -> list[Any]:
        """Each list is a text, or has declarations, arguments and pairs of a scalar's type and name."""
        lists = (
            re.sub(r"/\*.*?\*/", " ", self(one), flags=re.S).split(",") if isinstance(one, str) else one
            for one in arg_lists
        )
        return [self._argument(given, with_offset) for one in lists for given in one if str(given).strip()]

    def get_type_decl_preamble(self, device: Any, decl_type_names: Any, arguments: Any = None) -> str:
        dtypes = with_their_parts([*map(self.parse_type, decl_type_names), *self.type_aliases.values()])
        aliases = (f"typedef {dtype_to_ctype(dtype)} {name};\n" for name, dtype in self.type_aliases.items())
        return "".join([*(dtype_to_c_struct(device, dtype) for dtype in dtypes), *aliases])

    def head(self, more_arguments: Any, more_preamble: str, declare_types: Any) -> tuple[list[Any], str]:
        """The template's arguments and preamble."""
        types = self.get_type_decl_preamble(self.context.devices[0], declare_types)
        arguments = self.render_argument_list(self.template.arguments, more_arguments, with_offset=True)
        return arguments, types + self(f"{self.template.preamble}\n{more_preamble}")


class KernelTemplateBase:
    """A subclass gives `build_inner`."""

    arguments: Any = ()
    preamble = ""

    def __init__(self, template_processor: str | None = None) -> None:
        self.template_processor = template_processor
        self.build_cache: dict[Any, Any] = {}

    def get_renderer(
        self, type_aliases: Any, var_values: Any, context: Context | None = None, options: Any = None
    ) -> Renderer:
        return Renderer(self, type_aliases, var_values, context, options)

    def build_inner(self, context: Context, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def build(self, context: Context, *args: Any, **kwargs: Any) -> Any:
        """The kernel, which is made once for equal arguments."""
        key = context, args, frozenset(kwargs.items())
        if key not in self.build_cache:
            self.build_cache[key] = self.build_inner(context, *args, **kwargs)
        return self.build_cache[key]
