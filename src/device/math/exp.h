// Exponentials: x = k ln 2 + r, a polynomial in r, and k added to the exponent.
// provides: ik_exp_fN ik_exp2_fN ik_exp10_fN ik_expm1_fN ik_exp_parts_fN ik_exp_split_fN ik_exp_reduced_fN
// provides: ik_scale_near_fN ik_scale_far_fN ik_scale_fN ik_exp_pair_fN

#if IK_MATH_LINKED
#define IK_LONG_LATENCY 1  // See map/cpu.h.
#endif

typedef struct {
  ik_real_fN shifted;  // k + magic
  ik_real_fN r;
} ik_exp_parts_fN;

IK_FN ik_exp_parts_fN ik_exp_split_fN(ik_real_fN x) {
  const ik_real_fN shifted = ik_fma_fN(x, ik_log2e_fN, ik_magic_fN), k = shifted - ik_magic_fN;
  const ik_exp_parts_fN parts = {shifted, ik_fma_fN(k, -ik_ln2_lo_fN, ik_fma_fN(k, -ik_ln2_fN, x))};
  return parts;
}

IK_FN ik_real_fN ik_exp_reduced_fN(ik_real_fN r) {
  return ik_fma_fN(ik_fma_fN(ik_exp_poly_fN(r), r, 1.0f), r, 1.0f);
}

// p 2^k, when p and the result are normal.
IK_FN ik_real_fN ik_scale_near_fN(ik_real_fN p, ik_real_fN shifted) {
  return ik_from_bits_fN(ik_to_bits_fN(p) + (ik_to_bits_fN(shifted) << ik_fraction_bits_fN));
}

// p 2^k for any k, rounded once. When k is far out of range p is meaningless, and is not used.
IK_FN ik_real_fN ik_scale_far_fN(ik_real_fN p, ik_real_fN shifted) {
  const ik_scalar_fN limit = IK_PICK_fN(200.0f, 1200.0);
  const ik_real_fN k = shifted - ik_magic_fN, first = ik_fma_fN(k, 0.5f, ik_magic_fN);
  const ik_real_fN y = p * ik_power_of_two_fN(first) * ik_power_of_two_fN(shifted - (first - ik_magic_fN));
  return k > limit ? ik_infinity_fN() : k < -limit ? ik_splat_fN(0) : y;
}

// p 2^k, for p in [1/2, 2) and k below 0. Some CPUs take a hundred cycles for a product that underflows, so
// this counts in units of the least subnormal number.
IK_FN ik_real_fN ik_scale_down_fN(ik_real_fN p, ik_real_fN shifted) {
  const int lift = ik_bias_fN - 1 + ik_fraction_bits_fN;
  const ik_real_fN units = ik_scale_near_fN(p, shifted + (ik_scalar_fN)lift);
  const ik_real_fN tiny =
      ik_from_bits_fN(ik_to_bits_fN(units + ik_whole_fN) - ik_to_bits_fN(ik_splat_fN(ik_whole_fN)));
  const ik_real_fN y = units < ik_whole_fN ? tiny : ik_scale_near_fN(p, shifted);
  return shifted < ik_magic_fN - (ik_scalar_fN)(lift + 2) ? ik_splat_fN(0) : y;
}

// p 2^k, for p in [1/2, 2).
IK_FN ik_real_fN ik_scale_fN(ik_real_fN p, ik_real_fN shifted) {
  ik_real_fN y = ik_scale_near_fN(p, shifted);
  const ik_mask_fN rare = !(ik_fabs_fN(shifted - ik_magic_fN) < IK_PICK_fN(126.0f, 1022.0));
#if IK_CUDA || IK_OPENCL
  IK_RARELY(rare, y, ik_scale_far_fN(p, shifted));
#else
  if (IK_ANY(rare)) {
    const ik_mask_fN is_low = shifted < ik_magic_fN;
    y = (rare & is_low) ? ik_scale_down_fN(p, shifted) : y;
    IK_RARELY(rare & !is_low, y, ik_scale_far_fN(p, shifted));
  }
#endif
  return y;
}

// The parts of x + tail, where the tail is a few last places of x at most.
IK_FN ik_exp_parts_fN ik_exp_pair_fN(ik_real_fN x, ik_real_fN tail) {
  const ik_real_fN shifted = ik_fma_fN(x, ik_log2e_fN, ik_magic_fN), k = shifted - ik_magic_fN;
  const ik_exp_parts_fN parts = {shifted, ik_fma_fN(k, -ik_ln2_fN, x) + ik_fma_fN(k, -ik_ln2_lo_fN, tail)};
  return parts;
}

#if !IK_MATH_LINKED
IK_FN ik_real_fN ik_exp_fN(ik_real_fN x) {
  const ik_exp_parts_fN parts = ik_exp_split_fN(x);
  return ik_scale_fN(ik_exp_reduced_fN(parts.r), parts.shifted);
}

IK_FN ik_real_fN ik_exp2_fN(ik_real_fN x) {
  const ik_real_fN shifted = x + ik_magic_fN, r = x - (shifted - ik_magic_fN);
  return ik_scale_fN(ik_fma_fN(ik_exp2_poly_fN(r), r, 1.0f), shifted);
}

IK_FN ik_real_fN ik_exp10_fN(ik_real_fN x) {
  const ik_real_fN shifted = ik_fma_fN(x, ik_log2_10_fN, ik_magic_fN), k = shifted - ik_magic_fN;
  const ik_real_fN r = ik_fma_fN(k, -ik_log10_2_lo_fN, ik_fma_fN(k, -ik_log10_2_fN, x));
  return ik_scale_fN(ik_fma_fN(ik_exp10_poly_fN(r), r, 1.0f), shifted);
}

IK_FN ik_real_fN ik_expm1_fN(ik_real_fN x) {
  const ik_real_fN shifted = ik_fma_fN(x, ik_log2e_fN, ik_magic_fN), k = shifted - ik_magic_fN;
  const ik_real_fN head = ik_fma_fN(k, -ik_ln2_fN, x), tail = k * -ik_ln2_lo_fN, r = head + tail;
  const ik_real_fN rest = ik_fma_fN(r * r, ik_expm1_poly_fN(r), tail), s = ik_power_of_two_fN(shifted);
  // The terms that cancel are exact, and are added first.
  ik_real_fN y = ik_fma_fN(s, rest, ik_fma_fN(s, head, s - 1.0f));
  const ik_mask_fN rare = !(ik_fabs_fN(k) < IK_PICK_fN(126.0f, 1022.0));
  IK_RARELY(rare, y, ik_scale_far_fN((head + rest) + 1.0f, shifted) - 1.0f);
  return ik_copysign_fN(y, x);
}
#endif
