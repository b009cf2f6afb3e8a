"""Cheap approximations and a library function: how far is each device from the host, in ULP?"""

import numpy as np
from common import check, count, devices, flags

import isokern as ik

parser = flags(__doc__, compares_devices=True)
parser.add_argument("--size", type=count, default=200_000)
args = parser.parse_args()

x, y = np.random.default_rng(0).uniform(0.01, 10, (2, args.size)).astype(np.float32)
truths = {
    "approx_exp(x[i], 6)": np.exp(x),
    "approx_log(x[i], 6)": np.log(x),
    "fast_sin(x[i], 7)": np.sin(x),
    "log(x[i]) + y[i]": np.log(x) + y,
}
kernel = ik.ElementwiseKernel(
    "const float *x, const float *y, float4 *out", f"out[i] = (float4)({', '.join(truths)})"
)


def results_on(device: ik.Device) -> np.ndarray:
    out = ik.empty(args.size, ik.dtype("float4"), device=device)
    kernel(ik.asarray(x, device=device), ik.asarray(y, device=device), out)
    return out.view(ik.float32).reshape(-1, 4).T.get()


host = results_on(ik.device("cpu"))
differing = 0
print(f"{'device':10} {'function':20} {'differ':>8} {'mean ULP':>9} {'most ULP':>9}")
for device in devices(args):
    for text, ours, theirs in zip(truths, host, results_on(device), strict=True):
        ulps = abs(theirs - ours) / np.spacing(abs(ours))
        differing += int(np.count_nonzero(ulps))
        print(f"{device.name:10} {text:20} {np.count_nonzero(ulps):8} {ulps.mean():9.3f} {ulps.max():9.0f}")

check(np.allclose(host, list(truths.values()), rtol=1e-5, atol=2e-6), "the host is within 1e-5 of NumPy")
check(differing == 0, "no result differs from the host's")
