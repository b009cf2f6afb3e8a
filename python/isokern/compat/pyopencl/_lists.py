"""Lists of varying length, one for each index: a pass that counts, a scan, and a pass that writes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._array import in_memory_order, items_in
from isokern.compat._types import VectorArg, c_name, declarations, parse_arg_list, stored
from isokern.compat.pyopencl._array import Allocator, Array, wrap
from isokern.compat.pyopencl._memory import Buffer
from isokern.compat.pyopencl._platforms import Context
from isokern.compat.pyopencl._program import build_options
from isokern.compat.pyopencl._queue import CommandQueue, Event, Events


@dataclass
class BuiltList:
    """Index i's items are `lists[starts[i] : starts[i + 1]]`."""

    count: int | None
    starts: Array | None
    lists: Array | None = None
    num_nonempty_lists: int | None = None
    nonempty_indices: Array | None = None
    compressed_indices: Array | None = None


class ListOfListsBuilder:
    """Runs `void generate(LIST_ARG_DECL USER_ARG_DECL index_type i)`, which calls `APPEND_name(value)`."""

    def __init__(
        self,
        context: Context,
        list_names_and_dtypes: Sequence[tuple[str, Any]],
        generate_template: str,
        arg_decls: Any,
        count_sharing: Mapping[str, str] | None = None,
        devices: Any = None,
        name_prefix: str = "plb_build_list",
        options: Any = None,
        preamble: str = "",
        debug: bool = False,
        complex_kernel: bool = False,
        eliminate_empty_output_lists: bool | Collection[str] = False,
    ) -> None:
        self.context, self._name, self._options = context, name_prefix, build_options(options)
        self._dtypes = {name: stored(dtype) for name, dtype in list_names_and_dtypes}
        self._sharing = dict(count_sharing or {})
        self._counted = [name for name in self._dtypes if name not in self._sharing]
        self._arguments = parse_arg_list(arg_decls)
        self._text = f"{preamble}\n{generate_template}"
        compact: Any = eliminate_empty_output_lists
        self._compact = set(self._dtypes if compact is True else compact or ())
        self._check_names(self._compact)
        self._kernels: dict[Any, ik.ElementwiseKernel] = {}

    def _check_names(self, names: Collection[str]) -> None:
        for name in names:
            if name not in self._dtypes:
                raise ValueError(f"invalid list name {name!r}: the lists are {list(self._dtypes)}")

    def _append(self, name: str, written: Sequence[str]) -> str:
        if name in self._sharing:  # Its item goes beside the one just appended to the other list.
            return f"plb_list_{name}[*plb_next_{self._sharing[name]} - 1] = (value);" * (name in written)
        return f"plb_list_{name}[*plb_next_{name}] = (value);" * (name in written) + f" ++*plb_next_{name};"

    def _kernel(self, index: str, written: tuple[str, ...] | None) -> ik.ElementwiseKernel:
        """With no lists to write, the pass that counts."""
        if (index, written) in self._kernels:
            return self._kernels[index, written]
        lists = [VectorArg(self._dtypes[name], f"plb_list_{name}") for name in written or ()]
        cursors = [f"plb_next_{name}" for name in self._counted]
        macros = {
            "PLB_COUNT_STAGE" if written is None else "PLB_WRITE_STAGE": "",
            "LIST_ARG_DECL": "".join(
                [f"index_type *{c}, " for c in cursors] + [f"{a.declarator()}, " for a in lists]
            ),
            "LIST_ARGS": "".join(f"{name}, " for name in cursors + [a.name for a in lists]),
            "USER_ARG_DECL": "".join(f"{a.declarator()}, " for a in self._arguments),
            "USER_ARGS": "".join(f"{a.name}, " for a in self._arguments),
            **{
                f"APPEND_{name}(value)": f"{{ {self._append(name, written or ())} }}" for name in self._dtypes
            },
        }
        before = after = ""
        for name in self._counted:
            first = "0" if written is None else f"plb_starts_{name}[i]"
            before += f"index_type plb_at_{name} = {first}, *plb_next_{name} = &plb_at_{name};\n"
            after += f"plb_starts_{name}[i] = plb_at_{name};\n" * (written is None)
        self._kernels[index, written] = kernel = ik.ElementwiseKernel(
            declarations([f"{index} *plb_starts_{name}" for name in self._counted] + lists + self._arguments),
            f"{before}generate(LIST_ARGS USER_ARGS i);\n{after}",
            f"typedef {index} index_type;\n"
            + "".join(f"#define {k} {v}\n" for k, v in macros.items())
            + self._text,
            name=self._name,
            options=self._options,
            language="opencl",
        )
        return kernel

    def _values(self, args: Sequence[Any]) -> list[Any]:
        if len(args) != len(self._arguments):
            raise TypeError(
                f"{self._name} takes {len(self._arguments)} arguments, and {len(args)} were given"
            )
        values = []
        for declared, value in zip(self._arguments, args, strict=True):
            dtype = stored(declared.dtype)
            if isinstance(value, Buffer):
                value = items_in(value._bytes(), (value.size // dtype.itemsize,), dtype, (dtype.itemsize,))
            elif value is None:
                value = ik.empty(0, dtype, self.context._core)
            values.append(in_memory_order(value._a) if isinstance(value, Array) else value)
        return values

    def _build(self, n: int, values: Sequence[Any], wanted: tuple[str, ...]) -> dict[str, dict[str, Any]]:
        device, index = self.context._core, np.int32 if n < 2**31 - 1 else np.int64
        starts = {name: ik.zeros(n + 1, index, device) for name in self._counted}
        self._kernel(c_name(index), None)(*(a[1:] for a in starts.values()), *values, range=range(n))
        counts = {name: int(a.sum()) for name, a in starts.items()}
        if max(counts.values()) > np.iinfo(index).max:
            raise OverflowError(
                f"{self._name}: {max(counts.values())} items are too many for {index.__name__} starts"
            )
        built: dict[str, dict[str, Any]] = {}
        for name in self._counted:
            ends = starts[name] = ik.cumsum(starts[name], dtype=index)
            built[name] = {"count": counts[name], "starts": ends}
            if name in self._compact:
                is_filled = ik.diff(ends, prepend=ends[:1]) > 0
                filled = ik.nonzero(is_filled)[0]
                built[name] |= {
                    "starts": ik.concatenate([ends[:1], ends[filled]]),
                    "num_nonempty_lists": filled.size,
                    "nonempty_indices": (filled - 1).astype(index),
                    "compressed_indices": ik.cumsum(is_filled, dtype=index),
                }
        results = {name: dict(built[self._sharing.get(name, name)]) for name in wanted}
        for name, result in results.items():
            result["lists"] = ik.empty(result["count"], self._dtypes[name], device)
        lists = [result["lists"] for result in results.values()]
        self._kernel(c_name(index), wanted)(*starts.values(), *lists, *values, range=range(n))
        return results

    def __call__(
        self,
        queue: CommandQueue,
        n_objects: int,
        *args: Any,
        allocator: Allocator = None,
        omit_lists: Collection[str] | None = None,
        wait_for: Events = None,
    ) -> tuple[dict[str, BuiltList], Event]:
        """A BuiltList for each name that is not omitted, and an event."""
        self._check_names(omit_lists or ())
        wanted = tuple(name for name in self._dtypes if name not in (omit_lists or ()))
        results, event = queue._run(lambda: self._build(int(n_objects), self._values(args), wanted), wait_for)

        def wrapped(value: Any) -> Any:
            return wrap(value, self.context, queue, allocator) if isinstance(value, ik.Array) else value

        return {
            name: BuiltList(**{k: wrapped(v) for k, v in parts.items()}) for name, parts in results.items()
        }, event
