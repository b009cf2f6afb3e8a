"""What the libraries show to the dynamic linker."""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ISOKERN_BUILD", Path(__file__).parents[2] / "build"))
LIBRARIES = ["isokern", "isokern_fft", "isokern_grid"]


def output(*words, library):
    return subprocess.check_output([*words, BUILD / f"lib{library}.so"], text=True)


def symbols(library, *flags):
    lines = output("nm", "--defined-only", "--demangle", *flags, library=library).splitlines()
    return {name: kind for _, kind, name in (line.split(" ", 2) for line in lines)}


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_has_a_version_and_exports_only_its_own(library):
    assert f"[lib{library}.so.0]" in output("readelf", "--dynamic", library=library)
    exported = symbols(library, "--dynamic")
    assert exported and [name for name in exported if not re.search("isokern|ik_", name)] == []


def test_the_inside_is_hidden_and_exceptions_are_not():
    exported, everything = symbols("isokern", "--dynamic"), symbols("isokern")
    assert "typeinfo for isokern::ValueError" in exported
    for inside in "isokern::interpreter::", "isokern::cpu::", "isokern::codegen::":
        assert any(name.startswith(inside) for name in everything)
        assert [name for name in exported if name.startswith(inside)] == []


@pytest.mark.parametrize("library", LIBRARIES[1:])
def test_no_hidden_variable_exists_twice(library):
    """A header's `inline` or `static` variable would, if it lacked the mark of core/internal.hpp."""

    def hidden_variables(name):
        return {name for name, kind in symbols(name).items() if kind == "b" and name.startswith("isokern::")}

    own = hidden_variables("isokern")
    assert own and own & hidden_variables(library) == set()
