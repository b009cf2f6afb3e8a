"""The types that nanobind cannot know, because the bindings take and give plain objects.

A key is a name, or a name with its function or class before it. The longest key that fits is used.
"""

IMPORTS = """
import builtins
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any, Literal, NoReturn, SupportsIndex, final, overload

import numpy as np

import isokern._core
from isokern._typing import ArrayLike, Axes, Casting, DeviceLike, DTypeLike, HostArray, Outs, ShapeLike
from isokern._typing import ProductOrder
"""
GRID_IMPORTS = "from isokern import Statistics\nfrom isokern._core import Array\n"
GRID_IMPORTS += "from isokern._grid_results import Gradient, PowerSpectrum\n"

# Any other parameter that takes an object is `Any`.
PARAMETERS = {
    "ArrayLike": "a b x y z condition keys values value whole modes where Spectral.solve_poisson.source "
    "Array.real.arg Array.imag.arg Formula.value.args Formula.derivative.args mean "
    "Grid.bincount.index Grid.bincount.weights Grid.histogram.weights positions deposit.weights "
    "coefficient rho guess apply.f",
    "ArrayLike | Callable[[float], ArrayLike]": "dirichlet.value slope robin.value",
    "ArrayLike | Callable[[Array], ArrayLike]": "random_field.power",
    "Any": "__eq__.value __ne__.value",
    "Array": "out",
    "Axes": "axis axes sizes transpose.args",
    "Callable[..., ArrayLike]": "function potential",
    "Callable[[float], Array | Sequence[ArrayLike]]": "rates",
    "Callable[[float], tuple[float, float]]": "background",
    "Casting": "casting",
    "DeviceLike": "device device.name Device.__init__.name",
    "DTypeLike": "dtype key_dtype",
    "Edge | Sequence[Edge | tuple[Edge, Edge]]": "edges",
    "Array | Sequence[Array]": "explain.args field",
    "float | Sequence[float]": "box",
    "HostArray": "get.out",
    "Iterable[ArrayLike]": "arrays",
    "Literal['nearest', 'linear', 'quadratic']": "cloud",
    "Literal['opencl', 'cuda']": "language",
    "Literal['rk54', 'rk3', 'rk4', 'ssp_rk3']": "scheme",
    "Literal['same_bits', 'native']": "math",
    "Sequence[Array]": "Stepper.__init__.fields AdaptiveStepper.__init__.fields",
    "Sequence[ArrayLike]": "Grid.histogram.range",
    "ShapeLike": "shape reshape.args expand_dims.axis ranks halo components global_size local_size offset "
    "grid block",
    "SupportsIndex": "size integers.low integers.high cumsum.axis cumprod.axis sort_with_indices.axis "
    "sort_by_key.axis",
    "builtins.range | builtins.slice": "range",
    "builtins.slice": "slice",
    "str | bytes | os.PathLike[Any]": "path",
    "str | Callable[..., Any]": "reduce_expr map_expr scan_expr input_expr is_segment_start_expr",
    "str | Sequence[str]": "options sorted",
    "tuple[Array, ArrayLike]": "assign.args",
    "tuple[Literal['sum', 'mean', 'prod', 'min', 'max'], ArrayLike]": "reduce.kwargs",
}

# Any other object that a function gives is an `Array`, and any other tuple holds arrays.
RESULTS = {
    "Any": "item _make_jit _to_capsule __reduce__",
    "bool": "__bool__",
    "dict[str, Array]": "Grid.reduce Spectral.reduce",
    "dict[str, int]": "memory_usage counters",
    "dict[str, str]": "absent_backends",
    "float": "__float__",
    "Gradient": "gradient",
    "HostArray": "get",
    "HostArray | None": "gather",
    "int": "__int__ __len__",
    "int | None": "_dtype_named",
    "list[Device]": "devices",
    "list[KernelParameter]": "parameters",
    "list[ProfileRecord]": "records",
    "list[ProgramParameter]": "ProgramKernel.parameters",
    "list[str]": "kernel_names",
    "Literal['array', 'value', 'local']": "ProgramParameter.kind",
    "Literal['cpu', 'opencl', 'cuda']": "Device.kind",
    "None": "__setitem__ __delitem__",
    "NoReturn": "abort",
    "np.dtype[Any]": "dtype",
    "np.dtype[Any] | None": "ProgramParameter.dtype",
    "PowerSpectrum": "power_spectrum",
    "Profiler": "Profiler.__enter__",
    "Program": "build",
    "Statistics": "Grid.statistics",
    "tuple[Array | None, ...]": "_unique",
    "tuple[Array, Array]": "frexp modf partition sort_with_indices __divmod__ __rdivmod__ Grid.histogram",
    "tuple[Array, tuple[Array, ...]]": "_histogram",
    "tuple[Array, int]": "_underlying_memory",
    "tuple[float, ...]": "box spacing",
    "tuple[int, ...]": "Array.shape Accumulator.shape _CsrMatrix.shape strides Grid.shape ranks "
    "local_shape local_start halo mode_shape local_mode_shape local_mode_start",
    "tuple[int, Array, Array, Array, Array, Array]": "_statistics",
    "tuple[str, str, int, int, int, list[tuple[str, int, int, int]]]": "_describe_dtype",
}

# What is not generated at all, by the module or class that it belongs to.
WRITTEN = {
    "isokern._core": """
__version__: str

class CompileError(RuntimeError): ...
class DeviceError(RuntimeError): ...
class StrictError(RuntimeError): ...

@overload
def eval(array: Array, /) -> Array: ...
@overload
def eval(arrays: Sequence[Array], /) -> Sequence[Array]: ...
@overload
def eval(first: Array, second: Array, /, *others: Array) -> tuple[Array, ...]: ...
""",
    "isokern._grid": "class ConvergenceError(RuntimeError): ...",
    "Array": """
def __contains__(self, value: object, /) -> bool: ...
def __pow__(self, value: ArrayLike, /) -> Array: ...
def __rpow__(self, value: ArrayLike, /) -> Array: ...
""",
}
