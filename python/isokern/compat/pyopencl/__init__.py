"""PyOpenCL's interface on isokern. docs/compat.md says what is supported."""

from typing import NamedTuple

from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._constants import *  # noqa: F403
from isokern.compat.pyopencl._errors import *  # noqa: F403
from isokern.compat.pyopencl._memory import *  # noqa: F403
from isokern.compat.pyopencl._platforms import *  # noqa: F403
from isokern.compat.pyopencl._program import *  # noqa: F403
from isokern.compat.pyopencl._queue import *  # noqa: F403
from isokern.compat.pyopencl.version import *  # noqa: F403

__version__ = VERSION_TEXT  # noqa: F405
_PYPY = False


def get_cl_header_version() -> tuple[int, int]:
    return 1, 2


def have_gl() -> bool:
    return False


class ImageFormat(NamedTuple):
    channel_order: int
    channel_data_type: int


def get_supported_image_formats(context: object, flags: int, image_type: int) -> list[ImageFormat]:
    return []


__getattr__ = missing_names(
    __name__,
    """Image ImageDescriptor Sampler create_image enqueue_fill_image enqueue_map_image image_from_array
    image_info SVM SVMAllocation SVMMap SVMPointer csvm_empty csvm_empty_like enqueue_svm_memfill
    enqueue_svm_migrate_mem fsvm_empty fsvm_empty_like svm_empty svm_empty_like svm_mem_flags GLBuffer
    GLRenderBuffer GLTexture enqueue_acquire_gl_objects enqueue_release_gl_objects Pipe link_program""",
)
