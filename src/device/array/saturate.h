// Reals to integers: truncated, clamped to the range, and 0 for NaN. C leaves the last two undefined.
// The unknown zero keeps g++ 12 from making a conversion back into trunc(), which gives -0.
// provides: ik_saturate_char_fN ik_saturate_short_fN ik_saturate_int_fN ik_saturate_long_fN
// provides: ik_saturate_uchar_fN ik_saturate_ushort_fN ik_saturate_uint_fN ik_saturate_ulong_fN

#if IK_LACKS_LONG_CONVERSIONS
// For a number that fits a long or a ulong. Each half is read from the fraction of a double.
IK_FN ulong ik_truncated_fN(double x) {
  const double whole = __builtin_trunc(x), high = __builtin_floor(whole * 0x1p-32);
  return __builtin_bit_cast(ulong, high + 0x1.8p52) << 32 |
         (__builtin_bit_cast(ulong, (whole - high * 0x1p32) + 0x1p52) & 0xffffffff);
}
#define IK_TRUNCATED_fN(type, x) (sizeof(type) == 8 ? (type)ik_truncated_fN(x) : (type)(x))
#else
#define IK_TRUNCATED_fN(type, x) ((type)(x))
#endif

#undef IK_SATURATE
#define IK_SATURATE(type, lowest, highest, past)                                                        \
  IK_FN type ik_saturate_##type##_fN(ik_real_fN x) {                                                    \
    const ik_real_fN inside = ((x > (ik_real_fN)(lowest)) & (x < past)) ? x : 0;                        \
    return x >= past                   ? (type)(highest)                                                \
           : x <= (ik_real_fN)(lowest) ? (type)(lowest)                                                 \
                                       : (type)(IK_TRUNCATED_fN(type, inside) ^ (type)IK_UNKNOWN_ZERO); \
  }
IK_SATURATE(ik_char, -128, 127, 0x1p7f)
#define ik_saturate_char_fN ik_saturate_ik_char_fN
IK_SATURATE(short, -32768, 32767, 0x1p15f)
IK_SATURATE(int, -0x7fffffff - 1, 0x7fffffff, 0x1p31f)
IK_SATURATE(long, -0x7fffffffffffffffL - 1, 0x7fffffffffffffffL, 0x1p63f)
IK_SATURATE(uchar, 0, 255, 0x1p8f)
IK_SATURATE(ushort, 0, 65535, 0x1p16f)
IK_SATURATE(uint, 0, 0xffffffffU, 0x1p32f)
IK_SATURATE(ulong, 0, 0xffffffffffffffffUL, 0x1p64f)
