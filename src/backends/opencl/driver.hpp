// The few OpenCL 1.2 entry points that are used, declared here so that building needs no headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace isokern::opencl {

using Handle = void*;
using Bits = std::uint64_t;
using Size = std::size_t;

// X(symbol, result, parameters)
#define ISOKERN_OPENCL_FUNCTIONS(X)                                                                         \
  X(clGetPlatformIDs, int, (unsigned, Handle*, unsigned*))                                                  \
  X(clGetPlatformInfo, int, (Handle, unsigned, Size, void*, Size*))                                         \
  X(clGetDeviceIDs, int, (Handle, Bits, unsigned, Handle*, unsigned*))                                      \
  X(clGetDeviceInfo, int, (Handle, unsigned, Size, void*, Size*))                                           \
  X(clCreateContext, Handle, (const std::intptr_t*, unsigned, const Handle*, void*, void*, int*))           \
  X(clCreateCommandQueue, Handle, (Handle, Handle, Bits, int*))                                             \
  X(clCreateBuffer, Handle, (Handle, Bits, Size, void*, int*))                                              \
  X(clReleaseMemObject, int, (Handle))                                                                      \
  X(clEnqueueMapBuffer, void*,                                                                              \
    (Handle, Handle, unsigned, Bits, Size, Size, unsigned, const Handle*, Handle*, int*))                   \
  X(clEnqueueWriteBuffer, int,                                                                              \
    (Handle, Handle, unsigned, Size, Size, const void*, unsigned, const Handle*, Handle*))                  \
  X(clEnqueueReadBuffer, int,                                                                               \
    (Handle, Handle, unsigned, Size, Size, void*, unsigned, const Handle*, Handle*))                        \
  X(clEnqueueCopyBuffer, int, (Handle, Handle, Handle, Size, Size, Size, unsigned, const Handle*, Handle*)) \
  X(clCreateProgramWithSource, Handle, (Handle, unsigned, const char**, const Size*, int*))                 \
  X(clCreateProgramWithBinary, Handle,                                                                      \
    (Handle, unsigned, const Handle*, const Size*, const char**, int*, int*))                               \
  X(clBuildProgram, int, (Handle, unsigned, const Handle*, const char*, void*, void*))                      \
  X(clGetProgramBuildInfo, int, (Handle, Handle, unsigned, Size, void*, Size*))                             \
  X(clGetProgramInfo, int, (Handle, unsigned, Size, void*, Size*))                                          \
  X(clReleaseProgram, int, (Handle))                                                                        \
  X(clCreateKernel, Handle, (Handle, const char*, int*))                                                    \
  X(clReleaseKernel, int, (Handle))                                                                         \
  X(clGetKernelWorkGroupInfo, int, (Handle, Handle, unsigned, Size, void*, Size*))                          \
  X(clSetKernelArg, int, (Handle, unsigned, Size, const void*))                                             \
  X(clEnqueueNDRangeKernel, int,                                                                            \
    (Handle, Handle, unsigned, const Size*, const Size*, const Size*, unsigned, const Handle*, Handle*))    \
  X(clEnqueueMarkerWithWaitList, int, (Handle, unsigned, const Handle*, Handle*))                           \
  X(clEnqueueBarrierWithWaitList, int, (Handle, unsigned, const Handle*, Handle*))                          \
  X(clWaitForEvents, int, (unsigned, const Handle*))                                                        \
  X(clGetEventInfo, int, (Handle, unsigned, Size, void*, Size*))                                            \
  X(clGetEventProfilingInfo, int, (Handle, unsigned, Size, void*, Size*))                                   \
  X(clReleaseEvent, int, (Handle))                                                                          \
  X(clFlush, int, (Handle))                                                                                 \
  X(clFinish, int, (Handle))

// X(our name, the header's name, value)
#define ISOKERN_OPENCL_CONSTANTS(X)                                 \
  X(allocation_failure, CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)       \
  X(out_of_resources, CL_OUT_OF_RESOURCES, -5)                      \
  X(out_of_host_memory, CL_OUT_OF_HOST_MEMORY, -6)                  \
  X(invalid_kernel_name, CL_INVALID_KERNEL_NAME, -46)               \
  X(invalid_group_size, CL_INVALID_WORK_GROUP_SIZE, -54)            \
  X(invalid_item_size, CL_INVALID_WORK_ITEM_SIZE, -55)              \
  X(platform_name, CL_PLATFORM_NAME, 0x0902)                        \
  X(type_all, CL_DEVICE_TYPE_ALL, 0xFFFFFFFF)                       \
  X(type_cpu, CL_DEVICE_TYPE_CPU, 2)                                \
  X(type_gpu, CL_DEVICE_TYPE_GPU, 4)                                \
  X(device_type, CL_DEVICE_TYPE, 0x1000)                            \
  X(compute_units, CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)             \
  X(max_group_size, CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)          \
  X(max_item_sizes, CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)          \
  X(max_allocation, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)           \
  X(max_parameter_size, CL_DEVICE_MAX_PARAMETER_SIZE, 0x1017)       \
  X(single_config, CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)              \
  X(global_memory, CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)               \
  X(local_memory, CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                 \
  X(device_name, CL_DEVICE_NAME, 0x102B)                            \
  X(device_vendor, CL_DEVICE_VENDOR, 0x102C)                        \
  X(driver_version, CL_DRIVER_VERSION, 0x102D)                      \
  X(device_version, CL_DEVICE_VERSION, 0x102F)                      \
  X(double_config, CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032)              \
  X(fp_subnormals, CL_FP_DENORM, 1)                                 \
  X(fp_exact_divide_sqrt, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) \
  X(queue_profiling, CL_QUEUE_PROFILING_ENABLE, 2)                  \
  X(read_write, CL_MEM_READ_WRITE, 1)                               \
  X(host_allocated, CL_MEM_ALLOC_HOST_PTR, 16)                      \
  X(map_read_write, CL_MAP_READ | CL_MAP_WRITE, 3)                  \
  X(binary_sizes, CL_PROGRAM_BINARY_SIZES, 0x1165)                  \
  X(binaries, CL_PROGRAM_BINARIES, 0x1166)                          \
  X(build_log, CL_PROGRAM_BUILD_LOG, 0x1183)                        \
  X(kernel_group_size, CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)           \
  X(kernel_local_memory, CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)          \
  X(event_status, CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)        \
  X(command_end, CL_PROFILING_COMMAND_END, 0x1283)

#define ISOKERN_CONSTANT(name, original, value) inline constexpr std::int64_t name = value;
ISOKERN_OPENCL_CONSTANTS(ISOKERN_CONSTANT)
#undef ISOKERN_CONSTANT

struct Driver {
#define ISOKERN_POINTER(name, result, parameters) result(*name) parameters = nullptr;
  ISOKERN_OPENCL_FUNCTIONS(ISOKERN_POINTER)
#undef ISOKERN_POINTER
};

}  // namespace isokern::opencl
