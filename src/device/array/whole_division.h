// Python's // and % on integers, and 0 where the divisor is.
// provides: ik_floor_quotient_* ik_floor_rest_*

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
