"""Random numbers, from isokern's own streams."""

import random
from typing import Any

import numpy as np

import isokern as ik
from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._array import GPUArray, wrap
from isokern.compat.pycuda._contexts import current_device


def rand(shape: Any, dtype: Any = np.float32, stream: Any = None) -> GPUArray:
    """Uniform in [0, 1). The numbers differ from run to run."""
    return wrap(
        ik.random.Philox(random.SystemRandom().getrandbits(64), current_device()).uniform(
            shape, np.dtype(dtype)
        )
    )


__getattr__ = missing_names(
    __name__, "MRG32k3aRandomNumberGenerator Sobol32RandomNumberGenerator XORWOWRandomNumberGenerator"
)
