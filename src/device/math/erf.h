// provides: ik_erf_fN ik_erfc_fN

#if !IK_MATH_LINKED
// Below 1 an odd series; above, 1 - exp(log erfc).
IK_FN ik_real_fN ik_erf_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), inner = ik_fma_fN(a, ik_erf_poly_fN(a * a), a);
  const ik_real_fN limit = ik_splat_fN(IK_PICK_fN(4.0f, 6.0));
  const ik_exp_parts_fN parts = ik_exp_split_fN(ik_log_erfc_poly_fN((a < limit ? a : limit) - 1.0f));
  const ik_real_fN outer = 1.0f - ik_scale_near_fN(ik_exp_reduced_fN(parts.r), parts.shifted);
  return ik_flip_fN(a >= 1.0f ? outer : inner, ik_sign_of_fN(x));
}

// (1 + 2a) exp(a^2) erfc(a) stays near 1, and is smooth in q = (a - c) / (a + c). Both quotients get a
// correction step, because their operands are rounded.
IK_FN ik_real_fN ik_erfc_fN(ik_real_fN x) {
  const ik_scalar_fN c = IK_PICK_fN(2.0f, 3.0), limit = IK_PICK_fN(10.5f, 28.0);
  const ik_real_fN a = ik_fabs_fN(x) > limit ? ik_splat_fN(limit) : ik_fabs_fN(x);
  const ik_real_fN sum = a + c, line = ik_fma_fN(a, 2.0f, 1.0f), both = ik_moderate_inverse_fN(sum * line);
  const ik_real_fN over_sum = both * line, over_line = both * sum;
  ik_real_fN q = (a - c) * over_sum;
  q = ik_fma_fN(ik_fma_fN(-q, a, ik_fma_fN(q + 1.0f, -c, a)), over_sum, q);
  const ik_real_fN p = ik_erfc_poly_fN(q);
  ik_real_fN w = ik_fma_fN(p, over_line, over_line);
  w = ik_fma_fN((ik_fma_fN(-2.0f * a, w, 1.0f) - w) + p, over_line, w);
  const ik_pair_fN square = ik_exact_product_fN(-a, a);
  const ik_exp_parts_fN parts = ik_exp_pair_fN(square.head, square.tail);
  const ik_real_fN product = ik_fma_fN(w * parts.r, ik_fma_fN(ik_exp_poly_fN(parts.r), parts.r, 1.0f), w);
  ik_real_fN y = ik_scale_near_fN(product, parts.shifted);
  const ik_mask_fN rare = !(a < IK_PICK_fN(9.0f, 26.0));
  IK_RARELY(rare, y, ik_scale_far_fN(product, parts.shifted));
  return x < 0.0f ? 2.0f - y : y;
}
#endif
