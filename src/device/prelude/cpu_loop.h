// Marks a CPU loop whose items are independent.
// provides: IK_SIMD_LOOP
#pragma once

// Not `omp simd`: that keeps each item's structs and arrays in memory, and then g++ cannot vectorise.
#ifdef __clang__
#define IK_SIMD_LOOP _Pragma("clang loop vectorize(assume_safety)")
#else
#define IK_SIMD_LOOP _Pragma("GCC ivdep")
#endif
