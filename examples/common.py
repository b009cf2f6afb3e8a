"""What the examples share: their flags, their verdict and their pictures."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import isokern as ik


def device_name(name: str) -> str:
    try:
        ik.device(name)
    except ik.DeviceError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"it must be at least 1, not {text}")
    return int(text)


def picture_file(path: str) -> str:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise argparse.ArgumentTypeError("pictures need matplotlib: pip install matplotlib") from None
    return path


def flags(
    about: str | None, *, compares_devices: bool = False, on_grid: bool = False, draws: bool = False
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawTextHelpFormatter)
    if compares_devices:
        parser.add_argument("--device", type=device_name, nargs="+", action="extend", help="by default all")
    else:
        parser.add_argument("--device", type=device_name)
    if on_grid:
        parser.add_argument("--grid", type=count, nargs=3, default=[32, 32, 32], metavar=("NX", "NY", "NZ"))
        parser.add_argument("--ranks", type=int, nargs=3, metavar=("PX", "PY", "PZ"))
    if draws:
        parser.add_argument("--picture", type=picture_file, metavar="FILE", help="a .png, .svg or .pdf file")
    return parser


def devices(args: argparse.Namespace) -> list[ik.Device]:
    return [ik.device(name) for name in args.device] if args.device else ik.devices()


def check(holds: object, claim: str) -> None:
    """End the program with status 1 unless the claim holds."""
    if not holds:
        sys.exit(f"WRONG: {claim}")
    print(f"ok: {claim}")


@contextmanager
def picture(path: str, title: str) -> Iterator[Any]:
    """matplotlib's axes, which are then saved."""
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    yield figure.add_subplot(title=title)
    figure.savefig(path, dpi=150)
