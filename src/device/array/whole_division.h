// Python's // and % on integers, and 0 where the divisor is.
// provides: ik_floor_quotient_* ik_floor_rest_* ik_quotient_by_inverse_*

// CPUs have no vectors that divide integers, so up to 32 bits they use doubles. Half a unit more keeps the
// quotient off whole numbers by far more than the product errs, and a divisor that all items share is
// inverted once.
#if IK_CPU
IK_FN int ik_quotient_by_doubles(double a, double b) {
  const double inverse = 1 / (b == 0 ? 1 : b),
               whole = __builtin_floor((a + __builtin_copysign(0.5, b)) * inverse);
  return (int)(whole >= 0x1p31 ? whole - 0x1p32 : whole);
}
#define IK_BY_DOUBLES(T, text) \
  if (sizeof(T) <= 4) return (T)((text) & -(uint)(b != 0))
#define IK_AND &  // A branch on the signs would often be guessed wrong.
#else
#define IK_BY_DOUBLES(T, text)
#define IK_AND &&
#endif

#define IK_WHOLE_DIVISION(name, T, U)                                                            \
  IK_FN T ik_floor_quotient_##name(T a, T b) {                                                   \
    IK_BY_DOUBLES(T, ik_quotient_by_doubles(a, b));                                              \
    const bool negates = (T)-1 < 0 && b == (T)-1;                                                \
    return b == 0 ? 0 : negates ? (T)(0 - (U)a) : a / b - (a % b != 0 IK_AND(a < 0) != (b < 0)); \
  }                                                                                              \
  IK_FN T ik_floor_rest_##name(T a, T b) {                                                       \
    IK_BY_DOUBLES(T, (uint)a - (uint)ik_quotient_by_doubles(a, b) * (uint)b);                    \
    const bool negates = (T)-1 < 0 && b == (T)-1;                                                \
    return b == 0 || negates ? 0 : a % b + (a % b != 0 IK_AND(a < 0) != (b < 0) ? b : 0);        \
  }
IK_WHOLE_DIVISION(char, ik_char, uint)
IK_WHOLE_DIVISION(short, short, uint)
IK_WHOLE_DIVISION(int, int, uint)
IK_WHOLE_DIVISION(long, long, ulong)
IK_WHOLE_DIVISION(uchar, uchar, uint)
IK_WHOLE_DIVISION(ushort, ushort, uint)
IK_WHOLE_DIVISION(uint, uint, uint)
IK_WHOLE_DIVISION(ulong, ulong, ulong)

#define IK_HIGH_PART(Wide, a, b) ((Wide)(a) * (b) >> 8 * sizeof(a))
#if IK_CPU
#define IK_HIGH_WORD(a, b) (ulong)((unsigned __int128)(a) * (b) >> 64)
#elif IK_CUDA
#define IK_HIGH_WORD(a, b) __umul64hi(a, b)
#else
#define IK_HIGH_WORD(a, b) mul_hi((ulong)(a), (ulong)(b))
#endif

// Granlund and Montgomery's division by a product. Below zero, a // b is ~(~a // b).
#define IK_BY_INVERSE(name, T, U, high_half)                                     \
  IK_FN T ik_quotient_by_inverse_##name(T a, T inverse, T shift) {               \
    const U sign = a < 0 ? -1 : 0, n = a ^ sign, m = inverse;                    \
    const U high = high_half;                                                    \
    return (U)(high + ((n - high) >> 1)) >> (shift & (8 * sizeof a - 1)) ^ sign; \
  }
IK_BY_INVERSE(char, ik_char, uchar, IK_HIGH_PART(uint, n, m))
IK_BY_INVERSE(short, short, ushort, IK_HIGH_PART(uint, n, m))
IK_BY_INVERSE(int, int, uint, IK_HIGH_PART(ulong, n, m))
IK_BY_INVERSE(long, long, ulong, IK_HIGH_WORD(n, m))
IK_BY_INVERSE(uchar, uchar, uchar, IK_HIGH_PART(uint, n, m))
IK_BY_INVERSE(ushort, ushort, ushort, IK_HIGH_PART(uint, n, m))
IK_BY_INVERSE(uint, uint, uint, IK_HIGH_PART(ulong, n, m))
IK_BY_INVERSE(ulong, ulong, ulong, IK_HIGH_WORD(n, m))
