// OpenCL's and CUDA's atomic functions, under OpenCL's names. Each returns the value that it found.
// provides: ikf_atomic_* ikf_mem_fence ikf_read_mem_fence ikf_write_mem_fence
#pragma once

#include "base.h"

#if IK_OPENCL
#if defined(cl_khr_int64_base_atomics) || IK_NVIDIA
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define IK_IF_ATOMIC_64(code) code
#else
#define IK_IF_ATOMIC_64(code)
#endif
#define IK_ATOMIC_SPACES(X, T, U) X(T, U, __global) X(T, U, __local)
#define IK_DIRECT(name, cuda, T, U, space) \
  IK_OVERLOAD T ikf_##name(volatile space T* p, T x) { return name(p, x); }
#define IK_BITS_OF(T, x) as_##T(x)
#define IK_SWAP_uint atomic_cmpxchg
#define IK_SWAP_ulong atom_cmpxchg
#define IK_SWAP(U, space, p, old, x) IK_SWAP_##U((volatile space U*)p, old, x)
IK_FN void ikf_mem_fence(uint flags) { mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
#else
#define IK_IF_ATOMIC_64(code) code
#define IK_ATOMIC_SPACES(X, T, U) X(T, U, )
#define IK_BITS_OF(T, x) ik_same_bits<T>(x)
#if IK_CUDA
#define IK_DIRECT(name, cuda, T, U, space) \
  IK_FN T ikf_##name(volatile T* p, T x) { return cuda((T*)p, x); }
IK_FN uint ik_swap(volatile uint* p, uint old, uint x) { return atomicCAS((uint*)p, old, x); }
IK_FN ulong ik_swap(volatile ulong* p, ulong old, ulong x) { return atomicCAS((unsigned long long*)p, old, x); }
IK_FN void ikf_mem_fence(uint) { __threadfence(); }
#else
#define IK_FETCH_atomic_add __atomic_fetch_add
#define IK_FETCH_atomic_and __atomic_fetch_and
#define IK_FETCH_atomic_or __atomic_fetch_or
#define IK_FETCH_atomic_xor __atomic_fetch_xor
#define IK_FETCH_atomic_xchg __atomic_exchange_n
#define IK_DIRECT(name, cuda, T, U, space) \
  IK_FN T ikf_##name(volatile T* p, T x) { return IK_FETCH_##name(p, x, __ATOMIC_ACQ_REL); }
template <class U> IK_FN U ik_swap(volatile U* p, U old, U x) { return __sync_val_compare_and_swap(p, old, x); }
IK_FN void ikf_mem_fence(uint) { __sync_synchronize(); }
#endif
#define IK_SWAP(U, space, p, old, x) ik_swap((volatile U*)p, old, x)
#endif
#define ikf_read_mem_fence ikf_mem_fence
#define ikf_write_mem_fence ikf_mem_fence

// What the hardware lacks is tried until no other thread has come between.
#define IK_RETRIED(name, T, U, space, value) \
  IK_OVERLOAD T ikf_##name(volatile space T* p, T x) { \
    for (U expected = 0;;) { \
      const T old = IK_BITS_OF(T, expected), next = value; \
      const U found = IK_SWAP(U, space, p, expected, IK_BITS_OF(U, next)); \
      if (found == expected) return old; \
      expected = found; \
    } \
  }
#define IK_RETRIED_ORDER(T, U, space) \
  IK_RETRIED(atomic_min, T, U, space, x < old ? x : old) IK_RETRIED(atomic_max, T, U, space, x > old ? x : old)
#define IK_DIRECT_BITS(T, U, space) \
  IK_DIRECT(atomic_add, atomicAdd, T, U, space) IK_DIRECT(atomic_xchg, atomicExch, T, U, space) \
  IK_DIRECT(atomic_and, atomicAnd, T, U, space) IK_DIRECT(atomic_or, atomicOr, T, U, space) IK_DIRECT(atomic_xor, atomicXor, T, U, space)
#define IK_DERIVED(T, U, space) \
  IK_OVERLOAD T ikf_atomic_sub(volatile space T* p, T x) { return ikf_atomic_add(p, (T)(0 - x)); } \
  IK_OVERLOAD T ikf_atomic_inc(volatile space T* p) { return ikf_atomic_add(p, (T)1); } \
  IK_OVERLOAD T ikf_atomic_dec(volatile space T* p) { return ikf_atomic_add(p, (T)-1); } \
  IK_OVERLOAD T ikf_atomic_cmpxchg(volatile space T* p, T old, T x) { \
    return IK_BITS_OF(T, IK_SWAP(U, space, p, IK_BITS_OF(U, old), IK_BITS_OF(U, x))); \
  }

#if IK_CPU
#define IK_ATOMIC_32(T, U, space) IK_DIRECT_BITS(T, U, space) IK_RETRIED_ORDER(T, U, space) IK_DERIVED(T, U, space)
#define IK_ATOMIC_64 IK_ATOMIC_32
#else
#define IK_ATOMIC_32(T, U, space) \
  IK_DIRECT_BITS(T, U, space) IK_DIRECT(atomic_min, atomicMin, T, U, space) IK_DIRECT(atomic_max, atomicMax, T, U, space) \
  IK_DERIVED(T, U, space)
#if IK_CUDA
#define IK_ADD_64(p, x) atomicAdd((unsigned long long*)p, x)
#else
#define IK_ADD_64 atom_add
#endif
#define IK_ATOMIC_64(T, U, space) \
  IK_OVERLOAD T ikf_atomic_add(volatile space T* p, T x) { return IK_ADD_64(p, x); } \
  IK_RETRIED(atomic_xchg, T, U, space, x) IK_RETRIED(atomic_and, T, U, space, old & x) IK_RETRIED(atomic_or, T, U, space, old | x) \
  IK_RETRIED(atomic_xor, T, U, space, old ^ x) IK_RETRIED_ORDER(T, U, space) IK_DERIVED(T, U, space)
#endif

#if IK_CUDA
#define IK_ADD_REAL(T, U, space) IK_DIRECT(atomic_add, atomicAdd, T, U, space)
#else
#define IK_ADD_REAL(T, U, space) IK_RETRIED(atomic_add, T, U, space, old + x)
#endif
#define IK_ATOMIC_REAL(T, U, space) \
  IK_ADD_REAL(T, U, space) IK_RETRIED(atomic_xchg, T, U, space, x) IK_RETRIED_ORDER(T, U, space) IK_DERIVED(T, U, space)
// CUDA's atomicInc and atomicDec count round between 0 and x.
#define IK_ATOMIC_WRAPPING(T, U, space) \
  IK_RETRIED(atomic_wrapping_inc, T, U, space, old >= x ? 0 : old + 1) \
  IK_RETRIED(atomic_wrapping_dec, T, U, space, old == 0 || old > x ? x : old - 1)

IK_ATOMIC_SPACES(IK_ATOMIC_32, int, uint)
IK_ATOMIC_SPACES(IK_ATOMIC_32, uint, uint)
IK_ATOMIC_SPACES(IK_ATOMIC_WRAPPING, uint, uint)
IK_ATOMIC_SPACES(IK_ATOMIC_REAL, float, uint)
IK_IF_ATOMIC_64(IK_ATOMIC_SPACES(IK_ATOMIC_64, long, ulong))
IK_IF_ATOMIC_64(IK_ATOMIC_SPACES(IK_ATOMIC_64, ulong, ulong))
IK_IF_ATOMIC_64(IK_IF_DOUBLE(IK_ATOMIC_SPACES(IK_ATOMIC_REAL, double, ulong)))

// For `__half` and `__half2`, which are classes. The swap is of the aligned word that holds the item.
#if !IK_OPENCL
template <class T> IK_FN ik_if_t<ik_is_class<T> && sizeof(T) == alignof(T) && sizeof(T) <= 4, T> ikf_atomic_add(T* p, ik_plain_t<T> x) {
  volatile uint* const word = (volatile uint*)((char*)p - ((ulong)p & 3));
  const uint shift = 8 * ((ulong)p & 3), own = ~0u >> (32 - 8 * sizeof(T)) << shift;
  for (uint expected = 0;;) {
    const T old = ik_same_bits<T>(expected >> shift);
    const uint next = ik_same_bits<ik_unsigned<T>, T>(old + x);
    const uint found = ik_swap(word, expected, (expected & ~own) | next << shift);
    if (found == expected) return old;
    expected = found;
  }
}
#endif
