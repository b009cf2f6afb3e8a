"""The trial of the CPU's compiler."""

import shlex
import shutil

import numpy as np
import pytest

# 1.25 rounds to 1, unless the compiler cancels the two large terms.
ROUNDING = (
    "run",
    "(x[i] + 8388608.0f) - 8388608.0f",
    "--reduce",
    "a + b",
    "--in",
    "x=x.npy",
    "--device",
    "cpu",
)


@pytest.fixture
def compiler(tmp_path):
    """Makes the settings for a g++ that logs its calls, and has the last word on flags."""
    np.save(tmp_path / "x.npy", np.float32([1.25, 1.25]))

    def make(flags=""):
        path = tmp_path / "wrapped-g++"
        log = shlex.quote(str(tmp_path / "calls"))
        path.write_text(f'#!/bin/sh\necho >> {log}\nexec {shutil.which("g++")} "$@" {flags}\n')
        path.chmod(0o755)
        return {"ISOKERN_CXX": path, "ISOKERN_CXXFLAGS": "", "ISOKERN_CACHE_DIR": tmp_path / "cache"}

    return make


def cpu_row(isokern, env):
    return isokern.json("devices", env=env)["devices"][0]


def test_the_verdict_is_cached(isokern, compiler, tmp_path):
    env = compiler()
    assert cpu_row(isokern, env)["same_bits"]
    calls = (tmp_path / "calls").read_text()
    assert calls and cpu_row(isokern, env)["same_bits"]
    assert (tmp_path / "calls").read_text() == calls


@pytest.mark.parametrize(
    "flags", ["-ffast-math", "-fassociative-math -fno-signed-zeros", "-ffinite-math-only"]
)
def test_a_failure_moves_to_safer_flags(isokern, compiler, flags):
    env = compiler() | {"ISOKERN_CXXFLAGS": flags}
    assert isokern.json(*ROUNDING, env=env)["result"] == 2
    assert cpu_row(isokern, env)["same_bits"]


def test_a_compiler_that_no_flag_mends_is_named(isokern, compiler):
    env = compiler("-O2 -ffinite-math-only")
    for _ in "the trial", "its cached verdict":
        _, warning = isokern.start(*ROUNDING, env=env).communicate()
        assert "warning" in warning and "wrapped-g++ gets wrong: comparisons with NaN" in warning
    assert not cpu_row(isokern, env)["same_bits"]
    assert "gets wrong: comparisons with NaN" in isokern("devices", env=env)


def test_strict_mode_refuses_such_a_compiler(isokern, compiler):
    process = isokern.start(*ROUNDING, env=compiler("-O2 -ffinite-math-only") | {"ISOKERN_STRICT": 1})
    _, error = process.communicate()
    assert process.returncode != 0 and "strict mode: cpu" in error and "comparisons with NaN" in error
