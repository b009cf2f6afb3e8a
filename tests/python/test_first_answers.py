"""On the CPU a new expression runs at once, and is compiled when that pays."""

import json
from pathlib import Path

import pytest

START = f"""
import json, sys
import numpy as np
import isokern as ik
sys.path.insert(0, {str(Path(__file__).parent)!r})
ik.set_default_device("cpu")
def kernels():
    return [ik.counters()[name] for name in ("compiles", "disk_cache_hits")]
"""
ORDINARY = """
import loops
for loop in loops.adam, loops.k_means, loops.kalman_filter:
    got = loop(ik, ik.asarray, 3, lambda *state: None)
    for ours, theirs in zip(got, loop(np, np.asarray, 3, lambda *state: None)):
        np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-9)
host = np.arange(60.0).reshape(3, 4, 5)
x = ik.asarray(host)
assert np.array_equal(x.transpose(2, 0, 1)[::2].get(), host.transpose(2, 0, 1)[::2])
x[1, ::2], host[1, ::2] = 7, 7
assert np.array_equal(ik.roll(x, 1, 1)[[2, 0]].get(), np.roll(host, 1, 1)[[2, 0]])
assert abs(float(ik.random.Philox(1).normal(10000).std()) - 1) < 0.05
print(json.dumps(kernels()))
"""
HOT = """
x = ik.asarray(np.arange(100_000) / 7)
sums, rounds = set(), 0
while kernels() == [0, 0] and rounds < 100_000:
    sums.add(float(ik.sin(x).sum()))
    rounds += 1
print(json.dumps([*kernels(), rounds, len(sums)]))
"""


@pytest.fixture
def fresh(python, tmp_path):
    def run(text, **settings):
        settings = {"ISOKERN_COMPILE": "", "ISOKERN_CACHE_DIR": tmp_path / "cache"} | settings
        return python("-c", START + text, **settings)

    return run


@pytest.mark.parametrize("settings", [{}, {"PATH": "/nonexistent", "ISOKERN_CXX": ""}], ids=["g++", "none"])
def test_ordinary_code_needs_no_compiler(fresh, tmp_path, settings):
    assert json.loads(fresh(ORDINARY, **settings)) == [0, 0]
    assert {path.suffix for path in tmp_path.glob("cache/*")} <= {".iktime"}  # Nor was the compiler tried.


def test_a_hot_loop_is_compiled_and_the_next_process_loads_it(fresh):
    compiles, loads, rounds, sums = json.loads(fresh(HOT))
    assert (compiles, loads, sums) == (1, 0, 1) and rounds > 1
    compiles, loads, later_rounds, sums = json.loads(fresh(HOT))
    assert (compiles, loads, sums) == (0, 1, 1) and later_rounds <= rounds


def test_short_runs_add_up_to_a_compile(fresh):
    text = """
import time
x, start = ik.asarray(np.arange(100_000) / 7), time.perf_counter()
while time.perf_counter() < start + 0.04:
    float(ik.sin(x).sum())
print(kernels())
"""
    assert any(json.loads(fresh(text)) == [1, 0] for _ in range(50))


def test_a_large_launch_compiles_at_once(fresh):
    text = "float(ik.random.Philox(1).normal(1 << 25).sum()); print(kernels())"
    assert json.loads(fresh(text, ISOKERN_THREADS=1)) == [1, 0]


def test_a_compiler_that_does_not_run_costs_only_time(fresh):
    text = "print([ik.random.Philox(1).normal(1 << 24).sum().item(), *kernels()])"
    want, _, _ = json.loads(fresh(text, ISOKERN_COMPILE="never"))
    assert json.loads(fresh(text, ISOKERN_CXX="false", ISOKERN_THREADS=1)) == [want, 0, 0]


def test_a_fused_run_is_one_launch_and_allocates_its_result(fresh):
    text = """
x, y = (ik.asarray(np.arange(1e6)) for _ in range(2))
before = ik.counters()
assert float(((x - y / 2) ** 2).mean()) > 0
print([ik.counters()[name] - before[name] for name in ("launches", "allocations", "allocated_bytes")])
"""
    assert json.loads(fresh(text, ISOKERN_COMPILE="never")) == [1, 1, 8]


def test_the_setting_forces_each_way(fresh):
    text = "float((ik.arange(5) * 2).sum()); print(kernels())"
    assert json.loads(fresh(text, ISOKERN_COMPILE="always")) == [1, 0]
    assert json.loads(fresh(text, ISOKERN_COMPILE="never")) == [0, 0]
    assert "use auto, always or never" in fresh(text, ISOKERN_COMPILE="yes", status=1)
    assert "install g++" in fresh(text, ISOKERN_COMPILE="always", ISOKERN_CXX="no-such-program", status=1)


def test_the_kernels_of_one_evaluation_compile_side_by_side(python, tmp_path):
    """This compiler goes on only once three of it are running."""
    compiler, running = tmp_path / "compiler", tmp_path / "running"
    compiler.write_text(
        f"#!/bin/sh\nif [ -d {running} ]; then touch {running}/$$\n"
        f'for k in $(seq 300); do [ $(ls {running} | wc -l) -ge 3 ] && exec c++ "$@"\n'
        "sleep 0.1; done; exit 1\n"
        'fi\nexec c++ "$@"\n'
    )
    compiler.chmod(0o755)
    code = """
import os, numpy as np, isokern as ik
host = np.arange(100)
x = ik.asarray(host, device="cpu")
ik.eval(x + 1)
os.mkdir("running")
before = ik.counters()["compiles"]
f = lambda x: x[:40] * (x[:70] % (x * x).sum()).max()
assert (f(x).get() == f(host)).all()
assert ik.counters()["compiles"] - before == 3
"""
    settings = {"ISOKERN_COMPILE": "always", "ISOKERN_THREADS": 4, "ISOKERN_CACHE_DIR": tmp_path / "cache"}
    python("-c", code, ISOKERN_CXX=compiler, **settings)
