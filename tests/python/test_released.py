"""The program that was written against release 0.1.0 still runs, and gives that release's bits."""

from pathlib import Path

import pytest

PROGRAM = Path(__file__).parents[1] / "released" / "program.py"


@pytest.fixture(autouse=True)
def its_one_trip_to_the_host(monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "ignore:numpy.median copies")


@pytest.mark.parametrize(
    "topics", ["names devices libraries", "arrays", "functions", "kernels", "bits", "stored", "grid"]
)
def test_the_released_program(python, device, topics):
    printed = python(PROGRAM, device, *topics.split())
    assert all(f"{topic} passed" in printed for topic in topics.split())


def test_the_released_program_with_the_default_way_to_compile(python):
    topics = ["names", "devices", "libraries", "arrays", "bits"]
    printed = python(PROGRAM, "cpu", *topics, ISOKERN_COMPILE="")
    assert all(f"{topic} passed" in printed for topic in topics)


def test_the_released_programs_transforms(python, device):
    assert "fft passed" in python(PROGRAM, device, "fft")
