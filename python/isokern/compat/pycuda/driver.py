"""Devices, memory, events and kernels."""

from isokern.compat._unsupported import missing_names
from isokern.compat.pycuda._contexts import *  # noqa: F403
from isokern.compat.pycuda._errors import *  # noqa: F403
from isokern.compat.pycuda._functions import *  # noqa: F403
from isokern.compat.pycuda._memory import *  # noqa: F403


def get_version() -> tuple[int, int, int]:
    """The CUDA release whose language programs may assume, on every device."""
    return 12, 0, 0


def get_driver_version() -> int:
    return 12000


__getattr__ = missing_names(
    __name__,
    """Array ArrayDescriptor ArrayDescriptor3D IPCMemoryHandle Memcpy2D Memcpy3D SurfaceReference
    TextureReference make_multichannel_2d_array managed_empty managed_zeros matrix_to_array matrix_to_texref
    mem_alloc_pitch module_from_buffer module_from_file np_to_array register_host_memory""",
)
