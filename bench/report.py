"""Turns the measured times into verdicts, Markdown tables and charts.

python bench/report.py RESULTS.json  prints the tables of an earlier run again.
"""

import json
import sys
from pathlib import Path
from typing import Any

from targets import TARGETS

Results = dict[str, Any]
OURS = ("isokern", "isokern C++", "isokern native")


def verdicts(device: Results, results: Results) -> list[Results]:
    cuda = next((d["ms"] for d in results["devices"] if d["class"] == "cuda"), {})
    rows = []
    for workload, peer, bound, side in TARGETS[device["class"]]:
        if workload not in device["ms"]:
            continue
        times = device["ms"][workload] | {
            "1 s": 1000,
            "1 ms": 1,
            "isokern on CUDA": cuda.get(workload, {}).get(side),
        }
        ours, theirs = times.get(side), times.get(peer)
        ratio = ours / theirs if ours and theirs else None
        verdict = "not measured" if ratio is None else "met" if ratio <= bound else "**missed**"
        rows.append(
            {
                "workload": workload,
                "side": side,
                "peer": peer,
                "bound": bound,
                "ratio": ratio,
                "verdict": verdict,
            }
        )
    return rows


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}" if value >= 1000 else f"{value:.3g}"


def mark(row: Results) -> str:
    side = "" if row["side"] == "isokern" else "C++ "
    return f"{side}{number(row['ratio'])}x {row['peer']} ({number(row['bound'])}) {row['verdict']}"


def tables(results: Results) -> str:
    lines = []
    for device in results["devices"]:
        lines += [f"### {device['name']}: {device['model']}", ""]
        lines += [
            "| workload | Python | C++ | over native | peers | ours over the peer (target) |",
            "|" + " --- |" * 6,
        ]
        judged = verdicts(device, results)
        for workload, times in device["ms"].items():
            native = times["isokern"] / times["isokern native"] if "isokern native" in times else None
            peers = "; ".join(f"{name} {number(ms)}" for name, ms in times.items() if name not in OURS)
            marks = "; ".join(mark(row) for row in judged if row["workload"] == workload)
            cells = (
                workload,
                number(times.get("isokern")),
                number(times.get("isokern C++")),
                number(native),
                peers,
                marks,
            )
            lines.append("| " + " | ".join(cells) + " |")
        lines.append("")
    return "\n".join(lines)


def draw(results: Results, folder: Path) -> None:
    import matplotlib

    matplotlib.use("Agg")
    from matplotlib import pyplot, ticker

    devices = results["devices"]
    figure, panels = pyplot.subplots(
        1, len(devices), figsize=(5.5 * len(devices), 6), squeeze=False, layout="constrained"
    )
    for panel, device in zip(panels[0], devices, strict=True):
        bars = {}
        for workload, times in device["ms"].items():
            peers = {
                name: ms
                for name, ms in times.items()
                if name not in (*OURS, "copy", "limit", "fill", "cudaMemcpy")
            }
            if peers and "isokern" in times:
                best = min(peers, key=peers.__getitem__)
                bars[f"{workload} / {best}"] = peers[best] / times["isokern"]
        colors = ["#2a7ab9" if gain >= 1 else "#d9822b" for gain in bars.values()]
        drawn = panel.barh(list(bars), [gain - 1 for gain in bars.values()], left=1, color=colors)
        panel.bar_label(drawn, [f"{gain:.2f}" for gain in bars.values()], padding=3, fontsize=8)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set(xscale="log", xlabel="fastest peer's time / isokern's, from Python")
        panel.set_xlim(min(bars.values(), default=1) / 2, max(bars.values(), default=1) * 2.5)
        panel.xaxis.set(major_formatter=ticker.ScalarFormatter(), minor_formatter=ticker.NullFormatter())
        panel.set_title(f"{device['name']}: {device['model']}"[:48], fontsize=10)
        panel.invert_yaxis()
    figure.savefig(folder / "speed.png", dpi=90)

    swept = [device for device in devices if device.get("sweep")]
    if not swept:
        return
    figure, panels = pyplot.subplots(
        len(swept), 4, figsize=(14, 3.2 * len(swept)), squeeze=False, layout="constrained"
    )
    for row, device in zip(panels, swept, strict=True):
        for panel, (workload, sides) in zip(row, device["sweep"].items(), strict=True):
            for name, points in sides.items():
                panel.loglog([n for n, _ in points], [1e-6 * n / ms for n, ms in points], ".-", label=name)
            panel.set_xscale("log", base=2)
            panel.set(title=f"{workload} on {device['name']}", xlabel="items", ylabel="10^9 items/s")
            panel.legend()
    figure.savefig(folder / "sweep.png", dpi=70)


if __name__ == "__main__":
    print(tables(json.loads(Path(sys.argv[1]).read_text())))
