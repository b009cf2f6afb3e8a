"""isokern's devices as OpenCL platforms, devices and contexts."""

import builtins
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import isokern as ik
from isokern.compat._unsupported import refuse
from isokern.compat.pyopencl import _constants as constants
from isokern.compat.pyopencl._constants import Described, device_type
from isokern.compat.pyopencl._errors import LogicError, RuntimeError, failure

__all__ = [
    "Context", "CtxFactory", "Device", "Platform", "choose_devices", "create_some_context", "get_platforms",
]  # fmt: skip

_EXTENSIONS = """cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics
    cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
    cl_khr_int64_base_atomics cl_khr_int64_extended_atomics""".split()


def is_device_chosen() -> bool:
    return bool(os.environ.get("ISOKERN_DEVICE"))


class Platform(Described):
    """The devices of one back end, or of one OpenCL driver."""

    _info = constants.platform_info
    profile = "FULL_PROFILE"
    version = f"OpenCL 1.2 isokern {ik.__version__}"
    extensions = ""

    def __init__(self, name: str, devices: Sequence[ik.Device]) -> None:
        self.name, self.vendor = name, _vendor(devices[0])
        self._devices = [Device(self, device) for device in devices]

    def get_devices(self, device_type: int = device_type.ALL) -> list["Device"]:
        """The device that ISOKERN_DEVICE names is of whatever type is asked for."""
        kinds = constants.device_type
        chosen = ik.default_device() if is_device_chosen() and device_type & (kinds.CPU | kinds.GPU) else None
        return [
            device
            for k, device in enumerate(self._devices)
            if device.type & device_type or device._core == chosen or (k == 0 and device_type & kinds.DEFAULT)
        ]

    def _get_cl_version(self) -> tuple[int, int]:
        return 1, 2

    def __repr__(self) -> str:
        return f"<pyopencl.Platform '{self.name}' at {id(self):#x}>"


def _vendor(device: ik.Device) -> str:
    if device.kind == "cuda":
        return "NVIDIA Corporation"
    known = {"Intel": "Intel(R) Corporation", "AMD": "Advanced Micro Devices, Inc."}
    maker = next((name for name in known if name in device.vendor + device.model), "")
    return known[maker] if device.kind == "cpu" and maker else device.vendor


def _platform_name(device: ik.Device) -> str:
    if device.kind != "cpu":
        return "NVIDIA CUDA (isokern)" if device.kind == "cuda" else device.platform
    maker = next((name + " " for name in ("Intel", "AMD") if name in device.vendor + device.model), "")
    return f"{maker}CPU (isokern)"


class Device(Described):
    """One of isokern's devices. What isokern does not ask the hardware, such as its clock, reads as 0."""

    _info = constants.device_info
    profile = Platform.profile
    version = Platform.version
    opencl_c_version = "OpenCL C 1.2"
    built_in_kernels = ""
    address_bits = 64
    available = compiler_available = endian_little = 1
    image_support = linker_available = svm_capabilities = half_fp_config = error_correction_support = 0
    max_read_image_args = max_write_image_args = max_samplers = image2d_max_width = image2d_max_height = 0
    image3d_max_width = image3d_max_height = image3d_max_depth = 0
    max_clock_frequency = global_mem_cache_size = global_mem_cacheline_size = global_mem_cache_type = 0
    max_work_item_dimensions = 3
    max_parameter_size = 1024
    max_constant_args = 8
    max_constant_buffer_size = 65536
    mem_base_addr_align = 1024
    min_data_type_align_size = 128
    profiling_timer_resolution = 1000
    queue_properties = 3
    single_fp_config = 0xA7

    def __init__(self, platform: Platform, core: ik.Device) -> None:
        self._core, self.platform = core, platform
        self.name, self.vendor, self.driver_version = core.model, _vendor(core), core.driver
        makers = {"NVIDIA": 0x10DE, "Intel": 0x8086, "Advanced": 0x1002, "AMD": 0x1002}
        self.vendor_id = next((number for name, number in makers.items() if name in self.vendor), 0)
        self.type: int = device_type.GPU if core.is_gpu else device_type.CPU
        self.extensions = " ".join(_EXTENSIONS + ["cl_khr_fp64"] * core.has_double)
        self.double_fp_config = 0x27 * core.has_double
        self.max_compute_units = core.compute_units
        self.max_work_group_size = core.max_group_threads
        self.max_work_item_sizes = [core.max_group_threads] * 2 + [
            64 if core.is_gpu else core.max_group_threads
        ]
        self.global_mem_size = self.max_mem_alloc_size = core.memory_bytes
        self.local_mem_size = core.local_memory_bytes
        self.local_mem_type = 1 if core.is_gpu else 2
        self.host_unified_memory = int(not core.is_gpu)

    def __getattr__(self, name: str) -> int:
        if name.startswith(("preferred_vector_width_", "native_vector_width_")):
            return (
                0 if name.endswith("half") or (name.endswith("double") and not self._core.has_double) else 1
            )
        refuse(f"pyopencl.Device.{name}")

    @property
    def hashable_model_and_version_identifier(self) -> tuple[Any, ...]:
        return "v1", self.vendor, self.vendor_id, self.name, self.version

    def _get_cl_version(self) -> tuple[int, int]:
        return 1, 2

    def __repr__(self) -> str:
        return f"<pyopencl.Device '{self.name}' on '{self.platform.name}' at {id(self):#x}>"


@functools.cache
def _platforms() -> tuple[Platform, ...]:
    default = ik.default_device()
    rank = {"cuda": 0, "cpu": 1, "opencl": 2}
    groups: dict[str, list[ik.Device]] = {}
    for device in sorted(ik.devices(), key=lambda device: (device != default, rank[device.kind])):
        groups.setdefault(_platform_name(device), []).append(device)
    return tuple(Platform(name, devices) for name, devices in groups.items())


def get_platforms() -> list[Platform]:
    """Every device of isokern's. The default one comes first."""
    return list(_platforms())


class Context(Described):
    """Its memory and its work are on its first device."""

    _info = constants.context_info

    def __init__(
        self,
        devices: Sequence[Device] | None = None,
        properties: Sequence[tuple[int, Any]] | None = None,
        dev_type: int | None = None,
        cache_dir: str | None = None,
    ) -> None:
        self.properties = list(properties or ())
        if any(key != constants.context_properties.PLATFORM for key, _ in self.properties):
            refuse("pyopencl.context_properties other than PLATFORM, such as OpenGL sharing")
        if devices is not None and dev_type is not None:
            raise failure(LogicError, "Context", "INVALID_VALUE", "give devices or dev_type, not both")
        if devices is None:
            platforms = [platform for _, platform in self.properties] or get_platforms()
            found = (platform.get_devices(dev_type or device_type.DEFAULT) for platform in platforms)
            devices = next(filter(None, found), None)
            if devices is None:
                raise failure(RuntimeError, "Context", "DEVICE_NOT_FOUND", "no device is of that type")
        self.devices = list(devices)
        if not self.devices or not all(isinstance(device, Device) for device in self.devices):
            raise failure(LogicError, "Context", "INVALID_VALUE", f"{devices} is not a list of devices")
        self.num_devices = len(self.devices)
        self._core = self.devices[0]._core

    def _get_cl_version(self) -> tuple[int, int]:
        return 1, 2

    def __repr__(self) -> str:
        return f"<pyopencl.Context at {id(self):#x} on {', '.join(map(repr, self.devices))}>"


CtxFactory = Callable[[], Context]


def pick(choices: Sequence[Any], answer: object) -> Any:
    """By number, or by a part of the name."""
    text = str(answer).strip().lower() or "0"
    for k, choice in enumerate(choices):
        if (
            text == str(k)
            if text.isdigit()
            else text in choice.name.lower().replace("portable", "pocl portable")
        ):
            return choice
    raise builtins.RuntimeError(f"{answer!r} matches none of {[choice.name for choice in choices]}")


def choose_devices(interactive: bool | None = None, answers: Sequence[Any] | None = None) -> list[Device]:
    """ISOKERN_DEVICE, else `answers`, else PYOPENCL_CTX, else the default device. It never asks."""
    given = [] if is_device_chosen() else list(answers or os.environ.get("PYOPENCL_CTX", "").split(":"))
    platform, devices = [*given, "", ""][:2]
    return [pick(pick(get_platforms(), platform).get_devices(), one) for one in str(devices).split(",")]


def create_some_context(interactive: bool | None = None, answers: Sequence[Any] | None = None) -> Context:
    return Context(choose_devices(interactive, answers))
