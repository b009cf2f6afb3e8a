"""The error norm by which an ODE solver chooses its next step, in one pass with no temporary array."""

import numpy as np
from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--size", type=count, default=1_000_000)
args = parser.parse_args()

ATOL, RTOL = 1e-6, 1e-3

rng = ik.random.Philox(1, args.device)
x, y, z = ik.eval(rng.normal(args.size, sigma=1e-4), rng.normal(args.size), rng.normal(args.size))
total = float(ik.sum((x / (ATOL + RTOL * ik.maximum(abs(y), abs(z)))) ** 2))
error = (total / args.size) ** 0.5
print(f"the error is {error:.4f} of the tolerance, so scale the step by {0.9 * error**-0.2:.3f}")

hx, hy, hz = (each.get().astype(float) for each in (x, y, z))
expected = np.sum((hx / (ATOL + RTOL * np.maximum(abs(hy), abs(hz)))) ** 2)
check(np.isclose(total, expected, rtol=1e-5), "NumPy agrees")
