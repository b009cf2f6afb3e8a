"""Inputs that are the same everywhere, and ways to check a result."""

import contextlib
import hashlib
import json
import math
import traceback
from pathlib import Path

import numpy as np

import isokern as ik

DATA = Path(__file__).with_name("data")
NUMBERS = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128".split()
)
_waiting = []


def words(seed, count):
    """SplitMix64, in integer arithmetic."""
    z = (np.arange(1, count + 1, dtype=np.uint64) + np.uint64(seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def reals(seed, *shape, dtype="float64"):
    """In [-1, 1), with every bit in use. Only the conversion to `dtype` rounds."""
    if np.dtype(dtype).kind == "c":
        return reals(seed, *shape, 2).view(np.complex128).reshape(shape).astype(dtype)
    whole = (words(seed, math.prod(shape)) >> np.uint64(11)).astype(np.float64)
    return (whole / 2**52 - 1).reshape(shape).astype(dtype)


def expect(got, want, tolerance=0):
    """An array, or a tuple of them, must have `want`'s dtype, shape and values.

    The comparison waits for `settle`, so that lazy results can share kernels.
    """
    if isinstance(want, tuple):
        assert isinstance(got, tuple), type(got)
        for one, wanted in zip(got, want, strict=True):
            expect(one, wanted, tolerance)
    else:
        assert isinstance(got, ik.Array), type(got)
        _waiting.append((got, np.array(want), tolerance, traceback.extract_stack(limit=4)[:-1]))


def settle():
    ik.eval([got for got, *_ in _waiting])
    for got, want, tolerance, stack in _waiting:
        host = got.get()
        right = (host.dtype, host.shape) == (want.dtype, want.shape) and (
            np.allclose(host, want, tolerance, tolerance, equal_nan=True)
            if want.dtype.kind in "fc"
            else np.array_equal(host, want)
        )
        assert right, f"{host!r}\nis not\n{want!r}\n{''.join(traceback.format_list(stack))}"
    _waiting.clear()


def both_ways(function, /, *first, only=None, **named):
    """The results with `named` given by name and by position. Those in `only` always go by name."""
    only = only or {}
    return function(*first, **named, **only), function(*first, *named.values(), **only)


def gives(want, function, /, *first, only=None, tolerance=0, **named):
    for got in both_ways(function, *first, only=only, **named):
        expect(got, want, tolerance)


@contextlib.contextmanager
def raises(kind):
    try:
        yield
    except kind:
        return
    raise AssertionError(f"no {kind.__name__} was raised")


def digest(*arrays):
    """Of dtypes, shapes and bits. A NaN's bits are not promised, so there may be none."""
    state = hashlib.sha256()
    for host in (array.get() for array in ik.eval(list(arrays))):
        assert not np.isnan(host).any()
        state.update(f"{host.dtype.name} {host.shape}".encode() + host.tobytes())
    return state.hexdigest()[:16]


def pinned(name, *arrays):
    """The arrays must have the bits that 0.1.0 gave."""
    got, want = digest(*arrays), json.loads((DATA / "python_digests.json").read_text())[name]
    assert got == want, f"the bits of {name} have changed: the digest is {got}, and was {want}"
