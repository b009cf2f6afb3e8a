// The few entry points of the CUDA driver that are used, declared here so that building needs no toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

namespace isokern::cuda {

using Handle = void*;
using Address = unsigned long long;

// CUDA_KERNEL_NODE_PARAMS_v2
struct KernelNode {
  Handle function;
  unsigned groups[3], threads[3], shared_bytes;
  void **arguments, **extra;
  Handle kernel, context;
};

// CUDA_MEMCPY3D
struct CopyNode {
  struct Side {
    std::size_t x, y, z, level;
    int memory_type;
    void* host;
    Address device;
    Handle array, reserved;
    std::size_t pitch, height;
  } from, to;
  std::size_t width, height, depth;
};

// X(symbol, parameters). Every one returns a status.
#define ISOKERN_CUDA_FUNCTIONS(X)                                                                           \
  X(cuInit, (unsigned))                                                                                     \
  X(cuDriverGetVersion, (int*))                                                                             \
  X(cuGetErrorString, (int, const char**))                                                                  \
  X(cuDeviceGetCount, (int*))                                                                               \
  X(cuDeviceGet, (int*, int))                                                                               \
  X(cuDeviceGetName, (char*, int, int))                                                                     \
  X(cuDeviceGetAttribute, (int*, int, int))                                                                 \
  X(cuDeviceTotalMem_v2, (std::size_t*, int))                                                               \
  X(cuDevicePrimaryCtxRetain, (Handle*, int))                                                               \
  X(cuCtxGetCurrent, (Handle*))                                                                             \
  X(cuCtxSetCurrent, (Handle))                                                                              \
  X(cuCtxSynchronize, ())                                                                                   \
  X(cuPointerGetAttribute, (void*, int, Address))                                                           \
  X(cuStreamCreate, (Handle*, unsigned))                                                                    \
  X(cuStreamSynchronize, (Handle))                                                                          \
  X(cuStreamWaitEvent, (Handle, Handle, unsigned))                                                          \
  X(cuMemAlloc_v2, (Address*, std::size_t))                                                                 \
  X(cuMemFree_v2, (Address))                                                                                \
  X(cuMemHostAlloc, (void**, std::size_t, unsigned))                                                        \
  X(cuMemHostGetDevicePointer_v2, (Address*, void*, unsigned))                                              \
  X(cuMemcpyHtoDAsync_v2, (Address, const void*, std::size_t, Handle))                                      \
  X(cuMemcpyDtoHAsync_v2, (void*, Address, std::size_t, Handle))                                            \
  X(cuMemcpyDtoDAsync_v2, (Address, Address, std::size_t, Handle))                                          \
  X(cuModuleLoadData, (Handle*, const void*))                                                               \
  X(cuModuleUnload, (Handle))                                                                               \
  X(cuModuleGetFunction, (Handle*, Handle, const char*))                                                    \
  X(cuFuncGetAttribute, (int*, int, Handle))                                                                \
  X(cuFuncSetAttribute, (Handle, int, int))                                                                 \
  X(cuLaunchKernel,                                                                                         \
    (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**)) \
  X(cuEventCreate, (Handle*, unsigned))                                                                     \
  X(cuEventDestroy_v2, (Handle))                                                                            \
  X(cuEventRecord, (Handle, Handle))                                                                        \
  X(cuEventQuery, (Handle))                                                                                 \
  X(cuEventSynchronize, (Handle))                                                                           \
  X(cuEventElapsedTime, (float*, Handle, Handle))

// Since CUDA 12.0.
#define ISOKERN_CUDA_GRAPH_FUNCTIONS(X)                                                           \
  X(cuGraphCreate, (Handle*, unsigned))                                                           \
  X(cuGraphDestroy, (Handle))                                                                     \
  X(cuGraphAddKernelNode_v2, (Handle*, Handle, const Handle*, std::size_t, const KernelNode*))    \
  X(cuGraphAddMemcpyNode, (Handle*, Handle, const Handle*, std::size_t, const CopyNode*, Handle)) \
  X(cuGraphInstantiateWithFlags, (Handle*, Handle, unsigned long long))                           \
  X(cuGraphExecKernelNodeSetParams_v2, (Handle, Handle, const KernelNode*))                       \
  X(cuGraphExecMemcpyNodeSetParams, (Handle, Handle, const CopyNode*, Handle))                    \
  X(cuGraphExecDestroy, (Handle))                                                                 \
  X(cuGraphLaunch, (Handle, Handle))

// Since CUDA 12.5.
#define ISOKERN_CUDA_NEWER_FUNCTIONS(X) \
  X(cuCtxRecordEvent, (Handle, Handle)) \
  X(cuCtxWaitEvent, (Handle, Handle))

// X(our name, the header's name, value)
#define ISOKERN_CUDA_CONSTANTS(X)                                                     \
  X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                       \
  X(not_found, CUDA_ERROR_NOT_FOUND, 500)                                             \
  X(not_ready, CUDA_ERROR_NOT_READY, 600)                                             \
  X(max_block_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                  \
  X(max_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8)             \
  X(max_block_depth, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4)                          \
  X(max_shared_on_request, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                    \
  X(capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)               \
  X(capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)               \
  X(kernel_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                       \
  X(static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                            \
  X(pointer_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                          \
  X(event_without_timing, CU_EVENT_DISABLE_TIMING, 2)                                 \
  X(max_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)           \
  X(stream_non_blocking, CU_STREAM_NON_BLOCKING, 1)                                   \
  X(device_memory, CU_MEMORYTYPE_DEVICE, 2)                                           \
  X(host_mapped, CU_MEMHOSTALLOC_DEVICEMAP, 2)

#define ISOKERN_CONSTANT(name, original, value) inline constexpr int name = value;
ISOKERN_CUDA_CONSTANTS(ISOKERN_CONSTANT)
#undef ISOKERN_CONSTANT

struct Driver {
#define ISOKERN_POINTER(name, parameters) int(*name) parameters = nullptr;
  ISOKERN_CUDA_FUNCTIONS(ISOKERN_POINTER)
  ISOKERN_CUDA_GRAPH_FUNCTIONS(ISOKERN_POINTER)
  ISOKERN_CUDA_NEWER_FUNCTIONS(ISOKERN_POINTER)
#undef ISOKERN_POINTER
};

}  // namespace isokern::cuda
