"""Turns the times that run.py and everyday.py measured into verdicts, Markdown tables and charts."""

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

from targets import TARGETS

import isokern as ik

Results = dict[str, Any]
OURS = ("isokern", "isokern C++", "isokern native")
LIMITS = ("copy", "limit", "fill", "cudaMemcpy")  # These show what the memory allows, and are no peers.
OWN_TARGETS = ("scatters and selection", "products")  # Topics outside the everyday figure.


def heading(device: ik.Device) -> Results:
    kind = "opencl gpu" if device.kind == "opencl" and device.is_gpu else device.kind
    model = f"{device.model}, {ik.cpu_threads()} threads" if kind == "cpu" else device.model
    return {"name": device.name, "class": kind, "model": model}


def best_peer(times: dict[str, float], others: tuple[str, ...] = LIMITS) -> str | None:
    return min((name for name in times if name not in OURS + others), key=times.__getitem__, default=None)


def ratios(device: Results) -> dict[str, float]:
    """Our time over the best peer's, where there is one."""
    return {name: ms["isokern"] / ms[peer] for name, ms in device["ms"].items() if (peer := best_peer(ms))}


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
        verdict = "not measured" if ratio is None else "met" if ratio <= bound else "missed"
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


def table(*titles: str) -> list[str]:
    return ["| " + " | ".join(titles) + " |", "|" + " --- |" * len(titles)]


def row(workload: str, times: dict[str, float]) -> str:
    peer, own = best_peer(times) or best_peer(times, ()), times["isokern"]
    beside = f"{peer} {number(times[peer])} | {own / times[peer]:.2f}" if peer else "|"
    return f"| {workload} | {number(own)} | {beside} |"


def topics(device: Results) -> str:
    every, groups = ratios(device), dict(device["topics"])
    groups["**everyday**"] = [
        name for key, names in groups.items() if key not in OWN_TARGETS for name in names
    ]
    lines = table("topic", "programs", "we are first", "geometric mean", "worst")
    for title, names in groups.items():
        if own := {name: every[name] for name in names if name in every}:
            worst, wins = max(own, key=own.__getitem__), sum(ratio < 1 for ratio in own.values())
            mean = statistics.geometric_mean(own.values())
            lines.append(f"| {title} | {len(own)} | {wins} | {mean:.2f} | {worst}, {own[worst]:.2f} |")
    return "\n".join(lines)


def tables(results: Results) -> str:
    lines = []
    for device in results["devices"]:
        lines += [f"### {device['name']}: {device['model']}", ""]
        if "topics" in device:
            lines += [topics(device), ""]
            continue
        lines += table("workload", "ms", "best peer", "ratio")
        lines += [*(row(workload, times) for workload, times in device["ms"].items()), ""]
        lines += [
            f"- Missed: {each['workload']}, {each['side']} at {number(each['ratio'])}x {each['peer']}"
            f" ({number(each['bound'])})"
            for each in verdicts(device, results)
            if each["verdict"] == "missed"
        ] + [""]
    return "\n".join(lines)


def draw_bars(panel: Any, device: Results) -> None:
    from matplotlib import ticker

    outside = [name for key in OWN_TARGETS for name in device.get("topics", {}).get(key, [])]
    gains = sorted((1 / ratio, name) for name, ratio in ratios(device).items() if name not in outside)
    drawn = panel.barh(
        [f"{name} / {best_peer(device['ms'][name])}" for _, name in gains],
        [gain - 1 for gain, _ in gains],
        left=1,
        color=["#2a7ab9" if gain >= 1 else "#d9822b" for gain, _ in gains],
    )
    panel.bar_label(drawn, [f"{gain:.2f}" for gain, _ in gains], padding=3, fontsize=8)
    panel.axvline(1, color="black", linewidth=0.8)
    panel.set(xscale="log", xlabel="fastest peer's time / isokern's, from Python", ylim=(-1, len(gains)))
    if gains:
        panel.set_xlim(gains[0][0] / 2, gains[-1][0] * 2.5)
    panel.xaxis.set(major_formatter=ticker.FormatStrFormatter("%g"), minor_formatter=ticker.NullFormatter())
    panel.tick_params(labelsize=8)
    panel.set_title(f"{device['name']}: {device['model']}"[:48], fontsize=10)


def draw(results: Results, folder: Path) -> None:
    import matplotlib

    matplotlib.use("Agg")
    from matplotlib import pyplot

    devices = results["devices"]
    size = 5.5 * len(devices), 1.5 + 0.15 * max(len(device["ms"]) for device in devices)
    figure, panels = pyplot.subplots(1, len(devices), figsize=size, squeeze=False, layout="constrained")
    for panel, device in zip(panels[0], devices, strict=True):
        draw_bars(panel, device)
    figure.savefig(folder / ("everyday.png" if "topics" in devices[0] else "speed.png"), dpi=90)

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON files, all of one of the two kinds")
    parser.add_argument("--charts", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    results = {"devices": [each for file in args.files for each in json.loads(file.read_text())["devices"]]}
    print(tables(results))
    if args.charts:
        draw(results, args.charts)


if __name__ == "__main__":
    main()
