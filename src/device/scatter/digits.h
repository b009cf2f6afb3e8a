// Reals as whole numbers of their least subnormal, cut into digits, and the way back. No floating-point
// operation takes part, so sums of digits are exact in any order. `is_wide` stands for float64.
// provides: ik_parts ik_parts_of ik_bits_from ik_rounded_bin ik_order_key ik_from_order_key
#pragma once

// What a bin notes apart from its digits.
#define IK_HAS_NAN 1u
#define IK_HAS_INFINITY 2u
#define IK_HAS_MINUS_INFINITY 4u
#define IK_NOT_MINUS_ZERO 8u

#define IK_FRACTION_BITS(is_wide) ((is_wide) ? 52 : 23)
#define IK_TOP_EXPONENT(is_wide) ((is_wide) ? 0x7ff : 0xff)
#define IK_SIGN_SHIFT(is_wide) ((is_wide) ? 63 : 31)
#if IK_CPU
#define IK_LEADING_ZEROS(word) __builtin_clzl(word)
#elif IK_CUDA
#define IK_LEADING_ZEROS(word) __clzll(word)
#else
#define IK_LEADING_ZEROS(word) (int)clz(word)
#endif

// sign * mantissa * 2^position. The mantissa is 0 for what is not finite.
typedef struct {
  ulong mantissa;
  long sign;
  int position;
  uint notes;
} ik_parts;

IK_FN ik_parts ik_parts_of(ulong bits, bool is_wide) {
  const ulong one = 1UL << IK_FRACTION_BITS(is_wide), fraction = bits & (one - 1);
  const int exponent = (int)(bits >> IK_FRACTION_BITS(is_wide)) & IK_TOP_EXPONENT(is_wide);
  const bool is_finite = exponent != IK_TOP_EXPONENT(is_wide), is_negative = bits >> IK_SIGN_SHIFT(is_wide);
  ik_parts x;
  x.mantissa = !is_finite ? 0 : exponent ? fraction | one : fraction;
  x.sign = 1 - 2 * (long)is_negative;
  x.position = exponent ? exponent - 1 : 0;
  x.notes = is_finite     ? (bits == 1UL << IK_SIGN_SHIFT(is_wide) ? 0 : IK_NOT_MINUS_ZERO)
            : fraction    ? IK_HAS_NAN
            : is_negative ? IK_HAS_MINUS_INFINITY
                          : IK_HAS_INFINITY;
  return x;
}

// The `width` bits of a magnitude from bit `from` up. That may lie below bit 0.
IK_FN long ik_bits_from(ulong magnitude, int from, int width) {
  const ulong moved = from <= -64 || from >= 64 ? 0 : from < 0 ? magnitude << -from : magnitude >> from;
  return (long)(moved & ((1UL << width) - 1));
}

// A magnitude's highest 64 bits, of which the last also stands for all below it.
typedef struct {
  ulong bits;
  int position;  // of the first
} ik_head;

IK_FN ik_head ik_with_higher(ik_head below, ulong digit, int position) {
  if (digit == 0) return below;
  const int spare = IK_LEADING_ZEROS(digit);
  ik_head head = {digit << spare, position + 63 - spare};
  const int gap = head.position - below.position;
  if (below.bits) head.bits |= gap >= 64 ? 1 : below.bits >> gap | (below.bits << (64 - gap) != 0);
  return head;
}

IK_FN ulong ik_nearest_bits(ik_head head, bool is_wide) {
  const int fraction = IK_FRACTION_BITS(is_wide),
            kept = (head.position < fraction ? head.position : fraction) + 1;
  if (head.bits == 0 || kept < 0) return 0;
  const ulong whole = kept ? head.bits >> (64 - kept) : 0, rest = head.bits << kept, middle = 1UL << 63;
  const ulong bits =
      ((ulong)(head.position + 1 - kept) << fraction) + whole + (rest + (whole & (rest == middle)) > middle);
  const ulong infinity = (ulong)IK_TOP_EXPONENT(is_wide) << fraction;
  return bits < infinity ? bits : infinity;
}

// The usual case, with few branches: everything fits 128 bits from `origin` up. Gives 0 if not, or for no
// sum.
IK_FN ulong ik_rounded_short_bin(ik_parts old, bool is_wide, IK_GLOBAL const long* words, long stride,
                                 int count, int origin, int width) {
  const int shift = old.mantissa ? old.position - origin : 0;
  long high = 0;
  ulong low = 0;
  bool fits = shift >= 0 && shift + IK_FRACTION_BITS(is_wide) < 125;
  for (int k = count - 1; k >= 0; --k) {
    const long word = words[k * stride];
    fits &= (ulong)(high >> (61 - width)) + 1 <= 1;
    high = (long)((ulong)high << width | low >> (64 - width));
    low = (low << width) + word;
    high += (word >> 63) + (low < (ulong)word);
  }
  if (!fits) return 0;
  const long own = old.sign * (long)old.mantissa;
  const ulong own_low = shift < 64 ? (ulong)own << shift : 0;
  low += own_low;
  high += (shift < 64 ? own >> 1 >> (63 - shift) : (long)((ulong)own << (shift - 64))) + (low < own_low);
  const ulong sign = high >> 63, upper = (high ^ sign) + (sign & (low == 0)), lower = (low ^ sign) - sign;
  const ulong first = upper ? upper : lower, second = upper ? lower : 0;
  const int spare = IK_LEADING_ZEROS(first | 1);
  const ik_head head = {first << spare | second >> 1 >> (63 - spare) | (second << spare != 0),
                        origin + (upper ? 127 : 63) - spare};
  return first ? ik_nearest_bits(head, is_wide) | (sign & 1UL << IK_SIGN_SHIFT(is_wide)) : 0;
}

// The bits of `old` plus the sum of words[k * stride] * 2^(origin + k * width), rounded to nearest.
IK_FN ulong ik_rounded_bin(ulong old, bool is_wide, uint notes, IK_GLOBAL const long* words, long stride,
                           int count, int origin, int width) {
  const ik_parts x = ik_parts_of(old, is_wide);
  const ulong minus = 1UL << IK_SIGN_SHIFT(is_wide), infinity = (ulong)IK_TOP_EXPONENT(is_wide)
                                                                << IK_FRACTION_BITS(is_wide);
  notes |= x.notes;
  if (x.notes & IK_HAS_NAN) return old;
  if (notes & IK_HAS_NAN || (notes & 6) == 6) return infinity | infinity >> 1;
  if (notes & 6) return notes & IK_HAS_INFINITY ? infinity : infinity | minus;
  const ulong usual = count <= 4 ? ik_rounded_short_bin(x, is_wide, words, stride, count, origin, width) : 0;
  if (usual) return usual;
  int first = 0, end = count;
  while (first < end && words[first * stride] == 0) ++first;
  while (first < end && words[(end - 1) * stride] == 0) --end;
  if (first == end) return old == minus && notes ? 0 : old;

  int lowest = first, highest = end;
  while (x.mantissa && origin + lowest * width > x.position) --lowest;
  while (x.mantissa && origin + highest * width <= x.position + IK_FRACTION_BITS(is_wide)) ++highest;
  // The last carry tells the sign. If that is not the one assumed, the other gives the magnitude.
  const long mask = (1L << width) - 1;
  for (long sign = (x.mantissa && highest > end ? x.sign : words[(end - 1) * stride]) < 0 ? -1 : 1;;
       sign = -sign) {
    ik_head head = {0, 0};
    long carry = 0;
    for (int k = lowest; k < highest; ++k) {
      const long word = k >= first && k < end ? words[k * stride] : 0;
      const long own = x.sign * ik_bits_from(x.mantissa, origin + k * width - x.position, width);
      const long total = sign * ((word & mask) + own) + carry;
      carry = sign * (word >> width) + (total >> width);
      head = ik_with_higher(head, total & mask, origin + k * width);
    }
    if (carry < 0) continue;
    head = ik_with_higher(head, carry, origin + highest * width);
    return ik_nearest_bits(head, is_wide) | (sign < 0 && head.bits ? minus : 0);
  }
}

// Rises with the real, or falls with it if `least`. -0 is below 0, and NaN has the highest key either way.
IK_FN ulong ik_order_key(ulong bits, bool is_wide, bool least) {
  const ulong minus = 1UL << IK_SIGN_SHIFT(is_wide), all = minus | (minus - 1);
  if ((bits & ~minus) > (ulong)IK_TOP_EXPONENT(is_wide) << IK_FRACTION_BITS(is_wide)) return all;
  return bits ^ (bits & minus ? all : minus) ^ (least ? all : 0);
}

IK_FN ulong ik_from_order_key(ulong key, bool is_wide, bool least) {
  const ulong minus = 1UL << IK_SIGN_SHIFT(is_wide), all = minus | (minus - 1),
              rising = key ^ (least ? all : 0);
  return rising ^ (rising & minus ? minus : all);
}
