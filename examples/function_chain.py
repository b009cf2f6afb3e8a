"""Sixteen functions that undo each other in pairs, applied sixteen times: the same bits on each device."""

from pathlib import Path

import numpy as np
from common import check, count, devices, flags

import isokern as ik

parser = flags(__doc__, compares_devices=True)
parser.add_argument("--size", type=count, default=50_000)
args = parser.parse_args()

chain = ik.ElementwiseKernel(
    "const float *a, const float *b, float *c",
    "c[i] = S16(a[i]) + S16(b[i])",
    preamble=Path(__file__).with_suffix(".cl").read_text(),
)
a, b = np.random.default_rng(0).random((2, args.size), np.float32)

phases = ["build", "allocate", "upload", "kernel", "download"]
print(f"{'device':10}", *(f"{phase + ' ms':>12}" for phase in phases), f"{'items/s':>12}")
results = []
for device in devices(args):
    with ik.Profiler() as profiler:
        c = ik.empty(args.size, ik.float32, device=device)
        chain(ik.asarray(a, device=device), ik.asarray(b, device=device), c)
        results.append(c.get())
    times = (f"{1e3 * profiler.seconds(phase):12.3f}" for phase in phases)
    print(f"{device.name:10}", *times, f"{args.size / profiler.seconds('kernel'):12.3g}")

check(not np.isnan(results).any(), "no result is NaN")
check(np.median(abs(results[0] - (a + b))) < 1e-4, "the functions undo each other, but for rounding")
check(len({result.tobytes() for result in results}) == 1, "every device gives the same bits")
