// Inverse trigonometric functions. Each is a whole number of right angles plus an odd series.
// provides: ik_asin_fN ik_acos_fN ik_atan_fN ik_atan2_fN
// provides: ik_asinpi_fN ik_acospi_fN ik_atanpi_fN ik_atan2pi_fN

#if IK_MATH_LINKED
#define IK_LONG_LATENCY 1  // See map/cpu.h.
#endif

#if !IK_MATH_LINKED
// n pi/2 + w + w z p. The terms that may cancel go first, where their sum is exact.
IK_FN ik_real_fN ik_right_angles_plus_fN(ik_real_fN n, ik_real_fN w, ik_real_fN z, ik_real_fN p) {
  return ik_fma_fN(n, ik_half_pi_fN, w) + ik_fma_fN(w * z, p, n * ik_half_pi_lo_fN);
}

// Above 1/2, asin a = pi/2 - 2 asin sqrt((1 - a) / 2).
IK_FN ik_real_fN ik_asin_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), root = ik_moderate_sqrt_fN(ik_fma_fN(a, -2.0f, 2.0f));
  const ik_mask_fN outer = a > 0.5f;
  const ik_real_fN z = outer ? ik_fma_fN(a, -0.5f, 0.5f) : a * a, n = outer ? ik_splat_fN(1) : ik_splat_fN(0);
  // Splitting pi/2 at 1.5 keeps the first sum below the result, so that it is exact wherever that is below 1.
  const ik_real_fN w = outer ? -root : a, rest = n * ((ik_half_pi_fN - 1.5f) + ik_half_pi_lo_fN);
  return ik_flip_fN(ik_fma_fN(n, 1.5f, w) + ik_fma_fN(w * z, ik_asin_poly_fN(z), rest), ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_acos_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), root = ik_moderate_sqrt_fN(ik_fma_fN(a, -2.0f, 2.0f));
  const ik_mask_fN outer = a > 0.5f;
  const ik_real_fN z = outer ? ik_fma_fN(a, -0.5f, 0.5f) : a * a, one = ik_splat_fN(1);
  const ik_real_fN n = outer ? one - ik_flip_fN(one, ik_sign_of_fN(x)) : one;
  return ik_right_angles_plus_fN(n, outer ? ik_flip_fN(root, ik_sign_of_fN(x)) : -x, z, ik_asin_poly_fN(z));
}

IK_FN ik_real_fN ik_atan_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x);
  const ik_mask_fN outer = a > 1.0f;
  const ik_real_fN inverse = ik_moderate_inverse_fN(a < 0x1p70f ? a : ik_splat_fN(0x1p70f));
  const ik_real_fN w = outer ? -inverse : a, z = w * w, n = outer ? ik_splat_fN(1) : ik_splat_fN(0);
  // The right angle comes last, so that a result near it is rounded only once at its own size.
  const ik_real_fN rest = ik_fma_fN(w * z, ik_atan_poly_fN(z), n * ik_half_pi_lo_fN) + w;
  return ik_flip_fN(ik_fma_fN(n, ik_half_pi_fN, rest), ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_atan2_fN(ik_real_fN y, ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), b = ik_fabs_fN(y), one = ik_splat_fN(1);
  const ik_mask_fN steep = b > a;
  ik_real_fN t = (steep ? -a : b) / (steep ? b : a);
  const ik_mask_fN rare = t != t;  // Two zeros, two infinities, or a NaN.
  IK_RARELY(rare, t, a == b ? (a == 0.0f ? a : one) : t);
  const ik_real_fN z = t * t, n = steep ? one : one - ik_flip_fN(one, ik_sign_of_fN(x));
  const ik_real_fN angle = ik_right_angles_plus_fN(n, ik_flip_fN(t, ik_sign_of_fN(x)), z, ik_atan_poly_fN(z));
  return ik_copysign_fN(angle, y);
}
#endif

IK_FN ik_real_fN ik_over_pi_fN(ik_real_fN x) {
  return ik_fma_fN(x, 0.5f * ik_two_over_pi_fN, x * (0.5f * ik_two_over_pi_lo_fN));
}
IK_FN ik_real_fN ik_asinpi_fN(ik_real_fN x) { return ik_copysign_fN(ik_over_pi_fN(ik_asin_fN(x)), x); }
IK_FN ik_real_fN ik_acospi_fN(ik_real_fN x) { return ik_over_pi_fN(ik_acos_fN(x)); }
IK_FN ik_real_fN ik_atanpi_fN(ik_real_fN x) { return ik_copysign_fN(ik_over_pi_fN(ik_atan_fN(x)), x); }
IK_FN ik_real_fN ik_atan2pi_fN(ik_real_fN y, ik_real_fN x) {
  return ik_copysign_fN(ik_over_pi_fN(ik_atan2_fN(y, x)), y);
}
