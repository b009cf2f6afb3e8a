// Marks a CPU loop whose items are independent.
// provides: IK_SIMD_LOOP ik_fetch_ahead
#pragma once

// Not `omp simd`: that keeps each item's structs and arrays in memory, and then g++ cannot vectorise.
// A compiler that is told that the items are independent lets a vector's lanes share what stays in private
// memory. For g++ that can only be an array. For clang it is anything whose address is taken.
#if IK_HAS_PRIVATE_ARRAYS
#define IK_SIMD_LOOP
#elif defined(__clang__) && IK_IS_GENERATED
#define IK_SIMD_LOOP _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__clang__)
#define IK_SIMD_LOOP _Pragma("clang loop vectorize(enable)")
#else
#define IK_SIMD_LOOP _Pragma("GCC ivdep")
#endif

#if IK_CPU  // Text for GPUs names IK_SIMD_LOOP too, and so gets this file.
// Asks for IK_FETCHED items that lie a little further on.
#define IK_FETCHED 64
template <class T>
IK_FN void ik_fetch_ahead(const T* items) {
  IK_UNROLL for (ulong line = 0; line < sizeof(T); ++line)
      __builtin_prefetch((const char*)items + 2048 + 64 * line);
}
#endif
