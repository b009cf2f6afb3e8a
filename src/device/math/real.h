// One lane's types, and the IEEE operations that every back end rounds correctly.
// provides: ik_scalar_fN ik_word_fN ik_real_fN ik_bits_fN ik_mask_fN ik_to_bits_fN ik_from_bits_fN
// provides: ik_fma_fN ik_sqrt_fN ik_fabs_fN ik_splat_fN ik_signed_fN ik_sealed_fN ik_sealed_fma_fN
#include "config.h"

typedef IK_PICK_fN(float, double) ik_scalar_fN;
typedef IK_PICK_fN(unsigned int, unsigned long) ik_word_fN;
typedef ik_scalar_fN ik_real_fN;
typedef ik_word_fN ik_bits_fN;
typedef IK_PICK_fN(int, long) ik_signed_fN;
typedef bool ik_mask_fN;

IK_FN ik_real_fN ik_splat_fN(ik_scalar_fN x) { return x; }

#if IK_OPENCL
IK_FN ik_bits_fN ik_to_bits_fN(ik_real_fN x) { return __builtin_astype(x, ik_bits_fN); }
IK_FN ik_real_fN ik_from_bits_fN(ik_bits_fN u) { return __builtin_astype(u, ik_real_fN); }
IK_FN ik_real_fN ik_fma_fN(ik_real_fN a, ik_real_fN b, ik_real_fN c) { return (fma)(a, b, c); }
IK_FN ik_real_fN ik_sqrt_fN(ik_real_fN x) { return (sqrt)(x); }
IK_FN ik_real_fN ik_fabs_fN(ik_real_fN x) { return (fabs)(x); }
#elif IK_CUDA || defined(__CUDA_ARCH__)
IK_FN ik_bits_fN ik_to_bits_fN(ik_real_fN x) { return IK_PICK_fN(__float_as_uint, __double_as_longlong)(x); }
IK_FN ik_real_fN ik_from_bits_fN(ik_bits_fN u) {
  return IK_PICK_fN(__uint_as_float, __longlong_as_double)(u);
}
IK_FN ik_real_fN ik_fma_fN(ik_real_fN a, ik_real_fN b, ik_real_fN c) {
  return IK_PICK_fN(__fmaf_rn, __fma_rn)(a, b, c);
}
IK_FN ik_real_fN ik_sqrt_fN(ik_real_fN x) { return IK_PICK_fN(__fsqrt_rn, __dsqrt_rn)(x); }
IK_FN ik_real_fN ik_fabs_fN(ik_real_fN x) { return (::IK_PICK_fN(fabsf, fabs))(x); }
#else
IK_FN ik_bits_fN ik_to_bits_fN(ik_real_fN x) {
  ik_bits_fN u;
  __builtin_memcpy(&u, &x, sizeof u);
  return u;
}
IK_FN ik_real_fN ik_from_bits_fN(ik_bits_fN u) {
  ik_real_fN x;
  __builtin_memcpy(&x, &u, sizeof x);
  return x;
}
IK_FN ik_real_fN ik_fma_fN(ik_real_fN a, ik_real_fN b, ik_real_fN c) {
  return IK_PICK_fN(__builtin_fmaf, __builtin_fma)(a, b, c);
}
IK_FN ik_real_fN ik_sqrt_fN(ik_real_fN x) { return IK_PICK_fN(__builtin_sqrtf, __builtin_sqrt)(x); }
IK_FN ik_real_fN ik_fabs_fN(ik_real_fN x) { return IK_PICK_fN(__builtin_fabsf, __builtin_fabs)(x); }
#endif

// The same value, of whose origin the CPU's compiler knows nothing. It then cannot fold what made the value
// into what uses it, which is where optimisers lose a zero's sign, a rounding or a NaN.
IK_FN ik_real_fN ik_sealed_fN(ik_real_fN x) {
#if IK_CPU
  return ik_from_bits_fN(ik_to_bits_fN(x) ^ (ik_bits_fN)IK_UNKNOWN_ZERO);
#elif IK_OPENCL || IK_CUDA || defined(__CUDA_ARCH__)
  return x;
#else
  ik_bits_fN u = ik_to_bits_fN(x);
  __asm__("" : "+r"(u));
  return ik_from_bits_fN(u);
#endif
}

// For callers that may negate it: g++ makes -fma(a, b, c) into fma(-a, b, -c), whose zeros differ.
IK_FN ik_real_fN ik_sealed_fma_fN(ik_real_fN a, ik_real_fN b, ik_real_fN c) {
  return ik_sealed_fN(ik_fma_fN(a, b, c));
}
