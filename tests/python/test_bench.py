import json
from pathlib import Path


def test_the_benchmark_checks_measures_and_judges(python, tmp_path):
    script = Path(__file__).parents[2] / "bench" / "run.py"
    python(script, "--device", "cpu", "--shrink", 8, "--sweep", 8, "--out", tmp_path, "sum", "wave step")
    (cpu,) = json.loads((tmp_path / "results.json").read_text())["devices"]
    times = cpu["ms"]["sum"]
    ratios = [row["ratio"] for row in cpu["targets"] if (row["workload"], row["peer"]) == ("sum", "NumPy")]
    assert ratios == [times["isokern"] / times["NumPy"]]
    assert set(cpu["sweep"]) == {"map", "sum", "scan", "sort"}
