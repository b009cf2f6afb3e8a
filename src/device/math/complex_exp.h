// Complex exponential, logarithm, root and power, with the special values of C's Annex G.
// provides: ik_cabs_fN ik_carg_fN ik_cexp_fN ik_clog_fN ik_csqrt_fN ik_cpow_fN ik_exp_times_fN
// provides: ik_log_hypot_fN

IK_FN ik_real_fN ik_cabs_fN(ik_complex_fN z) { return ik_hypot_fN(z.real, z.imag); }
IK_FN ik_real_fN ik_carg_fN(ik_complex_fN z) { return ik_atan2_fN(z.imag, z.real); }

// factor e^x 2^n, which may be in range when e^x is not.
IK_FN ik_real_fN ik_exp_times_fN(ik_real_fN x, ik_real_fN factor, int n) {
  int exponent;
  const ik_real_fN m = ik_frexp_fN(ik_fabs_fN(factor), &exponent);
  const ik_exp_parts_fN parts = ik_exp_split_fN(x);
  const ik_real_fN p = ik_fma_fN(ik_fma_fN(ik_exp_poly_fN(parts.r), parts.r, 1.0f) * parts.r, m, m);
  const ik_real_fN y = ik_scale_far_fN(p, parts.shifted + (ik_real_fN)(exponent + n));
  return m > 0.0f ? ik_copysign_fN(y, factor) : factor;
}

IK_FN ik_complex_fN ik_cexp_fN(ik_complex_fN z) {
  ik_real_fN c, s = ik_sincos_fN(z.imag, &c);
  c = ((c != c) & (ik_fabs_fN(z.real) == ik_infinity_fN())) ? 1.0f : c;
  s = ((s != s) & (z.real == -ik_infinity_fN())) ? 0.0f : s;
  // If g++ sees those constants, it makes tests that it cannot vectorise.
  return ik_cnew_fN(ik_exp_times_fN(z.real, ik_sealed_fN(c), 0), ik_exp_times_fN(z.real, ik_sealed_fN(s), 0));
}

// log sqrt(x^2 + y^2). The sum keeps its rounding error, which is most of the result near the unit circle.
IK_FN ik_real_fN ik_log_hypot_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN large = ik_fmax_fN(ik_fabs_fN(x), ik_fabs_fN(y)), limit = IK_PICK_fN(0x1p40f, 0x1p400);
  const ik_real_fN far = IK_PICK_fN(90.0f, 600.0), e = large > limit          ? far
                                                       : large < 1.0f / limit ? -far
                                                                              : 0.0f;
  const ik_real_fN scale = ik_power_of_two_fN(ik_magic_fN - e), a = x * scale, b = y * scale;
  const ik_pair_fN sum = ik_pair_add_fN(ik_exact_product_fN(a, a), ik_exact_product_fN(b, b));
  const ik_real_fN r =
      ik_fma_fN(e, ik_ln2_fN, ik_fma_fN(ik_log_sum_fN(sum.head, sum.tail), 0.5f, e * ik_ln2_lo_fN));
  return large == ik_infinity_fN() ? large : sum.head == 0.0f ? -ik_infinity_fN() : r;
}

IK_FN ik_complex_fN ik_clog_fN(ik_complex_fN z) {
  return ik_cnew_fN(ik_log_hypot_fN(z.real, z.imag), ik_carg_fN(z));
}

IK_FN ik_complex_fN ik_csqrt_fN(ik_complex_fN z) {
  const ik_real_fN a = ik_fabs_fN(z.real), b = ik_fabs_fN(z.imag);
  // From a sum that is not large, g++ 13 concludes that neither term is infinite, though one may be NaN.
  const ik_real_fN size = ik_sealed_fN(a + b), e = size > 0x1p100f ? 1.0f : size < 0x1p-60f ? -40.0f : 0.0f;
  const ik_real_fN scale = ik_power_of_two_fN(ik_magic_fN - 2.0f * e);
  const ik_real_fN root = ik_sqrt_fN(0.5f * (a * scale + ik_hypot_fN(a * scale, b * scale)));
  const ik_real_fN major = root * ik_power_of_two_fN(ik_magic_fN + e), quotient = b / (major + major);
  const bool infinite = b == ik_infinity_fN();
  const ik_real_fN large = infinite ? b : major, small = (infinite | (major == 0.0f)) ? b : quotient;
  return ik_cnew_fN(z.real < 0.0f ? small : large, ik_copysign_fN(z.real < 0.0f ? large : small, z.imag));
}

// As in NumPy, small whole powers are products, so that z^2 is z z and i^2 is exactly -1.
IK_CALLED ik_complex_fN ik_cpow_fN(ik_complex_fN z, ik_complex_fN w) {
  const ik_complex_fN one = ik_cnew_fN(1.0f, 0.0f);
  if (w.real == 0.0f && w.imag == 0.0f) return one;
  if (z.real == 0.0f && z.imag == 0.0f)
    return w.real > 0.0f ? ik_cnew_fN(0.0f, 0.0f) : ik_cnew_fN(ik_nan_fN(), ik_nan_fN());
  if (w.imag != 0.0f || !(ik_fabs_fN(w.real) < 100.0f) || w.real != ik_trunc_fN(w.real))
    return ik_cexp_fN(ik_cmul_fN(w, ik_clog_fN(z)));
  int n = (int)ik_fabs_fN(w.real);
  for (; !(n & 1); n >>= 1) z = ik_cmul_fN(z, z);
  ik_complex_fN product = z;
  while (n >>= 1) {
    z = ik_cmul_fN(z, z);
    if (n & 1) product = ik_cmul_fN(product, z);
  }
  return w.real < 0.0f ? ik_cdiv_fN(one, product) : product;
}
