// Cheap approximations of a degree that the caller chooses. docs/math.md has their errors and ranges.
// provides: ik_approx_exp_fN ik_approx_log_fN ik_approx_atan2_fN ik_fast_sin_fN ik_fast_cos_fN

// At the two limits the power of two comes out as zero and as infinity.
IK_FN ik_real_fN ik_approx_exp_fN(ik_real_fN x, int degree) {
  const ik_real_fN lowest = IK_PICK_fN(-88.0f, -709.0), highest = IK_PICK_fN(89.0f, 710.0);
  x = x < lowest ? lowest : x;
  x = x > highest ? highest : x;
  const ik_real_fN shifted = ik_fma_fN(x, ik_log2e_fN, ik_magic_fN);
  const ik_real_fN r = ik_fma_fN(x, ik_log2e_fN, ik_magic_fN - shifted);
  return ik_fma_fN(ik_approx_exp_poly_fN(r, degree), r, 1.0f) * ik_power_of_two_fN(shifted);
}

IK_FN ik_real_fN ik_approx_log_fN(ik_real_fN x, int degree) {
  const ik_log_parts_fN p = ik_log_split_normal_fN(x);
  const ik_real_fN y = ik_fma_fN(p.e, ik_ln2_fN, p.f * ik_approx_log_poly_fN(p.f, degree));
  return x >= 0.0f ? y : ik_nan_fN();
}

IK_FN ik_real_fN ik_approx_atan2_fN(ik_real_fN y, ik_real_fN x, int degree) {
  const ik_real_fN a = ik_fabs_fN(x), b = ik_fabs_fN(y), large = b > a ? b : a;
  const ik_real_fN t = (b > a ? a : b) / (large == 0.0f ? 1.0f : large);
  const ik_real_fN octant = t * ik_approx_atan_poly_fN(t * t, degree);
  const ik_real_fN quadrant = b > a ? ik_half_pi_fN - octant : octant;
  return ik_copysign_fN(ik_is_negative_fN(x) ? 2.0f * ik_half_pi_fN - quadrant : quadrant, y);
}

// sin(x - n pi/2), negated if the integer in `shifted` is odd.
IK_FN ik_real_fN ik_fast_wave_fN(ik_real_fN x, ik_real_fN n, ik_real_fN shifted, int degree) {
  const ik_real_fN r = ik_fma_fN(n, -ik_half_pi_lo_fN, ik_fma_fN(n, -ik_half_pi_fN, x));
  return ik_flip_fN(r * ik_approx_sin_poly_fN(r * r, degree), ik_to_bits_fN(shifted) << (IK_fN - 1));
}

IK_FN ik_real_fN ik_fast_sin_fN(ik_real_fN x, int degree) {
  const ik_real_fN shifted = ik_fma_fN(x, 0.5f * ik_two_over_pi_fN, ik_magic_fN);
  return ik_fast_wave_fN(x, ik_fma_fN(shifted, 2.0f, -2.0f * ik_magic_fN), shifted, degree);
}

IK_FN ik_real_fN ik_fast_cos_fN(ik_real_fN x, int degree) {
  const ik_real_fN shifted = ik_fma_fN(x, 0.5f * ik_two_over_pi_fN, 0.5f) + ik_magic_fN;
  return ik_fast_wave_fN(x, ik_fma_fN(shifted - ik_magic_fN, 2.0f, -1.0f), shifted, degree);
}
