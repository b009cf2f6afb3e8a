// What kernels have of C's library, besides mathematics and printf.
// provides: ik_builtin_memset ik_builtin_memcpy ik_builtin_clock ik_builtin_clock64 ik_fail_assertion
#pragma once

#include "base.h"

#if IK_OPENCL
#define IK_COPY_BYTES(to_space, from_space) \
  IK_OVERLOAD to_space void* ik_builtin_memcpy(to_space void* to, from_space const void* from, ulong bytes) { \
    for (ulong k = 0; k < bytes; ++k) ((to_space char*)to)[k] = ((from_space const char*)from)[k]; \
    return to; \
  }
#define IK_WRITE_BYTES(space) \
  IK_COPY_BYTES(space, ) IK_COPY_BYTES(space, __global) IK_COPY_BYTES(space, __local) IK_COPY_BYTES(space, __constant) \
  IK_OVERLOAD space void* ik_builtin_memset(space void* to, int byte, ulong bytes) { \
    for (ulong k = 0; k < bytes; ++k) ((space char*)to)[k] = byte; \
    return to; \
  }
IK_WRITE_BYTES() IK_WRITE_BYTES(__global) IK_WRITE_BYTES(__local)
#define ik_fail_assertion(message) ((void)printf("%s\n", message))
#elif IK_CUDA
#define ik_builtin_memset memset
#define ik_builtin_memcpy memcpy
#define ik_fail_assertion(message) __assertfail(message, "isokern", 0, "", 1)
#else
#define ik_builtin_memset __builtin_memset
#define ik_builtin_memcpy __builtin_memcpy
extern "C" void isokern_kernel_fault(const char* message);
#define ik_fail_assertion isokern_kernel_fault
#endif

IK_FN long ik_builtin_clock64(void) {
  long ticks = 0;
#if IK_NVIDIA
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(ticks));
#elif defined(__x86_64__)
  ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
  return ticks;
}
#define ik_builtin_clock ik_builtin_clock64
