// Bit counts, atomics and launch bounds for GPU skeletons. IK_BUSY_KERNEL asks the compiler to leave
// registers for `groups` groups on each compute unit.
// provides: ik_leading_zeros ik_count_bits ik_count_one ik_add_to IK_BUSY_KERNEL
#pragma once

#if IK_CUDA
#define ik_leading_zeros(word) __clz(word)
#define ik_count_bits(word) __popc(word)
#define ik_count_one(counter) atomicAdd(counter, 1u)
#define ik_add_to(counter, amount) atomicAdd(counter, amount)
#define IK_BUSY_KERNEL(threads, groups) extern "C" __global__ __launch_bounds__(threads, groups) void
#else
#define ik_leading_zeros(word) clz(word)
#define ik_count_bits(word) popcount(word)
#define ik_count_one(counter) atomic_inc(counter)
#define ik_add_to(counter, amount) atomic_add(counter, amount)
#define IK_BUSY_KERNEL(threads, groups) IK_KERNEL(threads)
#endif
