import json
from pathlib import Path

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
        assert ours.is_right(workload, works[workload](), data), workload
        assert not ours.is_right(workload, likeness, data), workload


def test_the_replay_benchmark_checks_and_measures(python):
    assert "plain against NumPy" in python(BENCH / "replay.py", "--device", "cpu")


def test_the_grid_benchmark_measures(python):
    words = "--device", "cpu", "--sides", 8, "--only", "multigrid"
    assert "12 cycles met" in python(BENCH / "grids.py", *words, ISOKERN_COMPILE="never")
