// Inverse hyperbolic functions: logarithms of sums whose rounding errors are kept.
// provides: ik_asinh_fN ik_acosh_fN ik_atanh_fN

#if !IK_MATH_LINKED
IK_FN ik_real_fN ik_asinh_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), root = ik_moderate_sqrt_fN(ik_fma_fN(a, a, 1.0f));
  // What the root lacks is residual / (2 root). Negating the exponent is division enough for so small a
  // term, and is exact at 1, where the term matters most.
  const ik_real_fN residual = ik_fma_fN(a, a, ik_fma_fN(-root, root, 1.0f));
  const ik_real_fN half_inverse =
      ik_from_bits_fN(ik_to_bits_fN(ik_splat_fN(0.5f)) + ik_one_bits_fN - ik_to_bits_fN(root));
  const ik_pair_fN sum = ik_ordered_sum_fN(root, a);
  ik_real_fN y = ik_log_sum_fN(sum.head, ik_fma_fN(residual, half_inverse, sum.tail));
  const ik_mask_fN rare = !(a < IK_PICK_fN(0x1p60f, 0x1p500));
  IK_RARELY(rare, y, ik_log_fN(a) + ik_ln2_fN);
  return ik_flip_fN(y, ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_acosh_fN(ik_real_fN x) {
  const ik_pair_fN sum = ik_ordered_sum_fN(x, ik_moderate_sqrt_fN(ik_fma_fN(x, x, -1.0f)));
  ik_real_fN y = ik_log_sum_fN(sum.head, sum.tail);
  // Below 1 the root is NaN, and so is the result, until x reaches -1.
  const ik_mask_fN rare = !((x > 0.0f) & (x < IK_PICK_fN(0x1p60f, 0x1p500)));
  IK_RARELY(rare, y, x > 0.0f ? ik_log_fN(x) + ik_ln2_fN : ik_nan_fN());
  return y;
}

IK_FN ik_real_fN ik_atanh_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), twice = a + a;
  ik_real_fN y = 0.5f * ik_log1p_normal_fN(ik_fma_fN(twice * a, ik_moderate_inverse_fN(1.0f - a), twice));
  const ik_mask_fN rare = !(a < 1.0f);
  IK_RARELY(rare, y, a == 1.0f ? ik_infinity_fN() : ik_nan_fN());
  return ik_flip_fN(y, ik_sign_of_fN(x));
}
#endif
