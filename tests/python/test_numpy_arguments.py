"""NumPy's further arguments, and corners of its rules: each text runs on NumPy's arrays and on ours."""

import inspect
from fractions import Fraction

import numpy as np
import pytest
from checks import assert_close, assert_same

import isokern as ik

NAN = np.nan
HOSTS = {
    "a": np.arange(12.0).reshape(3, 4) - 5,
    "s": np.array(2.5),
    "v": np.float32([0.1, -1.3, NAN, np.inf]),
    "k": np.int32([3, 1, 2, 1]),
    "big": np.int64([2**62 + 1] * 4),
    "mask": np.array([True, False, True, True]),
    "z": np.array(
        [1 + 1j, 1 - 1j, complex(NAN, 1), complex(2, NAN), 0, 1 + 1j, complex(NAN, NAN), complex(1, NAN)]
    ),
    "deep": np.arange(8.0).reshape((2,) * 3 + (1,) * 29),
}

LINSPACE = """
xp.linspace(np.float32(0.1), np.float32(7.3), 11, **on)
xp.linspace(v[0], 7, 11, False, True)
xp.linspace(v[:2], v[1::-1] * 3, 7)
xp.linspace(a[0], a, 4, retstep=True, axis=-1)
xp.linspace([0, -1], 5, 4, dtype="i4", **on)
xp.linspace(k, 1, 7)
xp.linspace(0, 1, 1, retstep=True, **on)
xp.linspace(0, 1, 0, False, True, **on)
xp.linspace(0, 1.5e-323, 9, **on)
xp.linspace(np.complex64(1j), 2, 5, **on)
xp.linspace(z[:2], 3, 5)
np.linspace(a[0], 9, 3, True, True, "f4", 1)
"""
OUT_AND_DTYPE = """
xp.matmul(a[:, :3], a[:, 1:], out=a[:, :3])
xp.matmul(k, k, s)
xp.matmul(a, a.T, out=xp.zeros((2, 3, 3), **on))
xp.matmul(a, a.T / 2, out=xp.zeros((3, 3), "i4", **on), casting="unsafe")
xp.matmul(a, a.T, dtype="f4")
np.matmul(a, a.T, out=xp.zeros((3, 3), **on))
xp.dot(a, a[0], out=xp.zeros(3, **on))
a.dot(a[0], xp.zeros(3, **on))
xp.outer(k[:3], k, out=a)
xp.vecdot(a, a, axis=0, keepdims=True, dtype="f4")
np.vecdot(a, a, a[0], axis=0)
xp.take(k, k, None, k)
xp.concatenate([k, mask], dtype="f4")
xp.concatenate([k, k, k], None, a.reshape(-1))
xp.stack([k, k, mask], out=a)
xp.hstack([k, 2.5], dtype="i4", casting="unsafe")
xp.vstack([k, k], dtype="i1")
xp.fabs(a, a, where=mask)
xp.fabs(k, dtype="f4")
xp.divmod(k, 2, out=(k, None))
xp.frexp(a, out=(a, None))
xp.modf(a / 2, out=(a, a + 1), where=a > 0)
xp.clip(a, a_min=0, a_max=1, dtype="f4")
xp.clip(k, 0, 1.5, out=k, where=mask, casting="unsafe")
np.add(big.view("u8"), 2, out=big, where=mask)
np.add(k, 1.5, out=k, casting="unsafe")
np.add(k, k, dtype="u1", casting="unsafe")
"""
OF_COMPILED_FUNCTIONS = """
xp.add(a, 1, out=a, where=mask)
xp.add(k, k, dtype="f4")
xp.multiply(k, 1.5, k, casting="unsafe")
xp.sqrt(k * k, dtype="f4", casting="unsafe")
xp.sum(a, 0, None, None, True, 7, a > 0)
k.sum(initial=2.5, where=mask)
a.prod(1, where=mask, initial=2, out=xp.zeros(3, **on))
xp.min(a, 1, where=a > 3, initial=9)
a[:0].max(0, initial=-1)
xp.max(v, initial=0, where=~xp.isnan(v))
a.any(1, where=a > 3)
xp.all(a, 0, where=a != 0)
xp.mean(a, 1, where=k > 1)
k.mean(where=k > 1)
v.mean(where=xp.arange(4, **on) < 2)
xp.var(a, 1, ddof=1, where=k > 1)
z.var(where=xp.arange(8, **on) < 2)
k.std(mean=2, keepdims=True)
np.sum(a, 1, where=mask)
np.add.reduce(a, initial=1, where=mask)
a.ravel("F")
a.reshape(2, 6, order="F")
a.reshape((2, 6), copy=True).fill(0)
k.astype("f8", casting="safe")
a == None
None != k
k == "text"
"""
OTHER_ARGUMENTS = """
xp.arange(stop=3, step=None, **on)
xp.array(k, ndmin=3)
xp.eye(N=2, M=3, **on)
xp.meshgrid(k, [1, 2], copy=False)
xp.nan_to_num(v, False, 3)
xp.nan_to_num(v, nan=np.arange(4.0), posinf=9)
xp.reshape(a, (2, -1), order="F")
xp.ravel(a, "F")
a.flatten("F")
xp.size(a, (0, 1))
xp.put(k, ind=[0], v=[7])
xp.tensordot(a, a, np.int64(2))
xp.clip(3, k, 5)
np.zeros(2, like=a)
"""
PROMOTION = """
xp.copyto(big, 2.5, "unsafe", where=mask)
xp.copyto(big, big.view("u8") + 2, where=mask)
xp.roll(a, 2**70 + 1, 1)
None in a
xp.array_equal(a, None)
"""
COMPLEX_UNIQUE = """
xp.unique(z[:3])
xp.unique(z.astype("c8"), True, True, True)
xp.unique(z[[0, 1, 4, 5, 0, 1]].reshape(3, 2), True, True, True, 0)
xp.unique(z[:0], True)
xp.unique_all(z.reshape(2, 4))
xp.unique_counts(z)
xp.unique_inverse(z)
"""
MANY_AXES = """
xp.tile(deep, 2)
xp.tile(deep[(..., *[0] * 15)], (2, 1, 3) + (1,) * 14)
xp.tile(s, (2,) * 17)
xp.tile(deep, (0, 2))
xp.repeat(deep, 2, 0)
xp.tensordot(deep, deep.T, (range(1, 17), range(30, 14, -1)))
"""


def run(text, device=None):
    """The results, and then the arrays, which the text may have written to. With no device, NumPy's."""
    arrays = {name: ik.asarray(x, device=device) if device else x.copy() for name, x in HOSTS.items()}
    result = eval(text, {"xp": ik if device else np, "np": np, "on": {"device": device or "cpu"}, **arrays})
    return result if isinstance(result, tuple) else (result,), arrays


def lines(*tables):
    return [line for table in tables for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    "text",
    lines(
        LINSPACE, OUT_AND_DTYPE, OF_COMPILED_FUNCTIONS, OTHER_ARGUMENTS, PROMOTION, COMPLEX_UNIQUE, MANY_AXES
    ),
)
def test_like_numpy(device, text):
    with ik.strict():
        (ours, our_arrays), (theirs, their_arrays) = run(text, device), run(text)
    for got, want in zip(ours, theirs, strict=True):
        if isinstance(want, np.ndarray):
            assert got.device == device
            assert_same(got, want)
            if want.dtype.kind == "c":  # Which of the parts is NaN.
                assert_same(got.real.copy(), want.real)
            assert [got is x for x in our_arrays.values()] == [want is x for x in their_arrays.values()]
        else:
            np.testing.assert_array_equal(np.asarray(got), want, strict=True)
    for name, array in our_arrays.items():
        assert_same(array, their_arrays[name], name)


@pytest.mark.parametrize(
    "text", ["xp.angle(z, True)", "xp.angle(z.astype('c8'), deg=True)", "np.angle(k, 0)"]
)
def test_angles_in_degrees(device, text):
    with ik.strict():
        assert_close(run(text, device)[0][0], run(text)[0][0])


def test_transforms_write_to_out():
    out = ik.zeros(4, ik.complex128, "cpu")
    assert ik.fft.fft(ik.asarray(HOSTS["k"], device="cpu"), out=out) is out
    np.testing.assert_allclose(out.get(), np.fft.fft(HOSTS["k"]), atol=1e-14)
    assert ik.fft.rfftfreq(4, 0.5, "cpu").tolist() == [0, 0.5, 1]


def test_numbers_alone(device):
    assert_same(ik.fabs(-0.1), np.fabs(-0.1))
    assert ik.linspace(Fraction(1, 2), 2, 4, device=device).tolist() == [0.5, 1, 1.5, 2]
    assert ik.linspace(np.float32(0), 1, 5, device=device).is_lazy
    assert ik.linspace(0, 1, 5, device=device).is_lazy
    ends = np.float32([0.1, 7.3])
    assert_same(
        ik.linspace(*ends, 99, dtype="f4", device=device), np.linspace(*ends.tolist(), 99, dtype="f4")
    )
    assert_same(ik.unique_values(ik.asarray([1j, -1, 1j], device=device)), [-1, 1j])
    assert ik.dtype([("t", "u1"), ("d", "f8")], align=True).itemsize == 16


@pytest.mark.parametrize(
    "text",
    ["np.concatenate([a, a], dtype='f2')", "np.equal(a, None)", "np.reshape(a, -1, order='A')",
     "np.asarray([1], 'f4', 'F', like=a)"],
)  # fmt: skip
def test_what_isokern_lacks_runs_on_the_host(device, text):
    with pytest.warns(ik.HostFallbackWarning):
        (got,), (want,) = run(text, device)[0], run(text)[0]
    assert type(got) is np.ndarray
    np.testing.assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("ik.linspace(0, 1, -1)", ValueError, "num must not be negative"),
        ("ik.linspace(None, 1)", TypeError, "start and stop .* NoneType"),
        ("ik.linspace(k, 1, axis=2)", np.exceptions.AxisError, "axis 2"),
        ("ik.matmul(a, a[0], out=a[:, :3][0, :2])", ValueError, r"\(3,\).*\(2,\)|\(2,\).*\(3,\)"),
        ("ik.matmul(a[:1], a.T, out=a[:, :3])", ValueError, r"out has shape \(3, 3\).*\(1, 3\)"),
        ("ik.matmul(a, a.T, out=np.zeros((3, 3)))", TypeError, "out must be an isokern array"),
        ("ik.matmul(a.T, a[:, 0], out=k)", TypeError, "out from float64 to int32"),
        ("ik.concatenate([k, k[:0]], out=a)", ValueError, r"out has shape \(3, 4\)"),
        ("ik.concatenate([k, v], dtype='i4')", TypeError, r"arrays\[1\] from float32 to int32"),
        ("ik.stack([k] * 3, out=a, dtype='f8')", TypeError, "out or dtype"),
        ("a.min(where=mask)", ValueError, "where needs initial"),
        ("a.sum(where=k)", TypeError, "where must hold bools"),
        ("a.astype('i4', casting='safe')", TypeError, "float64 to int32"),
        ("ik.add(a, 1, wher=mask)", TypeError, "wher"),
        ("ik.divmod(k, 2, out=k)", ValueError, "out must be a tuple"),
        ("ik.clip(a, 0, a_min=1)", TypeError, "min or a_min"),
        ("ik.tile(a, (2, -1))", ValueError, "reps must not be negative"),
        ("ik.ravel(a, 'Z')", ValueError, "order must be"),
        ("ik.round(a, 1.5)", TypeError, "float"),
        ("k.put([0], [2**40])", OverflowError, "int32"),
    ],
)
def test_bad_arguments(device, text, kind, words):
    arrays = {name: ik.asarray(x, device=device) for name, x in HOSTS.items()}
    with pytest.raises(kind, match=words):
        eval(text, {"ik": ik, "np": np, **arrays})
    for name, array in arrays.items():
        assert_same(array, HOSTS[name])


# The arguments of NumPy's that docs/numpy-differences.md says are absent.
ABSENT = {"order", "subok", "like", "signature", "ndmax"}


def test_functions_in_python_take_numpys_optional_arguments():
    compared, lacking = 0, {}
    for ours, theirs in [(ik, np), (ik.fft, np.fft), (ik.linalg, np.linalg)]:
        for name, function in vars(ours).items():
            if not inspect.isfunction(function) or not inspect.isfunction(
                inspect.unwrap(getattr(theirs, name, None))
            ):
                continue
            wanted = {
                p.name
                for p in inspect.signature(getattr(theirs, name)).parameters.values()
                if p.default is not p.empty and p.kind != p.POSITIONAL_ONLY
            }
            compared += 1
            lacking[name] = wanted - ABSENT - set(inspect.signature(function).parameters)
    assert compared > 50
    assert {name: arguments for name, arguments in lacking.items() if arguments} == {}
