// The gamma function: by recurrence from [1.5, 2.5] up to |x| = 24, which makes factorials exact, and by
// Stirling's series and reflection beyond.
// provides: ik_tgamma_fN ik_lgamma_fN

#if !IK_MATH_LINKED
// log |x|
IK_FN ik_pair_fN ik_gamma_log_fN(ik_real_fN x) { return ik_log_pair_fN(ik_log_split_fN(ik_fabs_fN(x))); }

IK_FN ik_pair_fN ik_constant_pair_fN(ik_scalar_fN head, ik_scalar_fN tail) {
  return ik_make_pair_fN(ik_splat_fN(head), ik_splat_fN(tail));
}

IK_FN ik_pair_fN ik_either_pair_fN(ik_mask_fN mask, ik_pair_fN a, ik_pair_fN b) {
  return ik_make_pair_fN(mask ? a.head : b.head, mask ? a.tail : b.tail);
}

IK_FN ik_real_fN ik_nearest_whole_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x);
  return a < ik_whole_fN ? ik_copysign_fN((a + ik_whole_fN) - ik_whole_fN, x) : x;
}

// log gamma(2 + f)
IK_FN ik_pair_fN ik_lgamma_near_two_fN(ik_real_fN f) {
  const ik_pair_fN slope = ik_pair_add_fN(ik_constant_pair_fN(ik_one_less_euler_fN, ik_one_less_euler_lo_fN),
                                          ik_exact_product_fN(f, ik_lgamma_poly_fN(f)));
  return ik_pair_mul_fN(slope, ik_make_pair_fN(f, ik_splat_fN(0)));
}

// gamma(n + f) is gamma(2 + f) times this product if n >= 2, and over it otherwise. Far lanes take no steps.
IK_FN ik_pair_fN ik_gamma_factors_fN(ik_real_fN n, ik_real_fN f) {
  const ik_real_fN two = ik_splat_fN(2), near = ik_fabs_fN(n) <= 24.0f ? n : two,
                   end = near < two ? two : near;
  ik_pair_fN product = ik_constant_pair_fN(1, 0);
  for (ik_real_fN j = near < two ? near : two; IK_SOME(j < end); j += 1.0f)
    product = ik_either_pair_fN(j < end, ik_pair_mul_fN(product, ik_ordered_sum_fN(j, f)), product);
  return product;
}

// log |gamma(x)| for |x| >= 24, away from the poles.
IK_FN ik_pair_fN ik_lgamma_far_fN(ik_real_fN x) {
  const ik_scalar_fN one = 1.0f;
  const ik_real_fN a = ik_fabs_fN(x), t = one / a, z = t * t;
  ik_real_fN series = ik_fma_fN(z, one / 1188, -one / 1680);
  series = ik_fma_fN(ik_fma_fN(ik_fma_fN(series, z, one / 1260), z, -one / 360), z, one / 12);
  // For negative x the reflection formula needs gamma(a + 1), which has one more factor of a.
  ik_pair_fN sum =
      ik_pair_mul_fN(ik_gamma_log_fN(a), ik_ordered_sum_fN(a, ik_copysign_fN(ik_splat_fN(0.5f), -x)));
  sum = ik_pair_add_fN(sum, ik_ordered_sum_fN(-a, t * series));
  sum = ik_pair_add_fN(sum, ik_constant_pair_fN(ik_log_sqrt_two_pi_fN, ik_log_sqrt_two_pi_lo_fN));
  if (!IK_ANY(x < 0.0f)) return sum;
  const ik_pair_fN reflected = ik_pair_neg_fN(ik_pair_add_fN(sum, ik_gamma_log_fN(ik_sinpi_fN(x))));
  return ik_either_pair_fN(
      x < 0.0f, ik_pair_add_fN(reflected, ik_constant_pair_fN(ik_log_pi_fN, ik_log_pi_lo_fN)), sum);
}

IK_CALLED ik_real_fN ik_tgamma_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), n = ik_nearest_whole_fN(x), f = x - n;
  ik_real_fN y = x;
  if (IK_SOME(a < 24.0f)) {
    const ik_pair_fN exponent = ik_lgamma_near_two_fN(f), factors = ik_gamma_factors_fN(n, f);
    const ik_real_fN base = ik_exp_reduced_fN(exponent.head + exponent.tail), q = base / factors.head;
    y = n >= 2.0f ? ik_fma_fN(base, factors.head, base * factors.tail)
                  : q + ik_fma_fN(-q, factors.tail, ik_fma_fN(-q, factors.head, base)) / factors.head;
  }
  if (IK_SOME(a >= 24.0f)) {
    const ik_pair_fN exponent = ik_lgamma_far_fN(x);
    const ik_exp_parts_fN parts = ik_exp_pair_fN(exponent.head, exponent.tail);
    ik_real_fN far = ik_scale_far_fN(ik_exp_reduced_fN(parts.r), parts.shifted);
    IK_RARELY(x < 0.0f, far, ik_flip_fN(far, ik_sign_of_fN(ik_sinpi_fN(x))));
    y = x > 200.0f ? ik_infinity_fN() : a >= 24.0f ? far : y;
  }
  IK_RARELY((x != x) | ((x < 0.0f) & (x == n)), y, ik_nan_fN());
  IK_RARELY(a < 0x1p-60f, y, 1.0f / x);
  return y;
}

IK_CALLED ik_real_fN ik_lgamma_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), n = ik_nearest_whole_fN(x), f = x - n;
  ik_real_fN y = x;
  if (IK_SOME(a < 24.0f)) {
    const ik_pair_fN factors = ik_gamma_factors_fN(n, f);
    ik_pair_fN shift = ik_gamma_log_fN(factors.head);
    shift.tail += factors.tail / factors.head;
    shift = ik_either_pair_fN(n >= 2.0f, shift, ik_pair_neg_fN(shift));
    y = a < 24.0f ? ik_pair_add_fN(ik_lgamma_near_two_fN(f), shift).head : y;
  }
  if (IK_SOME(a >= 24.0f)) y = a >= 24.0f ? ik_lgamma_far_fN(x).head : y;
  if (IK_ANY(x > 0x1p60f)) {
    const ik_pair_fN slope = ik_pair_add_fN(ik_gamma_log_fN(x), ik_constant_pair_fN(-1, 0));
    y = x > 0x1p60f ? ik_fma_fN(x, slope.head, x * slope.tail) : y;
  }
  IK_RARELY(a < 0x1p-60f, y, -ik_log_fN(a));
  IK_RARELY((a == ik_infinity_fN()) | ((x <= 0.0f) & (x == n)), y, ik_infinity_fN());
  return y;
}
#endif
