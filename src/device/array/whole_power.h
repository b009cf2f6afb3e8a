// provides: ik_whole_power

// Modulo 2^64, which is right for every narrower integer too, signed or not.
IK_FN ulong ik_whole_power(ulong base, ulong exponent) {
  ulong power = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) power *= exponent & 1 ? base : 1;
  return power;
}
