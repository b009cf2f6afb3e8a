"""What the current device can do."""

from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._contexts import current_device


def has_double_support() -> bool:
    return current_device().has_double


def platform_bits() -> int:
    return 64


__getattr__ = missing_names(__name__)
