"""Reductions to structs, over several arrays: the points' bounding box, and the one nearest a target."""

import numpy as np
from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--points", type=count, default=1_000_000)
args = parser.parse_args()

bounds = ik.ReductionKernel(
    ik.struct_dtype("box", [("left", "f4"), ("right", "f4"), ("bottom", "f4"), ("top", "f4")]),
    map_expr="(box){x[i], x[i], y[i], y[i]}",
    reduce_expr="(box){min(a.left, b.left), max(a.right, b.right),"
    " min(a.bottom, b.bottom), max(a.top, b.top)}",
    arguments="const float *x, const float *y",
)
nearest = ik.ReductionKernel(
    ik.struct_dtype("hit", [("squared_distance", "f4"), ("index", "i8")]),
    map_expr="(hit){pow(x[i] - tx, 2) + pow(y[i] - ty, 2), i}",
    reduce_expr="b.squared_distance < a.squared_distance ? b : a",  # `a` came first, and so wins a tie.
    arguments="const float *x, const float *y, float tx, float ty",
)

# Whole coordinates make many points tie.
x, y = ik.eval(ik.rint(ik.random.Philox(1, args.device).normal((2, args.points), sigma=10)))
box, index = bounds(x, y).item().tolist(), nearest(x, y, 3, 4).item()["index"]
print("x runs from {} to {}, and y from {} to {}".format(*box))
print(f"point {index} is the first of those nearest to (3, 4)")

hx, hy = x.get(), y.get()
check(box == (hx.min(), hx.max(), hy.min(), hy.max()), "NumPy has that box")
check(index == np.argmin((hx - 3) ** 2 + (hy - 4) ** 2), "and that point")
