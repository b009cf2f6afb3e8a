"""What the current device can do."""

import isokern as ik
from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._contexts import current_device


def has_double_support() -> bool:
    return current_device().has_double


def platform_bits() -> int:
    return 64


def sizeof(type_name: str, preamble: str = "") -> int:
    """The bytes of a C type, as a kernel sees it."""
    device = current_device()
    size = ik.empty(1, ik.int64, device)
    text = f"{preamble}\n__global__ void measure(long *size) {{ *size = sizeof({type_name}); }}"
    ik.Program(text).kernel("measure")(size, grid=1, block=1)
    return int(size.item())


__getattr__ = missing_names(__name__)
