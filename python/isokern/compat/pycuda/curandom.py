"""Random numbers, from isokern's own streams."""

import random
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._array import GPUArray, wrap
from isokern.compat.pycuda._contexts import current_device


def rand(shape: Any, dtype: Any = np.float32, stream: Any = None) -> GPUArray:
    """Reals in [0, 1), or any integers. The numbers differ from run to run."""
    generator, dtype = (
        ik.random.Philox(random.SystemRandom().getrandbits(64), current_device()),
        np.dtype(dtype),
    )
    if dtype.kind in "iu":
        return wrap(generator.integers(shape, dtype, np.iinfo(dtype).min, np.iinfo(dtype).max, endpoint=True))
    return wrap(generator.uniform(shape, dtype))


__getattr__ = missing_names(
    __name__, "MRG32k3aRandomNumberGenerator Sobol32RandomNumberGenerator XORWOWRandomNumberGenerator"
)
