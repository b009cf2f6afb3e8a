// An Accumulator's bins. One for reals has a word for every 56 bits of the whole range, one more for carries,
// and last its notes. A word that overflows passes that on, so there is no limit to the terms.
// provides: ik_accumulate ik_add_carrying ik_add_shifted ik_accumulated
#include "../language/atomics.h"
#include "digits.h"

#define IK_BIN_WIDTH 56
#define IK_BIN_WORDS(is_wide) ((is_wide) ? 39 : 6)

IK_FN void ik_add_carrying(IK_GLOBAL long* words, int k, long digit, bool is_wide) {
  for (; digit != 0 && k < IK_BIN_WORDS(is_wide); ++k) {
    const long old = ikf_atomic_add(words + k, digit), sum = (long)((ulong)old + (ulong)digit);
    digit = ((old ^ sum) & (digit ^ sum)) >= 0 ? 0 : (digit < 0 ? -1 : 1) * (1L << (64 - IK_BIN_WIDTH));
  }
}

// Adds sign * magnitude * 2^position. Any bits below position 0 are zeros.
IK_FN void ik_add_shifted(IK_GLOBAL long* words, long sign, ulong magnitude, int position, bool is_wide) {
  const int first = position > 0 ? position / IK_BIN_WIDTH : 0;
  IK_UNROLL for (int k = 0; k < 3; ++k) {
    const long digit = ik_bits_from(magnitude, (first + k) * IK_BIN_WIDTH - position, IK_BIN_WIDTH);
    ik_add_carrying(words, first + k, sign * digit, is_wide);
  }
}

IK_FN void ik_add_real(IK_GLOBAL long* words, ulong bits, bool is_wide) {
  const ik_parts x = ik_parts_of(bits, is_wide);
  if (x.notes & ~IK_NOT_MINUS_ZERO) ikf_atomic_or(words + IK_BIN_WORDS(is_wide), (long)x.notes);
  ik_add_shifted(words, x.sign, x.mantissa, x.position, is_wide);
}

IK_FN ulong ik_accumulated(IK_GLOBAL const long* words, bool is_wide) {
  return ik_rounded_bin(0, is_wide, (uint)words[IK_BIN_WORDS(is_wide)], words, 1, IK_BIN_WORDS(is_wide), 0,
                        IK_BIN_WIDTH);
}

// The kernel's own text defines the structs that it names, further on.
#define IK_ACCUMULATE(name, Real, Complex, bits_of, is_wide)                                 \
  struct iku_accumulator_##name;                                                             \
  struct iku_accumulator_c##name;                                                            \
  IK_OVERLOAD void ik_accumulate(IK_GLOBAL struct iku_accumulator_##name* bin, Real x) {     \
    ik_add_real((IK_GLOBAL long*)bin, bits_of(x), is_wide);                                  \
  }                                                                                          \
  IK_OVERLOAD void ik_accumulate(IK_GLOBAL struct iku_accumulator_c##name* bin, Complex z) { \
    ik_add_real((IK_GLOBAL long*)bin, bits_of(z.real), is_wide);                             \
    ik_add_real((IK_GLOBAL long*)bin + IK_BIN_WORDS(is_wide) + 1, bits_of(z.imag), is_wide); \
  }
IK_ACCUMULATE(float, float, cfloat_t, ik_to_bits_f32, false)
IK_IF_DOUBLE(IK_ACCUMULATE(double, double, cdouble_t, ik_to_bits_f64, true))
struct iku_accumulator_long;
IK_OVERLOAD void ik_accumulate(IK_GLOBAL struct iku_accumulator_long* bin, long x) {
  ikf_atomic_add((IK_GLOBAL long*)bin, x);
}
