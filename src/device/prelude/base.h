// What every kernel starts with: one spelling for what C++, CUDA C++ and OpenCL C each spell their own way.
#pragma once

#if IK_OPENCL
#if !IK_NATIVE_MATH
#pragma OPENCL FP_CONTRACT OFF
#endif
#if IK_HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define IK_FN static inline __attribute__((always_inline))
#define IK_CALLED static __attribute__((noinline))
#define IK_TABLE __constant
#define IK_GLOBAL __global
#define IK_LOCAL __local
#define IK_SHARED __local
#define IK_KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define IK_THREAD ((uint)get_local_id(0))
#define IK_GROUP ((uint)get_group_id(0))
#define IK_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
typedef char ik_char;
#else
// NVRTC takes its host's `char`, which is unsigned on Arm.
char ik_signed_char(char (*)[2]);
signed char ik_signed_char(char (*)[1]);
typedef decltype(ik_signed_char((char (*)[1 + (char(-1) < 0)])0)) ik_char;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define IK_GLOBAL
#define IK_LOCAL
#endif

#if IK_CUDA
#define IK_FN static __device__ __forceinline__
#define IK_CALLED static __device__ __noinline__
#define IK_TABLE static __device__ const
#define IK_SHARED __shared__
#define IK_KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void
#define IK_THREAD threadIdx.x
#define IK_GROUP blockIdx.x
#define IK_BARRIER() __syncthreads()
#endif

#if IK_CPU
#define IK_FN static inline __attribute__((always_inline))
#define IK_CALLED static __attribute__((noinline))
#define IK_TABLE static const
// An entry point runs the groups [begin, end) of a launch. `ik_arg[k]` points at its k-th argument.
#define IK_ENTRY(name) \
  extern "C" __attribute__((visibility("default"))) void name(void* const* ik_arg, long begin, long end)
#define IK_UNROLL _Pragma("GCC unroll 64")
#else
#define IK_UNROLL _Pragma("unroll")
#endif

// NVRTC would add a pointer's offset anew for each byte that is loaded through it.
#if IK_CUDA
#define IK_SETTLE(pointer) \
  asm("" : "+l"(pointer)); \
  __builtin_assume(__isGlobal(pointer))
#else
#define IK_SETTLE(pointer)
#endif
