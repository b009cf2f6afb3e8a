import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jobs import FAMILIES, Jobs, find_launcher, mpi4py_on

import isokern as ik

os.environ.setdefault("ISOKERN_COMPILE", "always")  # The tests' arrays are too small to earn a kernel.
NAMES = os.environ.get("ISOKERN_TEST_DEVICES")
DEVICES = [ik.device(name) for name in NAMES.split(",")] if NAMES else ik.devices()


def pytest_collection_modifyitems(items):
    """With ISOKERN_TEST_PART=k/n, every n-th test from the k-th on, so that a slow file runs side by side."""
    part, parts = map(int, os.environ.get("ISOKERN_TEST_PART", "1/1").split("/"))
    items[:] = items[part - 1 :: parts]


@pytest.fixture(params=DEVICES, ids=str)
def device(request):
    """Each device in turn."""
    return request.param


@pytest.fixture(params=[d for d in DEVICES if d.is_gpu or d == DEVICES[0]], ids=str)
def main_device(request):
    """The first device and every GPU: for tests of many kernels that depend little on the back end."""
    return request.param


@pytest.fixture
def all_devices():
    return DEVICES


@pytest.fixture
def cuda():
    found = [d for d in DEVICES if d.kind == "cuda"]
    return found[0] if found else pytest.skip("needs a CUDA device")


@pytest.fixture
def build():
    """The build folder, which has the C++ programs."""
    return Path(os.environ.get("ISOKERN_BUILD") or pytest.skip("needs the build folder in ISOKERN_BUILD"))


@pytest.fixture
def python(tmp_path):
    """Runs a fresh interpreter in the test's own folder, and returns its output."""
    paths = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]

    def run(*words, status=0, start_only=False, **settings):
        env = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), **{k: str(v) for k, v in settings.items()}}
        process = subprocess.Popen(
            [sys.executable, *map(str, words)],
            cwd=tmp_path,
            env=env,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=start_only,
        )
        if start_only:
            return process
        output = process.communicate(timeout=600)[0]
        assert process.returncode == status and "HostFallbackWarning" not in output, output
        return output

    return run


@pytest.fixture
def job(tmp_path, tmp_path_factory):
    """Starts jobs with the MPI that isokern was built with."""
    jobs = Jobs(tmp_path, find_launcher(os.environ.get("ISOKERN_TEST_MPIEXEC") or "mpirun"))
    if all(shutil.which(launcher) for launcher, *_ in FAMILIES.values()):
        jobs.settings = mpi4py_on(jobs.family, tmp_path_factory.mktemp("mpi"))
    return jobs
