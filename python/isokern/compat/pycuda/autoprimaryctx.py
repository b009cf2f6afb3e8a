"""The same as `autoinit`: isokern always works in the primary context."""

from isokern.compat.pycuda.autoinit import context, device

__all__ = ["context", "device"]
