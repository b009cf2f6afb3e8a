"""Cells that each hold eight numbers as a float8: add them, scale them, and take dot products of halves."""

import numpy as np
from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--cells", type=count, default=1_000_000)
args = parser.parse_args()

rng = ik.random.Philox(1, args.device)
a, b = (rng.uniform(args.cells, ik.dtype("float8")) for _ in range(2))
mixed = 0.5 * (a + b)
dot = ik.ReductionKernel(
    ik.float32,
    map_expr="dot(p[i].s0123, q[i].s0123) + dot(p[i].s4567, q[i].s4567)",
    reduce_expr="a + b",
    arguments="const float8 *p, const float8 *q",
)
product = float(dot(mixed, a))
print(f"the dot product is {product:.2f}")

ha, hb, hmixed = (cells.get().view(np.float32) for cells in (a, b, mixed))
check(np.array_equal(hmixed, 0.5 * (ha + hb)), "NumPy has the same cells")
check(np.isclose(product, hmixed.astype(float) @ ha), "and that product")
