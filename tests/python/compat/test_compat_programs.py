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

    def run(name, device=None):
        if device is None:
            python(PROGRAMS / name, PYOPENCL_CTX="portable")
        else:
            python("-m", "isokern.compat", PROGRAMS / name, ISOKERN_DEVICE=device)
        return pickle.loads((tmp_path / "results.pickle").read_bytes())

    return run


def agree(ours, theirs, rtol=0, atol=0):
    if isinstance(ours, list | tuple):
        same_kind = type(ours) is type(theirs) and len(ours) == len(theirs)
        return same_kind and all(agree(a, b, rtol, atol) for a, b in zip(ours, theirs, strict=True))
    if isinstance(ours, dict):  # The constants that there are have OpenCL's values.
        return all(theirs.get(name, value) == value for name, value in ours.items())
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


@pytest.mark.parametrize("name", [*OPENCL, "cuda_programs.py"])
def test_every_device_gives_the_cpus_bits(results, main_device, name):
    ours = results(name, main_device)
    cpus = ours if main_device.kind == "cpu" else results(name, "cpu")
    unseeded = ("dropout", "addresses")
    assert ours
    assert [text for text in ours if text not in unseeded and not agree(ours[text][0], cpus[text][0])] == []
