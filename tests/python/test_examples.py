"""The examples, run small. Each checks its own answer, and its exit status says so."""

import os
import subprocess
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
ON_ONE_DEVICE = {
    "bounding_box": "--points 20000",
    "cell_vectors": "--cells 1000",
    "fft_rate": "--batch 3",
    "hot_plate": "--grid 12 9 --time 0.2",
    "image_statistics": "--side 300",
    "losses": "--batch 1000",
    "nbody": "--side 12 --steps 30",
    "option_price": "--paths 20000 --steps 10",
    "poisson": "--grid 8 9 10",
    "preheating": "--grid 8 9 10 --steps 4",
    "qubit": "--qubits 10",
    "sandpile": "--grains 500",
    "scalar_fields": "--grid 8 9 10 --steps 5",
    "sort_race": "--up-to 13",
    "standing_wave": "--grid 32 24 8 --steps 20",
    "step_size_control": "--size 1000",
    "wave": "--grid 8 9 10 --steps 5",
}
ACROSS_DEVICES = {
    "ellipse_fit": "--points 256",
    "function_chain": "--size 1000",
    "host_against_device": "--size 5000",
    "solvers": "--size 50",
}
DRAWN = {"ellipse_fit", "hot_plate", "nbody", "preheating", "sandpile", "sort_race", "standing_wave", "wave"}
PRINT_TIMES = {"function_chain"}
MANY_KERNELS = {"hot_plate", "nbody", "preheating"}  # They compile only what pays.


@pytest.fixture
def example(python, tmp_path):
    """Runs the Python program and any C++ twin, which must print the same, and returns the output."""

    def run(name, *words, draws=False):
        draws = draws and name in DRAWN and present(find_spec("matplotlib"), "matplotlib", "the picture")
        settings = {"ISOKERN_COMPILE": "auto"} if name in MANY_KERNELS else {}
        output = python(
            EXAMPLES / f"{name}.py", *words, *(["--picture", "out.png"] if draws else []), **settings
        )
        if draws:
            assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
        has_twin = (EXAMPLES / f"{name}.cpp").exists()
        if has_twin and present("ISOKERN_BUILD" in os.environ, "ISOKERN_BUILD", "the C++ twin"):
            twin = cpp(name, *words)
            assert twin.returncode == 0, twin.stdout + twin.stderr
            lines = twin.stdout.splitlines()
            compared = [line for line in lines if name not in PRINT_TIMES or line.startswith("ok")]
            assert compared and set(compared) <= set(output.splitlines())
        return output

    return run


def present(found, needed, part):
    if not found:
        warnings.warn(f"without {needed}, {part} is not checked", stacklevel=2)
    return found


def cpp(name, *words):
    program = Path(os.environ["ISOKERN_BUILD"], "examples", name)
    return subprocess.run([program, *map(str, words)], capture_output=True, text=True, timeout=600)


def test_every_example_is_run_and_listed():
    names = {path.stem for path in EXAMPLES.glob("*.*p[yp]")} - {"common"}
    assert names == {*ON_ONE_DEVICE, *ACROSS_DEVICES}
    table = (EXAMPLES / "README.md").read_text()
    assert {path.name for path in EXAMPLES.glob("*.*p[yp]") if path.name not in table} == set()


@pytest.mark.parametrize("name", ON_ONE_DEVICE)
def test_on_one_device(example, name, main_device):
    words = ON_ONE_DEVICE[name].split()
    output = example(name, *words, "--device", main_device.name, draws=not main_device.is_gpu)
    assert ("step 5 of 5" if name == "wave" else "ok: ") in output


@pytest.mark.parametrize("name", ACROSS_DEVICES)
def test_across_devices(example, name, all_devices):
    names = [device.name for device in all_devices]
    output = example(name, *ACROSS_DEVICES[name].split(), "--device", *names, draws=True)
    assert "ok: " in output and all(each in output for each in names)


def test_an_ellipse_from_a_file(example, tmp_path):
    angle = np.linspace(0, 6.2, 300)
    points = np.c_[1 + 5 * np.cos(angle), 2 + 4 * np.sin(angle)]
    np.savetxt(tmp_path / "p.csv", points, delimiter=";", header="X;Y", comments="")
    output = example("ellipse_fit", "--csv", tmp_path / "p.csv", "--noise", 0, "--device", "cpu")
    found = output.translate(str.maketrans("(),", "   ")).split()
    np.testing.assert_allclose([float(word) for word in found if "." in word], [5, 4, 2, -2, 2], atol=1e-3)


def test_a_wrong_answer_and_wrong_flags(python):
    too_few = ["--points", 2, "--device", "cpu"]
    assert "WRONG: it recovers" in python(EXAMPLES / "ellipse_fit.py", *too_few, status=1)
    assert "cpu" in python(EXAMPLES / "qubit.py", "--device", "abacus", status=2)


def test_a_wrong_answer_and_wrong_flags_in_cpp(build):
    too_few = ["--points", 2, "--device", "cpu"]
    for words, message in [
        (too_few, "WRONG: it recovers"),
        (["--points", "1.5"], "whole numbers"),
        (["--points"], "one value"),
        (["--size", 3], "[--points N]"),
    ]:
        failed = cpp("ellipse_fit", *words)
        assert failed.returncode == 1 and message in failed.stderr
