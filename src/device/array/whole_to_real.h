// Integers to reals, rounded once, where a plain cast would be wrong or keep a CPU's loop from vectorising.
// provides: ik_real_of_bool_fN ik_real_of_uint_fN ik_real_of_long_fN ik_real_of_ulong_fN

// g++ has no vectors that convert the outcome of a comparison.
IK_FN ik_real_fN ik_real_of_bool_fN(uchar x) { return (ik_real_fN)(x ^ (int)IK_UNKNOWN_ZERO); }
// With AVX-512, g++ 12 may convert a constant uint that it must not fold as if it had 64 bits.
IK_FN ik_real_fN ik_real_of_uint_fN(uint x) { return (ik_real_fN)(x ^ (uint)IK_UNKNOWN_ZERO); }

#if IK_LACKS_LONG_CONVERSIONS
// Each half becomes the fraction of a double, and only their sum rounds. On the way to a float, a long number
// first drops its low bits into an odd last one, so that the sum is exact.
IK_FN ik_real_fN ik_real_of_halves_fN(ulong x, bool is_signed) {
  if (IK_fN == 32)
    x = (x + ((ulong)is_signed << 53)) >> (53 + is_signed) ? (x | ((x & 0x7ff) + 0x7ff)) & ~0x7ffUL : x;
  const double high = __builtin_bit_cast(double,
                                         x >> 32 ^ (is_signed ? 0x4530000080000000 : 0x4530000000000000)),
               low = __builtin_bit_cast(double, (x & 0xffffffff) | 0x4330000000000000);
  return ik_sealed_fN((ik_real_fN)((high - (is_signed ? 0x1.00000801p84 : 0x1.00000001p84)) + low));
}
IK_FN ik_real_fN ik_real_of_long_fN(long x) { return ik_real_of_halves_fN(x, true); }
IK_FN ik_real_fN ik_real_of_ulong_fN(ulong x) { return ik_real_of_halves_fN(x, false); }
#else
IK_FN ik_real_fN ik_real_of_long_fN(long x) { return (ik_real_fN)x; }
IK_FN ik_real_fN ik_real_of_ulong_fN(ulong x) { return (ik_real_fN)x; }
#endif
