"""Checks and times FFTs beside FFTW on the CPU and cuFFT on a GPU.

A case is `function:dtype:lengths`, as in `rfftn:f4:512x512`. The rows are repeated to fill the array.
"""

import argparse
import importlib
import math
import os

import numpy as np
from timing import Library, race

import isokern as ik

LENGTHS = {
    "powers of two": "16 64 256 1024 4096 16384 1048576 4194304 256x256 2048x2048 64x64x64 256x256x256",
    "factors up to 13": "60 1000 2187 3003 10000 1000000 1080x1920 100x100x100",
    "primes": "31 127 257 1009 10007 1000003",
}
FORMS = ["fftn:f4", "fftn:f8", "rfftn:f4", "irfftn:f4", "rfftn:f8", "irfftn:f8"]


def cufft(case: str, x: ik.Array, result: ik.Array, sizes: tuple[int, ...], axes: tuple[int, ...]) -> Library:
    """One plan, run from buffer to buffer. It may overwrite its input, which isokern may not."""
    cupy, plans = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.fft")
    given = cupy.random.random(x.nbytes // x.real.itemsize, x.real.dtype).view(x.dtype).reshape(x.shape)
    out = cupy.empty(result.shape, result.dtype)
    plan = plans.get_fft_plan(
        given, sizes, axes, "RC"[x.dtype.kind == "c"] + "2" + "RC"[out.dtype.kind == "c"]
    )
    direction = 1 if case[0] == "i" else -1
    return Library("peer", {case: lambda: plan.fft(given, out, direction)}, cupy.cuda.Device().synchronize)


def ratio(case: str, device: ik.Device, total_bytes: int) -> float:
    name, real, text = case.split(":")
    sizes = tuple(map(int, text.split("x")))
    shape = [max(1, total_bytes // (math.prod(sizes) * 2 * np.dtype(real).itemsize)), *sizes]
    shape[-1] = shape[-1] // 2 + 1 if name == "irfftn" else shape[-1]
    dtype = np.dtype(real) if name == "rfftn" else np.result_type(real, np.complex64)
    arguments = sizes, tuple(range(1, len(shape)))
    function = getattr(ik.fft, name)
    x = ik.eval(ik.random.Philox(0, device).uniform(shape, dtype, -1, 1))
    sides = [Library("isokern", {case: lambda: function(x, *arguments)}, device.synchronize)]
    norm = "forward" if name[0] == "i" else "backward"  # Neither side scales.
    want = function(
        x[-1:].to_device("cpu"), *arguments, norm, math="same_bits" if device.is_gpu else "native"
    ).get()
    got = function(x, *arguments, norm)[-1:].get()
    assert np.linalg.norm(got - want) <= 20 * np.finfo(real).eps * np.linalg.norm(want), case
    if device.is_gpu:
        sides.append(cufft(case, x, function(x, *arguments), *arguments))
    else:
        sides.append(Library("peer", {case: lambda: function(x, *arguments, norm, math="native")}))
    times = race(sides, case, device.is_gpu, seconds=0.004 if device.is_gpu else 0.15)
    return times["isokern"] / times["peer"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--device", default=None)
    parser.add_argument("--mebibytes", type=int, help="of the complex array")
    options = parser.parse_args()
    device = ik.device(options.device)
    os.environ.setdefault("ISOKERN_COMPILE", "always")
    total_bytes = (options.mebibytes or (512 if device.is_gpu else 32)) << 20
    for case in options.cases:
        print(f"{case:28}{ratio(case, device, total_bytes):6.2f}x")
    for title, lengths in {} if options.cases else LENGTHS.items():
        print(f"{title:18}", *(f"{form:>10}" for form in FORMS))
        for text in lengths.split():
            print(
                f"{text:18}",
                *(f"{ratio(f'{form}:{text}', device, total_bytes):10.2f}" for form in FORMS),
                flush=True,
            )


if __name__ == "__main__":
    main()
