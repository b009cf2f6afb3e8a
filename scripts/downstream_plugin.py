"""What other packages' tests need from pytest in order to run offline, whichever PyOpenCL they get.

- A test is skipped at the moment that it would download something.
- silx's tests take SciPy's picture of a staircase as their input, so they get a made-up one.
- boxtree's tests take a fixture from a newer arraycontext than PyPI has.
- boxtree's kernels need NumPy 1's `repr`.
"""

import importlib
import sys
from typing import Any

import numpy as np
import pytest
import scipy.datasets
import scipy.ndimage


def skip_downloads(event: str, details: Any) -> None:
    if event == "urllib.Request":
        pytest.skip("it downloads data", allow_module_level=True)


def picture() -> Any:
    blobs = scipy.ndimage.gaussian_filter(np.random.default_rng(0).random((512, 512)), 4)
    return np.interp(blobs, (blobs.min(), blobs.max()), (0, 255)).astype(np.uint8)


def add_array_contexts() -> None:
    package, fixtures = map(importlib.import_module, ("arraycontext", "arraycontext.pytest"))
    cl = importlib.import_module("pyopencl")

    def generator(factories: Any) -> Any:
        def generate(metafunc: Any) -> None:
            def make() -> Any:
                return factories[0].actx_class(cl.CommandQueue(cl.create_some_context(False)))

            if "actx_factory" in metafunc.fixturenames:
                metafunc.parametrize("actx_factory", [make])

        return generate

    vars(package)["pytest_generate_tests_for_array_contexts"] = generator
    vars(fixtures)["_PytestPyOpenCLArrayContextFactoryWithClass"] = object
    vars(fixtures)["register_pytest_array_context_factory"] = lambda name, factory: None


def pytest_configure(config: Any) -> None:
    if any("boxtree" in argument for argument in config.args):
        add_array_contexts()
        np.set_printoptions(legacy="1.25")


scipy.datasets.ascent = picture
sys.addaudithook(skip_downloads)
