// Asks for memory that will be read soon. It does nothing where there is no way to.
// provides: IK_PREFETCH
#pragma once

#if IK_CPU
#define IK_PREFETCH(address) __builtin_prefetch(address)
#elif IK_CUDA
#define IK_PREFETCH(address) \
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(address)))
#else
#define IK_PREFETCH(address)
#endif
