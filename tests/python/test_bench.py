import json
from pathlib import Path

import numpy as np
import pytest

import isokern as ik

BENCH = Path(__file__).parents[2] / "bench"


def test_the_benchmark_checks_measures_and_judges(python, tmp_path):
    script = BENCH / "run.py"
    python(script, "--device", "cpu", "--shrink", 8, "--sweep", 8, "--out", tmp_path, "sum", "wave step")
    (cpu,) = json.loads((tmp_path / "results.json").read_text())["devices"]
    times = cpu["ms"]["sum"]
    ratios = [row["ratio"] for row in cpu["targets"] if (row["workload"], row["peer"]) == ("sum", "NumPy")]
    assert ratios == [times["isokern"] / times["NumPy"]]
    assert set(cpu["sweep"]) == {"map", "sum", "scan", "sort"}
    assert "no workload 'summ'" in python(script, "--shrink", 8, "--out", tmp_path, "summ", status=1)


@pytest.fixture
def ours(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    return __import__("ours")


def test_the_checks_tell_work_from_its_likeness(ours, main_device):
    checks = __import__("checks")
    data = ours.Data(main_device, 8)
    works = ours.libraries(data, main_device)[0].works
    a, b, keys, rows = (ik.asarray(x, device=main_device) for x in (data.a, data.b, data.keys, data.rows))
    evened = ik.sort(keys)
    gap = int(ik.diff(evened[:100]).argmax())
    evened[gap] += 1
    evened[gap + 1] -= 1
    likenesses = {
        "wave step": ours.wave_start((data.wave_side,) * 3, main_device),
        "chain": (a + b)[: data.chain],
        "chain expression": (a + b)[: data.chain],
        "uniform": ik.full_like(a, 0.5),
        "normal": (a - 0.5) * 12**0.5,
        "sort": evened,
        "sort rows": (rows, ik.argsort(rows)),
    }
    for workload, likeness in likenesses.items():
        assert checks.is_right(workload, works[workload](), data), workload
        assert not checks.is_right(workload, likeness, data), workload


def test_a_peer_with_another_result_is_noticed(ours):
    checks, data = __import__("checks"), ours.Data(ik.device("cpu"), 8)
    ordered, wrong = np.sort(data.keys), data.b[: data.n // 2]
    for workload, own, theirs in [
        ("sort", ordered, ordered + np.uint32(1)),
        ("sum", data.a.sum(), wrong.sum()),
        ("argmin", data.a.argmin(), data.a.argmax()),
        ("uniform", data.a, wrong**2),
        ("chain", data.a, wrong),
        ("stencil", data.field, data.field + 1e-9),
    ]:
        own, theirs = (checks.sample(x, np.asarray) for x in (own, theirs))
        assert checks.peer_agrees(workload, own, own, data), workload
        assert not checks.peer_agrees(workload, theirs, own, data), workload


def test_everyday_and_whole_programs_are_checked_and_measured(python, tmp_path):
    words = "--device", "cpu", "--shrink", 10, "--peer", "NumPy"
    file = tmp_path / "everyday.json"
    python(BENCH / "everyday.py", *words, "--json", file, "sobel", "slope", ISOKERN_COMPILE="never")
    assert "| **everyday** | 2 |" in python(BENCH / "report.py", file)
    assert "| conjugate gradients | NumPy |" in python(BENCH / "whole.py", *words, "conjugate gradients")


def test_the_replay_benchmark_checks_and_measures(python):
    assert "isokern against NumPy" in python(BENCH / "replay.py", "--device", "cpu")


def test_the_grid_benchmark_measures(python):
    words = "--device", "cpu", "--sides", 8, "--only", "multigrid"
    assert "12 cycles met" in python(BENCH / "grids.py", *words, ISOKERN_COMPILE="never")
