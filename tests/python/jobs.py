"""Starts programs under mpirun."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest


def family_of(launcher):
    said = subprocess.run([launcher, "--version"], capture_output=True, text=True, check=True).stdout
    return "MPICH" if "HYDRA" in said else "Open MPI"


# Debian's names for each MPI's launcher and library, and the library's own.
FAMILIES = {
    "MPICH": ("mpiexec.mpich", "libmpich.so.12", "libmpi.so.12"),
    "Open MPI": ("mpiexec.openmpi", "libmpi.so.40", "libmpi.so.40"),
}


class Jobs:
    def __init__(self, folder, launcher, **settings):
        self.folder, self.launcher, self.family = folder, launcher, family_of(launcher)
        self.settings = settings

    def start(self, ranks, *words):
        settings = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", **self.settings}
        settings["HWLOC_COMPONENTS"] = "-opencl"
        settings["PYTHONPATH"] = os.pathsep.join(os.path.abspath(path) for path in sys.path)
        crowded = ["--oversubscribe"] if self.family == "Open MPI" else []
        launcher = [self.launcher, *crowded, "-n", ranks] if ranks else []
        return subprocess.Popen(
            [*map(str, [*launcher, *words])],
            cwd=self.folder,
            env={**os.environ, **settings},
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def __call__(self, ranks, *words, fails=False):
        process = self.start(ranks, *words)
        try:
            output = process.communicate(timeout=300)[0]
        finally:
            process.terminate()
        assert (process.returncode != 0) == fails, output
        return output


def find_launcher(name):
    if not shutil.which(name):
        assert not os.environ.get("CI"), f"CI must have {name}"
        pytest.skip(f"needs {name}")
    return name


def mpi4py_on(family, folder):
    """Settings that choose an MPI for mpi4py's wheel, which knows the library by another name than Debian."""
    _, installed, wanted = FAMILIES[family]
    link = folder / wanted
    link.symlink_to(Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), installed))
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    return {"MPI4PY_LIBMPI": wanted, "LD_LIBRARY_PATH": path}
