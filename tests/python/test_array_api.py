"""The array API standard's functions, on seeded random calls, against its strict reference implementation."""

import inspect

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import isokern as ik

try:
    import array_api_strict as strict
except ImportError:
    pytest.skip("needs array-api-strict", allow_module_level=True)

pytestmark = pytest.mark.filterwarnings("ignore")
strict.set_array_api_strict_flags(api_version="2024.12")
NEED_FACTORS = {
    "cholesky", "det", "eig", "eigh", "eigvals", "eigvalsh", "inv", "matrix_rank", "pinv", "qr",
    "slogdet", "solve", "svd", "svdvals",
}  # fmt: skip
# Other tests have these. Casts and sums in another dtype differ where a real does not fit an integer.
ELSEWHERE = {
    "astype",
    "can_cast",
    "finfo",
    "from_dlpack",
    "iinfo",
    "isdtype",
    "result_type",
    "broadcast_shapes",
    "isin",
}
FUNCTIONS = [
    pytest.param(getattr(theirs, name), getattr(ours, name, None), id=f"{ours.__name__}.{name}")
    for theirs, ours in [(strict, ik), (strict.linalg, ik.linalg), (strict.fft, ik.fft)]
    for name in sorted(set(theirs.__all__) - NEED_FACTORS - ELSEWHERE)
    if inspect.isfunction(getattr(theirs, name, None)) and "flags" not in name and name[0] != "_"
]

ITEMS = {
    "b": st.booleans(),
    "i": st.integers(-4, 5),
    "u": st.integers(0, 5),
    "f": st.sampled_from([0.0, -0.0, 1, -1, 0.5, 2.5, -3, np.inf, -np.inf, np.nan, *[1.25, -0.75, 3, 4] * 3]),
    "c": st.sampled_from([0, 1, 1j, -2 + 0.5j, 3 - 1j]),
}
SMALL, AXIS, SHAPES = (
    st.integers(-2, 3),
    st.integers(-3, 2),
    array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3),
)
AXES = st.one_of(st.none(), AXIS, st.lists(st.integers(0, 2), max_size=2, unique=True).map(tuple))
VALUES = {
    **dict.fromkeys(["keepdims", "descending", "include_initial", "endpoint"], st.booleans()),
    **dict.fromkeys(["k", "offset", "shift", "n_rows", "n_cols", "start", "stop", "step", "num"], SMALL),
    **{
        "axis": AXES,
        "axes": AXES,
        "source": AXIS,
        "destination": AXIS,
        "shape": SHAPES,
        "repetitions": SHAPES,
    },
    "correction": st.sampled_from([0, 1, 0.5]),
    "fill_value": st.sampled_from([1, 2.5, True]),
    "n": st.integers(0, 4),
    "norm": st.sampled_from(["backward", "ortho", "forward"]),
    "ord": st.sampled_from([1, np.inf, "fro"]),
    "repeats": st.integers(0, 2),
    "side": st.sampled_from(["left", "right"]),
}


def converted(value, make):
    if isinstance(value, list):
        return [converted(item, make) for item in value]
    return make(value) if isinstance(value, np.ndarray) else value


def make_defined(name, positional, named):
    """Mends the calls that the reference answers although the standard does not."""
    if name == "searchsorted" and positional[0].ndim:
        positional[0] = np.sort(positional[0])
    if name == "diff" and not isinstance(named.get("axis", 0), int):
        del named["axis"]
    if name in ("unique_inverse", "unique_all") or named.get("descending"):
        positional[0][positional[0] != positional[0]] = 0  # The order of NaNs is open.


def assert_agrees(got, want, name):
    if isinstance(want, tuple | list):
        for pair in zip(got, want, strict=True):
            assert_agrees(*pair, name)
        return
    got, want = got.get(), np.from_dlpack(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    if not name.startswith("empty") and ("fft" not in name or np.isfinite(want).all()):
        np.testing.assert_allclose(
            got * 1.0, (np.sort(want) if name == "unique_values" else want) * 1.0, 1e-5, 1e-5
        )


@pytest.mark.parametrize(("theirs", "ours"), FUNCTIONS)
@settings(
    max_examples=25, deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(data=st.data())
def test_function(theirs, ours, data):
    assert ours is not None
    dtype = data.draw(st.sampled_from(["f8", "f8", "?", "i4", "u1", "f4", "c16"]))
    shape = data.draw(st.one_of(st.sampled_from([(3,), (3, 3), (2, 3, 3)]), SHAPES))

    def draw(parameter):
        if parameter.name in VALUES:
            return data.draw(VALUES[parameter.name])
        own = np.dtype({"condition": "?", "indices": "i8"}.get(parameter.name, dtype))
        one = arrays(own, shape, elements=ITEMS[own.kind])
        return [data.draw(one), data.draw(one)] if parameter.name == "arrays" else data.draw(one)

    positional, named = [], {}
    for parameter in inspect.signature(theirs).parameters.values():
        if parameter.default is parameter.empty or (parameter.name in VALUES and data.draw(st.booleans())):
            if parameter.kind is parameter.VAR_POSITIONAL:
                positional += draw(parameter)
            elif parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(draw(parameter))
            else:
                named[parameter.name] = draw(parameter)
    make_defined(theirs.__name__, positional, named)

    def call(function, make):
        return function(*converted(positional, make), **{key: converted(x, make) for key, x in named.items()})

    try:
        want = call(theirs, strict.asarray)
    except Exception:  # The standard leaves this call undefined.
        return
    assert_agrees(call(ours, lambda host: ik.asarray(host, device="cpu")), want, theirs.__name__)
