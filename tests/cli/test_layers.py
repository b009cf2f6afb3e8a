"""Each folder includes only the layers beneath it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ALLOWED = {
    "src/core": set(),
    "src/runtime": {"core"},
    "src/backends": {"core", "runtime", "device"},
    "src/language": {"core"},
    "src/codegen": {"core", "language"},
    "src/primitives": {"core", "runtime", "language", "codegen", "device"},
    "src/graph": {"core", "runtime", "language", "codegen", "primitives"},
    "src/ops": {"core", "runtime", "language", "codegen", "primitives", "graph", "device"},
    "src/kernels": {"core", "runtime", "language", "codegen", "primitives", "graph"},
    "src/io": {"core"},
    "src/fft": {"core", "runtime", "primitives", "graph"},
    "src/jit": {"core", "runtime", "graph"},
    "src/grid": {"core", "runtime", "language", "codegen", "primitives", "graph", "io", "fft"},
    "include": set(),
    "cli": set(),
    "python": set(),
    "examples": set(),
    "bench": set(),
}


@pytest.mark.parametrize("folder", ALLOWED)
def test_includes_follow_the_arrows(folder):
    layers = {path.name for path in (ROOT / "src").iterdir()}
    allowed = ALLOWED[folder] | {Path(folder).name}
    wrong = [
        f"{path.relative_to(ROOT)} includes {name}"
        for path in (ROOT / folder).rglob("*.[ch]pp")
        for name in re.findall(r'^#include "(\S+)"', path.read_text(), re.M)
        if name.startswith("../") or name.split("/")[0] in layers - allowed
    ]
    assert not wrong


def test_every_layer_has_a_rule():
    assert {f"src/{path.parent.name}" for path in ROOT.glob("src/*/*.*")} - {"src/device"} <= set(ALLOWED)
