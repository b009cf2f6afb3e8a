"""The rate of batched Fourier transforms in one, two and three dimensions, forward and back."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from common import check, count, flags

import isokern as ik

parser = flags(__doc__)
parser.add_argument("--batch", type=count, default=64)
parser.add_argument("--dtype", choices=["complex64", "complex128"], default="complex64")
args = parser.parse_args()

rng = ik.random.Philox(1, args.device)


def run(transform: Callable[..., ik.Array], x: ik.Array) -> ik.Array:
    result = ik.eval(transform(x, axes=range(1, x.ndim)))
    result.device.synchronize()
    return result


for shape in (4096,), (64, 96), (16, 20, 24):
    x = rng.normal((args.batch, *shape), args.dtype)
    for ours, numpys in (ik.fft.fftn, np.fft.fftn), (ik.fft.ifftn, np.fft.ifftn):
        expected = numpys(x.get().astype(complex), axes=range(1, x.ndim))
        error = np.linalg.norm(run(ours, x).get() - expected) / np.linalg.norm(expected)
        rate = x.size / min(timeit.repeat(partial(run, ours, x), number=1, repeat=5))
        claim = f"{ours.__name__:5} of {args.batch} x {shape}: {rate:.3g} points/s, {error:.1e} from NumPy"
        check(error < 20 * np.finfo(args.dtype).eps, claim)
