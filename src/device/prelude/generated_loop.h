// Generated text has no private arrays, so clang may take its items as independent.
#ifdef __clang__
#undef IK_SIMD_LOOP
#define IK_SIMD_LOOP _Pragma("clang loop vectorize(assume_safety)")
#endif
