"""OpenCL's enumerations, with the values that its specification gives them."""

from typing import Any

from isokern.compat._unsupported import refuse

__all__ = [
    "command_execution_status", "command_queue_info", "command_queue_properties", "context_info",
    "context_properties", "device_fp_config", "device_info", "device_local_mem_type", "device_mem_cache_type",
    "device_type", "event_info", "kernel_info", "kernel_work_group_info", "map_flags", "mem_flags",
    "mem_info", "platform_info", "profiling_info", "program_build_info", "program_info", "status_code",
    "addressing_mode", "channel_order", "channel_type", "device_svm_capabilities", "filter_mode",
    "mem_object_type",
]  # fmt: skip


class _Constants:
    _names: dict[int, str]
    _is_bits: bool

    @classmethod
    def to_string(cls, value: int, default_format: str | None = None) -> str:
        if value in cls._names:
            return cls._names[value]
        if cls._is_bits:
            return " | ".join(name for bit, name in cls._names.items() if value & bit == bit)
        if default_format is None:
            raise ValueError(f"a name for value {value} was not found in {cls.__name__}")
        return default_format % value


def _constants(title: str, first: int, names: str, step: int | None = 1, **others: int) -> Any:
    """The names count from `first`, or with no step are its successive bits. A dash is a gap."""
    values = {
        name: first << k if step is None else first + k * step
        for k, name in enumerate(names.split())
        if name != "-"
    }
    values |= others
    table = {value: name for name, value in values.items()}
    return type(title, (_Constants,), {**values, "_names": table, "_is_bits": step is None})


_WIDTHS = "CHAR SHORT INT LONG FLOAT DOUBLE".split()

status_code = _constants(
    "status_code",
    0,
    f"""SUCCESS DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE MEM_OBJECT_ALLOCATION_FAILURE
    OUT_OF_RESOURCES OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP
    IMAGE_FORMAT_MISMATCH IMAGE_FORMAT_NOT_SUPPORTED
    BUILD_PROGRAM_FAILURE MAP_FAILURE MISALIGNED_SUB_BUFFER_OFFSET EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    {"- " * 15} INVALID_VALUE
    INVALID_DEVICE_TYPE INVALID_PLATFORM INVALID_DEVICE INVALID_CONTEXT INVALID_QUEUE_PROPERTIES
    INVALID_COMMAND_QUEUE INVALID_HOST_PTR INVALID_MEM_OBJECT INVALID_IMAGE_FORMAT_DESCRIPTOR
    INVALID_IMAGE_SIZE INVALID_SAMPLER INVALID_BINARY INVALID_BUILD_OPTIONS
    INVALID_PROGRAM INVALID_PROGRAM_EXECUTABLE INVALID_KERNEL_NAME INVALID_KERNEL_DEFINITION INVALID_KERNEL
    INVALID_ARG_INDEX INVALID_ARG_VALUE INVALID_ARG_SIZE INVALID_KERNEL_ARGS INVALID_WORK_DIMENSION
    INVALID_WORK_GROUP_SIZE INVALID_WORK_ITEM_SIZE INVALID_GLOBAL_OFFSET INVALID_EVENT_WAIT_LIST
    INVALID_EVENT INVALID_OPERATION - INVALID_BUFFER_SIZE - INVALID_GLOBAL_WORK_SIZE""",
    -1,
    PLATFORM_NOT_FOUND_KHR=-1001,
)
platform_info = _constants("platform_info", 0x900, "PROFILE VERSION NAME VENDOR EXTENSIONS")
device_type = _constants("device_type", 1, "DEFAULT CPU GPU ACCELERATOR CUSTOM", None, ALL=0xFFFFFFFF)
device_info = _constants(
    "device_info",
    0x1000,
    f"""TYPE VENDOR_ID MAX_COMPUTE_UNITS MAX_WORK_ITEM_DIMENSIONS MAX_WORK_GROUP_SIZE MAX_WORK_ITEM_SIZES
    {" ".join(f"PREFERRED_VECTOR_WIDTH_{kind}" for kind in _WIDTHS)} MAX_CLOCK_FREQUENCY ADDRESS_BITS
    MAX_READ_IMAGE_ARGS MAX_WRITE_IMAGE_ARGS MAX_MEM_ALLOC_SIZE IMAGE2D_MAX_WIDTH IMAGE2D_MAX_HEIGHT
    IMAGE3D_MAX_WIDTH IMAGE3D_MAX_HEIGHT IMAGE3D_MAX_DEPTH IMAGE_SUPPORT MAX_PARAMETER_SIZE MAX_SAMPLERS
    MEM_BASE_ADDR_ALIGN MIN_DATA_TYPE_ALIGN_SIZE SINGLE_FP_CONFIG GLOBAL_MEM_CACHE_TYPE
    GLOBAL_MEM_CACHELINE_SIZE GLOBAL_MEM_CACHE_SIZE GLOBAL_MEM_SIZE MAX_CONSTANT_BUFFER_SIZE MAX_CONSTANT_ARGS
    LOCAL_MEM_TYPE LOCAL_MEM_SIZE ERROR_CORRECTION_SUPPORT PROFILING_TIMER_RESOLUTION ENDIAN_LITTLE AVAILABLE
    COMPILER_AVAILABLE - QUEUE_PROPERTIES NAME VENDOR DRIVER_VERSION PROFILE VERSION EXTENSIONS PLATFORM
    DOUBLE_FP_CONFIG HALF_FP_CONFIG PREFERRED_VECTOR_WIDTH_HALF HOST_UNIFIED_MEMORY
    {" ".join(f"NATIVE_VECTOR_WIDTH_{kind}" for kind in _WIDTHS)} NATIVE_VECTOR_WIDTH_HALF OPENCL_C_VERSION
    LINKER_AVAILABLE BUILT_IN_KERNELS""",
    SVM_CAPABILITIES=0x1053,
)
device_fp_config = _constants(
    "device_fp_config",
    1,
    "DENORM INF_NAN ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF FMA SOFT_FLOAT CORRECTLY_ROUNDED_DIVIDE_SQRT",
    None,
)
device_local_mem_type = _constants("device_local_mem_type", 1, "LOCAL GLOBAL")
device_mem_cache_type = _constants("device_mem_cache_type", 0, "NONE READ_ONLY_CACHE READ_WRITE_CACHE")
context_info = _constants("context_info", 0x1081, "DEVICES PROPERTIES NUM_DEVICES")
context_properties = _constants("context_properties", 0x1084, "PLATFORM")
command_queue_info = _constants("command_queue_info", 0x1090, "CONTEXT DEVICE - PROPERTIES")
command_queue_properties = _constants(
    "command_queue_properties", 1, "OUT_OF_ORDER_EXEC_MODE_ENABLE PROFILING_ENABLE", None
)
mem_flags = _constants(
    "mem_flags",
    1,
    """READ_WRITE WRITE_ONLY READ_ONLY USE_HOST_PTR ALLOC_HOST_PTR COPY_HOST_PTR - HOST_WRITE_ONLY
    HOST_READ_ONLY HOST_NO_ACCESS""",
    None,
)
mem_info = _constants("mem_info", 0x1101, "FLAGS SIZE - - - CONTEXT ASSOCIATED_MEMOBJECT OFFSET")
map_flags = _constants("map_flags", 1, "READ WRITE WRITE_INVALIDATE_REGION", None)
program_info = _constants(
    "program_info",
    0x1161,
    "CONTEXT NUM_DEVICES DEVICES SOURCE BINARY_SIZES BINARIES NUM_KERNELS KERNEL_NAMES",
)
program_build_info = _constants("program_build_info", 0x1181, "STATUS OPTIONS LOG")
kernel_info = _constants("kernel_info", 0x1190, "FUNCTION_NAME NUM_ARGS - CONTEXT PROGRAM")
kernel_work_group_info = _constants(
    "kernel_work_group_info",
    0x11B0,
    """WORK_GROUP_SIZE COMPILE_WORK_GROUP_SIZE LOCAL_MEM_SIZE PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    PRIVATE_MEM_SIZE""",
)
event_info = _constants("event_info", 0x11D0, "COMMAND_QUEUE - - COMMAND_EXECUTION_STATUS CONTEXT")
command_execution_status = _constants("command_execution_status", 0, "COMPLETE RUNNING SUBMITTED QUEUED")
profiling_info = _constants("profiling_info", 0x1280, "QUEUED SUBMIT START END COMPLETE")

# No device has these features, but programs name them as they ask.
channel_order = _constants(
    "channel_order", 0x10B0, "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx"
)
channel_type = _constants(
    "channel_type",
    0x10D0,
    """SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010
    SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT""",
)
mem_object_type = _constants(
    "mem_object_type", 0x10F0, "BUFFER IMAGE2D IMAGE3D IMAGE2D_ARRAY IMAGE1D IMAGE1D_ARRAY IMAGE1D_BUFFER"
)
addressing_mode = _constants("addressing_mode", 0x1130, "NONE CLAMP_TO_EDGE CLAMP REPEAT MIRRORED_REPEAT")
filter_mode = _constants("filter_mode", 0x1140, "NEAREST LINEAR")
device_svm_capabilities = _constants(
    "device_svm_capabilities", 1, "COARSE_GRAIN_BUFFER FINE_GRAIN_BUFFER FINE_GRAIN_SYSTEM ATOMICS", None
)


class Described:
    """An object whose attributes also answer `get_info`. It has no OpenCL handle."""

    _info: Any

    def get_info(self, param: int) -> Any:
        return getattr(self, self._info.to_string(param, "query %#x").lower())

    @property
    def int_ptr(self) -> int:
        refuse("pyopencl.*.int_ptr, a raw OpenCL handle")

    @staticmethod
    def from_int_ptr(int_ptr_value: int, retain: bool = True) -> Any:
        refuse("pyopencl.*.from_int_ptr, a raw OpenCL handle")
