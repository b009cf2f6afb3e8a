"""The `numpy.` calls that stay on the device outside strict mode: those that did in release 0.1.0.

Programs rely on the kind of each result, so these tables never change, whatever isokern gains.
"""

from typing import Any, NamedTuple

import numpy as np

# Names before "/" go by position only, those after "*" by name only, and those that end in "?" are optional.
_SIGNATURES = {
    "numpy": {
        "sum prod mean": "a axis? dtype? out? keepdims?",
        "min max amin amax argmin argmax any all count_nonzero": "a axis? out? keepdims?",
        "var std": "a axis? dtype? out? ddof? keepdims? correction?",
        "cumsum cumprod": "a axis? dtype? out?",
        "cumulative_sum cumulative_prod": "x / * axis? dtype? out? include_initial?",
        "dot vdot outer": "a b",
        "tensordot": "a b axes?",
        "empty zeros ones": "shape dtype? * device?",
        "full": "shape fill_value dtype? * device?",
        "array asarray": "obj dtype? * device? copy?",
        "ascontiguousarray": "a dtype?",
        "arange": "start stop? step? dtype? * device?",
        "eye": "n_rows n_cols? k? dtype? * device?",
        "linspace": "start stop num? endpoint? * dtype? device?",
        "empty_like zeros_like ones_like": "a dtype? * shape? device?",
        "full_like": "a fill_value dtype? * shape? device?",
        "meshgrid": "... * indexing? sparse?",
        "broadcast_arrays": "...",
        "tril triu": "a k?",
        "astype": "x dtype / * copy? device?",
        "copy ravel nonzero flatnonzero argwhere": "a",
        "copyto": "dst src casting? where?",
        "reshape": "a / shape * copy?",
        "transpose": "a axes?",
        "moveaxis": "a source destination",
        "swapaxes": "a axis1 axis2",
        "broadcast_to": "a shape",
        "expand_dims squeeze flip": "a axis?",
        "diagonal": "a offset? axis1? axis2?",
        "concatenate stack": "arrays axis?",
        "hstack vstack": "arrays",
        "unstack": "a / * axis?",
        "roll": "a shift axis?",
        "tile": "a reps",
        "repeat": "a repeats axis?",
        "take": "a indices axis? * mode?",
        "take_along_axis": "a indices axis?",
        "put": "a indices values mode?",
        "where": "condition x? y? /",
        "angle real imag matrix_transpose unique_all unique_counts unique_inverse unique_values": "x /",
        "clip": "x / min? max? out?",
        "round around": "x decimals? out?",
        "nan_to_num": "x * nan? posinf? neginf?",
        "isclose allclose": "a b rtol? atol? equal_nan?",
        "array_equal": "a b equal_nan?",
        "diff": "a n? axis? prepend? append?",
        "sort argsort": "a axis? kind? * stable?",
        "searchsorted": "a v side? sorter?",
        "unique": "ar return_index? return_inverse? return_counts? axis? * equal_nan? sorted?",
    },
    "numpy.fft": {
        "fft ifft rfft irfft": "a n? axis? norm?",
        "fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn": "a s? axes? norm?",
        "fftshift ifftshift": "x axes?",
    },
    "numpy.linalg": {
        "matmul outer": "a b",
        "matrix_transpose": "a /",
        "tensordot": "a b axes?",
        "vecdot": "a b / * axis?",
        "norm": "x ord? axis? keepdims?",
        "vector_norm": "x / * axis? keepdims? ord?",
    },
}
_CALLED = """
    absolute add arccos arccosh arcsin arcsinh arctan arctan2 arctanh bitwise_and bitwise_or bitwise_xor cbrt
    ceil conjugate copysign cos cosh deg2rad degrees divide divmod equal exp exp2 expm1 fabs floor
    floor_divide fmax fmin fmod frexp greater greater_equal hypot invert isfinite isinf isnan ldexp left_shift
    less less_equal log log10 log1p log2 logaddexp logical_and logical_not logical_or logical_xor matmul
    maximum minimum modf multiply negative nextafter not_equal positive power rad2deg radians reciprocal
    remainder right_shift rint sign signbit sin sinh sqrt square subtract tan tanh trunc vecdot
"""
_UFUNC_KEYWORDS = {
    (getattr(np, name), method): frozenset(keywords.split())
    for names, method, keywords in [
        (_CALLED, "__call__", "out dtype where"),
        ("add multiply", "reduce", "out axis keepdims dtype"),
        ("minimum maximum logical_and logical_or", "reduce", "out axis keepdims"),
        ("add multiply", "accumulate", "out axis dtype"),
    ]
    for name in names.split()
}


class _Signature(NamedTuple):
    positional: list[str]
    keywords: frozenset[str]
    required: list[str]
    takes_any_number: bool


def _parsed(text: str) -> _Signature:
    def names(part: str) -> list[str]:
        return [word.rstrip("?") for word in part.split() if word[0].isalpha()]

    return _Signature(
        names(text.partition("*")[0]),
        frozenset(names(text.rpartition("/")[2])),
        [word for word in text.split() if word.isidentifier()],
        text.startswith("..."),
    )


_FUNCTIONS = {
    (module, name): _parsed(text)
    for module, rows in _SIGNATURES.items()
    for names, text in rows.items()
    for name in names.split()
}


def _is_one_real(value: Any) -> bool:
    return value is not None and not isinstance(value, str | bytes) and np.size(value) == 1


def _took_values(name: str, given: dict[str, Any]) -> bool:
    if type(given.get("keepdims", False)) is not bool or isinstance(given.get("out"), np.ndarray):
        return False
    if name in ("var", "std", "vector_norm"):
        numbers = [given[key] for key in ("ddof", "correction", "ord") if key in given]
        return all(
            _is_one_real(x) and (np.ndim(x) == 0 or type(x) not in (list, tuple, np.ndarray)) for x in numbers
        )
    if name == "linspace":
        return _is_one_real(given["start"]) and _is_one_real(given["stop"])
    if name == "where":
        return all(value is not None for value in given.values())
    if name == "norm" and (order := given.get("ord")) is not None:
        axis = given.get("axis")
        axes = np.ndim(given["x"]) if axis is None else len(axis) if isinstance(axis, tuple | list) else 1
        return order == "fro" and axes == 2 if isinstance(order, str) else axes == 1 and np.ndim(order) == 0
    return True


def took_function(function: Any, args: Any, kwargs: dict[str, Any]) -> bool:
    """Whether the release kept `function(*args, **kwargs)` on the device."""
    signature = _FUNCTIONS.get((function.__module__, function.__name__))
    if signature is None or not signature.keywords.issuperset(kwargs):
        return False
    if len(args) > len(signature.positional) and not signature.takes_any_number:
        return False
    given = dict(zip(signature.positional, args, strict=False), **kwargs)
    for name in signature.required:
        if given.get(name) is None:
            return False
    return _took_values(function.__name__, given)


def took_ufunc(ufunc: np.ufunc, method: str, kwargs: dict[str, Any]) -> bool:
    """The same for a ufunc's method, whose `out` holds no NumPy array."""
    keywords = _UFUNC_KEYWORDS.get((ufunc, method))
    return keywords is not None and keywords.issuperset(kwargs)
