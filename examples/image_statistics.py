"""An image's extremes, count, sum, mean and variance in one pass, in a vector of eight lanes.

`ik.statistics(image)` does this job too. Here it is a reduction of your own, in three precisions.
"""

from fractions import Fraction

import numpy as np
from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--side", type=count, default=2048)
args = parser.parse_args()

# The lanes: least, most, count, sum, what the sum lost to rounding, mean, and squares about the mean.
MERGE = """
LANES merge(LANES a, LANES b) {
  REAL count = a.s2 + b.s2, sum = a.s3 + b.s3, gap = b.s5 - a.s5, weight = b.s2 / count;
  REAL taken = sum - a.s3, lost = (a.s3 - (sum - taken)) + (b.s3 - taken);
  return (LANES)(min(a.s0, b.s0), max(a.s1, b.s1), count, sum, COMPENSATED ? a.s4 + b.s4 + lost : 0,
                 a.s5 + gap * weight, a.s6 + b.s6 + gap * gap * a.s2 * weight, 0);
}"""

image = ik.eval(ik.random.Philox(1, args.device).integers((args.side,) * 2, ik.uint16, 30_000, 34_096))
pixels = image.get().astype(np.int64)
total, n = int(pixels.sum()), pixels.size
variance = Fraction(int((pixels**2).sum()), n) - Fraction(total, n) ** 2

for name, real, sum_error, error in [
    ("plain", "float", 1e-6, 1e-5),
    ("compensated", "float", 1e-12, 1e-5),
    ("double", "double", 0, 1e-13),
]:
    measure = ik.ReductionKernel(
        ik.dtype(f"{real}8"),
        map_expr="(LANES)(x[i], x[i], 1, x[i], 0, x[i], 0, 0)",
        reduce_expr="merge(a, b)",
        arguments="const ushort *x",
        preamble=MERGE,
        options=[f"-DREAL={real}", f"-DLANES={real}8", f"-DCOMPENSATED={int(name == 'compensated')}"],
    )
    least, most, seen, rounded, lost, mean, squares, _ = measure(image).item().tolist()
    print(f"{name}: {seen:.0f} pixels from {least:.0f} to {most:.0f}, sum {rounded + lost:.0f}", end="")
    print(f" (off by {rounded + lost - total:.0f}), mean {mean:.6f}, variance {squares / seen:.4f}")
    check(
        (least, most) == (pixels.min(), pixels.max())
        and abs(rounded + lost - total) <= sum_error * total
        and np.allclose([seen, mean, squares / seen], [n, total / n, float(variance)], error, 0),
        f"exact arithmetic agrees to {error:g}, and on the sum to {sum_error:g}",
    )
