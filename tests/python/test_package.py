"""The package as a whole: its names, its manual, and Ctrl-C."""

import ast
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

import isokern as ik

ROOT = Path(__file__).parents[2]

ARRAY_API = """abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype atan atan2
    atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor bool
    broadcast_arrays broadcast_to can_cast ceil clip complex128 complex64 concat conj copysign cos cosh
    count_nonzero cumulative_prod cumulative_sum diff divide e empty empty_like equal exp expand_dims expm1
    eye finfo flip float32 float64 floor floor_divide from_dlpack full full_like greater greater_equal hypot
    iinfo imag inf int16 int32 int64 int8 isdtype isfinite isinf isnan less less_equal linspace log log10
    log1p log2 logaddexp logical_and logical_not logical_or logical_xor matmul matrix_transpose max maximum
    mean meshgrid min minimum moveaxis multiply nan negative newaxis nextafter nonzero not_equal ones
    ones_like permute_dims pi positive pow prod real reciprocal remainder repeat reshape result_type roll
    round searchsorted sign signbit sin sinh sort sqrt square squeeze stack std subtract sum take
    take_along_axis tan tanh tensordot tile tril triu trunc uint16 uint32 uint64 uint8 unique_all
    unique_counts unique_inverse unique_values unstack var vecdot where zeros zeros_like""".split()


def test_the_array_api_names_exist():
    assert [name for name in ARRAY_API if not hasattr(ik, name)] == []
    assert ik.empty(1, device="cpu").__array_namespace__() is ik


def test_the_stubs_name_what_the_module_has():
    body = ast.parse(Path(ik.__file__).with_name("_core.pyi").read_text()).body

    def declared(nodes):
        names = {
            getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", "_") for node in nodes
        }
        return {name for name in names if not name.startswith("_")}

    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    assert declared(body) == public(ik._core)
    for node in body:
        if isinstance(node, ast.ClassDef):
            assert declared(node.body) == public(getattr(ik._core, node.name)), node.name


def test_public_names_are_documented():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    names = [name for name in vars(ik) if not name.startswith("_") and name != "compat"]
    assert [name for name in names if not re.search(rf"\b{name}\b", manual)] == []
    assert [name for name in names if callable(getattr(ik, name)) and not getattr(ik, name).__doc__] == []


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if code_of(page, "python")], ids=lambda page: page.name
)
def test_the_manuals_examples_run(python, tmp_path, page):
    """A comment after `print(...)` is the line that it prints."""
    blocks = code_of(page, "python")
    (tmp_path / "page.py").write_text("\n".join(blocks))
    printed = python("page.py").splitlines()
    for promised in re.findall(r"^print\(.*\) +# prints (.*)$", "\n".join(blocks), re.M):
        assert promised in printed


@pytest.mark.skipif("ISOKERN_BUILD" not in os.environ, reason="needs the build folder")
def test_the_manuals_cpp_program_runs(tmp_path):
    build = Path(os.environ["ISOKERN_BUILD"]).resolve()
    (program,) = code_of(ROOT / "docs" / "cpp-api.md", "cpp")
    (tmp_path / "page.cpp").write_text(program)
    link = [f"-L{build}", f"-Wl,-rpath,{build}", "-lisokern"]
    command = ["c++", "-std=c++20", f"-I{ROOT / 'include'}", "page.cpp", "-o", "page", *link]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=600)
    assert subprocess.run([tmp_path / "page"], timeout=600).returncode == 0


def test_the_command(python):
    assert "cpu" in python("-m", "isokern", "devices")


def group_members(group):
    members = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, rest = path.read_text().split("(", 1)[1].rsplit(")", 1)
        except OSError:
            continue
        if int(rest.split()[2]) == group and rest.split()[0] != "Z":
            members[int(path.parent.name)] = name
    return members


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


ENDLESS = """
import itertools, signal, sys, isokern as ik
signal.signal(signal.SIGINT, signal.default_int_handler)
x = ik.asarray([1.0] * 1000, device="cpu")
for k in itertools.count():
    ik.ElementwiseKernel("double *x", f"x[i] = sin(x[i]) + {k if sys.argv[1] == 'compiling' else 0}")(x)
    if k == 0:
        print("running", flush=True)
"""


@pytest.mark.parametrize("doing", ["compiling", "computing"])
@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["terminal", "kill"])
def test_ctrl_c_leaves_nothing_behind(python, tmp_path, doing, send):
    scratch, cache = tmp_path / "scratch", tmp_path / "cache"
    scratch.mkdir()
    process = python("-c", ENDLESS, doing, start_only=True, TMPDIR=scratch, ISOKERN_CACHE_DIR=cache)
    try:
        assert process.stdout.readline() == "running\n"
        if doing == "compiling":
            wait_until(lambda: len(group_members(process.pid)) > 2)
        send(process.pid, signal.SIGINT)
        assert process.communicate(timeout=120)[0].endswith("KeyboardInterrupt\n")
    finally:
        process.kill()
    wait_until(lambda: not group_members(process.pid))
    assert list(scratch.iterdir()) == []
    assert [path for path in cache.rglob("*") if path.name.startswith(".")] == []
