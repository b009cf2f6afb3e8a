"""Whole programs, unchanged: they check themselves against NumPy, and are compared with PyOpenCL's results.

ISOKERN_TEST_THOROUGH adds the cases for which PyOpenCL takes minutes to compile.
"""

import importlib.util
import pickle
from pathlib import Path

import numpy as np
import pytest

import isokern as ik

PROGRAMS = Path(__file__).with_name("programs")
OPENCL = [path.name for path in sorted(PROGRAMS.glob("opencl_*.py"))]


@pytest.fixture
def results(python, tmp_path):
    """Runs a program on one of isokern's devices, or with none under the real PyOpenCL."""

    def run(name, device=None, **settings):
        if "mako" in (PROGRAMS / name).read_text():
            pytest.importorskip("mako")
        if device is None:
            python(PROGRAMS / name, PYOPENCL_CTX="portable")
        else:
            python("-m", "isokern.compat", PROGRAMS / name, ISOKERN_DEVICE=device, **settings)
        saved = tmp_path / "results.pickle"
        found = pickle.loads(saved.read_bytes())
        saved.unlink()
        assert found
        return found

    return run


def agree(ours, theirs, rtol=0, atol=0):
    if isinstance(ours, list | tuple):
        same_kind = type(ours) is type(theirs) and len(ours) == len(theirs)
        return same_kind and all(agree(a, b, rtol, atol) for a, b in zip(ours, theirs, strict=True))
    if isinstance(ours, dict):  # The constants that there are have OpenCL's values.
        shared = ours.keys() & theirs.keys()
        return bool(shared) and all(ours[name] == theirs[name] for name in shared)
    if isinstance(ours, np.ndarray):
        if not isinstance(theirs, np.ndarray) or (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
            return False
        return (
            np.allclose(ours, theirs, rtol, atol, True) if ours.dtype.kind in "fc" else (ours == theirs).all()
        )
    return np.isclose(ours, theirs, rtol, atol) if isinstance(ours, float) else ours == theirs


@pytest.mark.parametrize("name", OPENCL)
def test_against_pyopencl(results, name):
    if not importlib.util.find_spec("pyopencl") or not any("Portable" in d.platform for d in ik.devices()):
        pytest.skip("needs PyOpenCL and PoCL")
    ours, theirs = results(name, "cpu"), results(name)
    differing = [
        f"{text}: {ours[text][0]!r} against {value!r}"
        for text, (value, rtol, atol) in theirs.items()
        if not agree(ours[text][0], value, rtol, atol)
    ]
    assert not differing, "\n".join(differing)


def bits(value):
    """What is promised: all but a NaN's sign and payload."""
    if isinstance(value, list | tuple):
        return [bits(item) for item in value]
    if not isinstance(value, np.ndarray | np.generic | float):
        return value
    host = np.asarray(value)
    if host.dtype.names:
        return [bits(host[name]) for name in host.dtype.names]
    if host.dtype.kind == "c":
        return [bits(host.real), bits(host.imag)]
    if host.dtype.kind == "f":
        host = np.where(np.isnan(host), np.nan, host)
    return host.dtype, host.shape, host.tobytes()


@pytest.mark.parametrize("name", [*OPENCL, "cuda_programs.py"])
def test_every_device_gives_the_bits_of_one_cpu_thread(results, device, name):
    ours, wanted = results(name, device, ISOKERN_THREADS=3), results(name, "cpu", ISOKERN_THREADS=1)
    unseeded = {"dropout", "addresses"}
    assert ours.keys() - unseeded == wanted.keys() - unseeded
    assert [
        text for text in ours if text not in unseeded and bits(ours[text][0]) != bits(wanted[text][0])
    ] == []
