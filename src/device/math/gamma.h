// The gamma function: by recurrence from [1.5, 2.5] up to |x| = 24, which makes factorials exact, and by
// Stirling's series and reflection beyond.
// provides: ik_tgamma_fN ik_lgamma_fN ik_lgamma_r_fN

// log |x|
IK_CALLED ik_pair_fN ik_gamma_log_fN(ik_real_fN x) { return ik_log_pair_fN(ik_log_split_fN(ik_fabs_fN(x))); }

// log gamma(2 + f)
IK_FN ik_pair_fN ik_lgamma_near_two_fN(ik_real_fN f) {
  const ik_pair_fN slope = ik_pair_add_fN(ik_make_pair_fN(ik_one_less_euler_fN, ik_one_less_euler_lo_fN),
                                          ik_exact_product_fN(f, ik_lgamma_poly_fN(f)));
  return ik_pair_mul_fN(slope, ik_make_pair_fN(f, 0.0f));
}

// gamma(n + f) is gamma(2 + f) times this product if n >= 2, and over it otherwise.
IK_FN ik_pair_fN ik_gamma_factors_fN(int n, ik_real_fN f) {
  ik_pair_fN product = ik_make_pair_fN(1.0f, 0.0f);
  for (int j = n < 2 ? n : 2; j < (n < 2 ? 2 : n); ++j)
    product = ik_pair_mul_fN(product, ik_ordered_sum_fN((ik_real_fN)j, f));
  return product;
}

// log |gamma(x)| for |x| >= 24, away from the poles.
IK_FN ik_pair_fN ik_lgamma_far_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), t = 1.0f / a, z = t * t, one = 1.0f;
  ik_real_fN series = ik_fma_fN(z, one / 1188, -one / 1680);
  series = ik_fma_fN(ik_fma_fN(ik_fma_fN(series, z, one / 1260), z, -one / 360), z, one / 12);
  // For negative x the reflection formula needs gamma(a + 1), which has one more factor of a.
  ik_pair_fN sum = ik_pair_mul_fN(ik_gamma_log_fN(a), ik_ordered_sum_fN(a, x < 0.0f ? 0.5f : -0.5f));
  sum = ik_pair_add_fN(sum, ik_ordered_sum_fN(-a, t * series));
  sum = ik_pair_add_fN(sum, ik_make_pair_fN(ik_log_sqrt_two_pi_fN, ik_log_sqrt_two_pi_lo_fN));
  if (x > 0.0f) return sum;
  sum = ik_pair_add_fN(sum, ik_gamma_log_fN(ik_sinpi_fN(x)));
  return ik_pair_add_fN(ik_pair_neg_fN(sum), ik_make_pair_fN(ik_log_pi_fN, ik_log_pi_lo_fN));
}

IK_FN bool ik_gamma_is_negative_fN(ik_real_fN x) {
  return x < 0.0f && ik_floor_fN(x) != 2.0f * ik_floor_fN(0.5f * ik_floor_fN(x));
}

IK_CALLED ik_real_fN ik_tgamma_fN(ik_real_fN x) {
  const ik_real_fN n = ik_rint_fN(x), f = x - n;
  if (ik_fabs_fN(x) < 0x1p-60f) return 1.0f / x;
  if (x != x || (x < 0.0f && x == n)) return ik_nan_fN();
  if (x > 200.0f) return ik_infinity_fN();
  if (ik_fabs_fN(x) >= 24.0f) {
    const ik_pair_fN exponent = ik_lgamma_far_fN(x);
    const ik_exp_parts_fN parts = ik_exp_pair_fN(exponent.head, exponent.tail);
    const ik_real_fN y = ik_scale_far_fN(ik_exp_reduced_fN(parts.r), parts.shifted);
    return ik_gamma_is_negative_fN(x) ? -y : y;
  }
  const ik_pair_fN exponent = ik_lgamma_near_two_fN(f), factors = ik_gamma_factors_fN((int)n, f);
  const ik_real_fN base = ik_exp_reduced_fN(exponent.head + exponent.tail);
  if (n >= 2.0f) return ik_fma_fN(base, factors.head, base * factors.tail);
  const ik_real_fN q = base / factors.head;
  return q + ik_fma_fN(-q, factors.tail, ik_fma_fN(-q, factors.head, base)) / factors.head;
}

IK_CALLED ik_real_fN ik_lgamma_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), n = ik_rint_fN(x), f = x - n;
  if (x != x) return x;
  if (a == ik_infinity_fN() || (x <= 0.0f && x == n)) return ik_infinity_fN();
  if (a < 0x1p-60f) return -ik_log_fN(a);
  if (x > 0x1p60f) {
    const ik_pair_fN slope = ik_pair_add_fN(ik_gamma_log_fN(x), ik_make_pair_fN(-1.0f, 0.0f));
    return ik_fma_fN(x, slope.head, x * slope.tail);
  }
  if (a >= 24.0f) return ik_lgamma_far_fN(x).head;
  const ik_pair_fN factors = ik_gamma_factors_fN((int)n, f);
  ik_pair_fN shift = ik_gamma_log_fN(factors.head);
  shift.tail += factors.tail / factors.head;
  return ik_pair_add_fN(ik_lgamma_near_two_fN(f), n >= 2.0f ? shift : ik_pair_neg_fN(shift)).head;
}

// `sign` gets the sign of gamma(x); as in OpenCL, 0 at the poles and for NaN.
IK_FN ik_real_fN ik_lgamma_r_fN(ik_real_fN x, int* sign) {
  *sign = x != x || (x <= 0.0f && x == ik_floor_fN(x)) ? 0 : ik_gamma_is_negative_fN(x) ? -1 : 1;
  return ik_lgamma_fN(x);
}
