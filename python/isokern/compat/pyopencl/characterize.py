"""What a device can do. The drivers' faults that the original reports do not reach programs here."""

from typing import Any

from isokern.compat._unsupported import missing_names
from isokern.compat.pyopencl._platforms import Device, Platform


class CLCharacterizationWarning(UserWarning):
    pass


def has_double_support(dev: Device) -> bool:
    return dev._core.has_double


def _never(dev: Device, ctx: Any = None) -> bool:
    return False


has_amd_double_support = has_struct_arg_count_bug = _never
has_coarse_grain_buffer_svm = has_fine_grain_buffer_svm = has_fine_grain_system_svm = _never
has_fine_grain_buffer_svm_atomics = has_fine_grain_system_svm_atomics = _never


def has_src_build_cache(dev: Device) -> bool:
    return True


def get_pocl_version(platform: Platform, fallback_value: Any = None) -> Any:
    if not platform.name.startswith("Portable Computing Language"):
        return None
    major, minor, *_ = [
        *platform.get_devices()[0].driver_version.replace("+", ".").replace("-", ".").split("."),
        "",
    ]
    return (int(major), int(minor)) if major.isdigit() and minor.isdigit() else fallback_value


def get_fast_inaccurate_build_options(dev: Device) -> list[str]:
    return ["-cl-fast-relaxed-math"]


def usable_local_mem_size(dev: Device, nargs: int | None = None) -> int:
    return dev.local_mem_size


def get_simd_group_size(dev: Device, type_size: int) -> int | None:
    return 32 if "NVIDIA" in dev.vendor else None if dev._core.is_gpu else 1


def reasonable_work_group_size_multiple(dev: Device, ctx: Any = None) -> int:
    return 32 if dev._core.is_gpu else 8


__getattr__ = missing_names(__name__)
