// Logarithms: x = 2^e (1 + f) with 1 + f between sqrt(1/2) and sqrt(2), and a polynomial in f.
// provides: ik_log_fN ik_log2_fN ik_log10_fN ik_log1p_fN ik_log_parts_fN ik_log_split_fN
// provides: ik_log_split_normal_fN ik_log_sum_fN ik_log1p_normal_fN ik_log_pair_fN

#if IK_MATH_LINKED
#define IK_LONG_LATENCY 1  // See map/cpu.h.
#endif

// Side by side, clang would pack e and f into a vector, and then not vectorise the loop.
typedef struct {
  ik_real_fN e;
  ik_bits_fN exponent;  // e, in the place of a number's exponent
  ik_real_fN f;
} ik_log_parts_fN;

IK_FN ik_log_parts_fN ik_log_split_normal_fN(ik_real_fN x) {
  const ik_bits_fN offset = ik_to_bits_fN(x) - ik_to_bits_fN(ik_splat_fN(ik_sqrt_half_fN));
  ik_log_parts_fN parts;
  parts.exponent = offset & (ik_infinity_bits_fN | ik_sign_bit_fN);
  parts.f = ik_from_bits_fN(ik_to_bits_fN(x) - parts.exponent) - 1.0f;
  // The exponent's signed field, converted by placing it in the low bits of the magic number.
  const ik_real_fN zero = ik_splat_fN(ik_magic_fN + IK_PICK_fN(256.0f, 2048.0));
  parts.e = ik_from_bits_fN((offset >> ik_fraction_bits_fN) ^ ik_to_bits_fN(zero)) - zero;
  return parts;
}

// For any x. Where the logarithm is not finite, e is the logarithm.
IK_FN ik_log_parts_fN ik_log_split_fN(ik_real_fN x) {
  ik_log_parts_fN parts = ik_log_split_normal_fN(x);
  const ik_mask_fN rare = ik_is_abnormal_fN(x);
  if (IK_ANY(rare)) {
    const ik_log_parts_fN scaled = ik_log_split_normal_fN(x * ik_whole_fN);
    const ik_real_fN special = x == 0.0f ? -ik_infinity_fN() : x < 0.0f ? ik_nan_fN() : x;
    const ik_real_fN e = ((x > 0.0f) & (x < 1.0f)) ? scaled.e - (ik_scalar_fN)ik_fraction_bits_fN : special;
    parts.e = rare ? e : parts.e;
    parts.f = rare ? scaled.f : parts.f;
  }
  return parts;
}

// log(x + tail), for normal x below a quarter of the largest number and a tail of a few last places.
IK_FN ik_real_fN ik_log_sum_fN(ik_real_fN x, ik_real_fN tail) {
  const ik_log_parts_fN p = ik_log_split_normal_fN(x);
  const ik_real_fN ff = p.f * p.f, scaled = tail * ik_from_bits_fN(ik_one_bits_fN - p.exponent);
  ik_real_fN small = ik_fma_fN(ff - p.f, scaled, scaled);
#if IK_fN == 64
  small = ik_fma_fN(p.e, ik_ln2_lo_fN, small);
#endif
  return ik_fma_fN(p.e, ik_ln2_fN, p.f + ik_fma_fN(ff, ik_log_poly_fN(p.f), small));
}

IK_FN ik_real_fN ik_log1p_normal_fN(ik_real_fN x) {
  const ik_real_fN sum = x + 1.0f;
  return ik_log_sum_fN(sum, x - (sum - 1.0f));
}

// The logarithm with some nine more bits: s + s^3/12 + ... in s = 2f / (2 + f).
IK_FN ik_pair_fN ik_log_pair_fN(ik_log_parts_fN p) {
  const ik_real_fN inverse = ik_moderate_inverse_fN(ik_fma_fN(p.f, 0.5f, 1.0f)), s = p.f * inverse;
  const ik_real_fN s_tail = ik_fma_fN(s * -0.5f, p.f, p.f - s) * inverse;
  const ik_pair_fN square = ik_exact_product_fN(s, s);
  const ik_real_fN z = square.head, q = ik_log_pair_poly_fN(z), twelfth = ik_splat_fN(ik_third_fN * 0.25f);
  ik_pair_fN cube = ik_exact_product_fN(z, s), factor;
  cube.tail = ik_fma_fN(square.tail, s, cube.tail);
  factor.head = ik_fma_fN(z, q, twelfth);
  factor.tail = ik_fma_fN(z, q, twelfth - factor.head) + ik_third_lo_fN * 0.25f;
  const ik_pair_fN rest = ik_pair_mul_fN(cube, factor), series = ik_ordered_sum_fN(s, rest.head);
  const ik_pair_fN whole = ik_exact_product_fN(p.e, ik_splat_fN(ik_ln2_fN));
  const ik_pair_fN sum = ik_ordered_sum_fN(whole.head, series.head);
  const ik_real_fN tail = ik_fma_fN(s_tail, ik_fma_fN(z, 0.25f, 1.0f), rest.tail) + series.tail;
  return ik_make_pair_fN(sum.head, sum.tail + (tail + ik_fma_fN(p.e, ik_ln2_lo_fN, whole.tail)));
}

#if !IK_MATH_LINKED
IK_FN ik_real_fN ik_log_fN(ik_real_fN x) {
  const ik_log_parts_fN p = ik_log_split_fN(x);
  const ik_real_fN ff = p.f * p.f, q = ik_log_poly_fN(p.f);
#if IK_fN == 32
  // ln 2 happens to be so close to a float that one part of it is enough.
  return ik_fma_fN(p.e, ik_ln2_fN, ik_fma_fN(ff, q, p.f));
#else
  return ik_fma_fN(p.e, ik_ln2_fN, p.f + ik_fma_fN(ff, q, p.e * ik_ln2_lo_fN));
#endif
}

IK_FN ik_real_fN ik_log2_fN(ik_real_fN x) {
  const ik_log_parts_fN p = ik_log_split_fN(x);
  return p.e + ik_fma_fN(p.f, ik_log2e_fN, p.f * p.f * ik_log2e_fN * ik_log_poly_fN(p.f));
}

IK_FN ik_real_fN ik_log10_fN(ik_real_fN x) {
  const ik_log_parts_fN p = ik_log_split_fN(x);
  const ik_real_fN small = ik_fma_fN(p.f, ik_log10e_lo_fN, p.e * ik_log10_2_lo_fN);
  const ik_real_fN rest = ik_fma_fN(p.f * p.f * ik_log10e_fN, ik_log_poly_fN(p.f), small);
  return ik_fma_fN(p.e, ik_log10_2_fN, ik_fma_fN(p.f, ik_log10e_fN, rest));
}

IK_FN ik_real_fN ik_log1p_fN(ik_real_fN x) {
  ik_real_fN y = ik_copysign_fN(ik_log1p_normal_fN(x), x);
  const ik_mask_fN rare = !((x > -1.0f) & (x < 0x1p100f));
  IK_RARELY(rare, y, ik_log_fN(x + 1.0f));
  return y;
}
#endif
