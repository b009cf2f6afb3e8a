// Complex trigonometric and hyperbolic functions and their inverses, with the special values of C's Annex G.
// provides: ik_csin_fN ik_ccos_fN ik_ctan_fN ik_csinh_fN ik_ccosh_fN ik_ctanh_fN
// provides: ik_casin_fN ik_cacos_fN ik_catan_fN ik_casinh_fN ik_cacosh_fN ik_catanh_fN

// Exchanging the parts, before and after, turns an odd hyperbolic function into its circular twin.
IK_FN ik_complex_fN ik_cswap_fN(ik_complex_fN z) { return ik_cnew_fN(z.imag, z.real); }

// (cosh x) u + i (sinh x) v, where a zero factor wins over NaN and infinity.
IK_CALLED ik_complex_fN ik_cosh_sinh_times_fN(ik_real_fN x, ik_real_fN u, ik_real_fN v) {
  const ik_real_fN a = ik_fabs_fN(x);
  if (a > 20.0f)
    return ik_cnew_fN(ik_exp_times_fN(a, u, -1), ik_exp_times_fN(a, ik_flip_fN(v, ik_sign_of_fN(x)), -1));
  if (x != x) return ik_cnew_fN(u == 0.0f ? u : x, v == 0.0f ? v : x);
  return ik_cnew_fN(ik_cosh_fN(x) * u, x == 0.0f && v != v ? 0.0f : ik_sinh_fN(x) * v);
}

IK_FN ik_complex_fN ik_ccosh_fN(ik_complex_fN z) {
  ik_real_fN c;
  const ik_real_fN s = ik_sincos_fN(z.imag, &c);
  return ik_cosh_sinh_times_fN(z.real, c != c && ik_fabs_fN(z.real) == ik_infinity_fN() ? 1.0f : c, s);
}

IK_FN ik_complex_fN ik_csinh_fN(ik_complex_fN z) {
  ik_real_fN c;
  const ik_real_fN s = ik_sincos_fN(z.imag, &c);
  return ik_cswap_fN(
      ik_cosh_sinh_times_fN(z.real, s, c != c && ik_fabs_fN(z.real) == ik_infinity_fN() ? 1.0f : c));
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y)
IK_CALLED ik_complex_fN ik_ctanh_fN(ik_complex_fN z) {
  const ik_real_fN a = ik_fabs_fN(z.real);
  if (z.imag == 0.0f) return ik_cnew_fN(ik_tanh_fN(z.real), z.imag);
  if (a == 0.0f) return ik_cnew_fN(z.real, ik_tan_fN(z.imag));
  ik_real_fN c;
  const ik_real_fN s = ik_sincos_fN(z.imag, &c);
  if (a > 20.0f && (c == c || a == ik_infinity_fN()))
    return ik_cnew_fN(ik_copysign_fN(1.0f, z.real), c == c ? ik_exp_times_fN(-2.0f * a, s * c, 2) : 0.0f);
  const ik_real_fN h = ik_sinh_fN(z.real), divisor = ik_fma_fN(h, h, c * c);
  return ik_cnew_fN(h * ik_sqrt_fN(ik_fma_fN(h, h, 1.0f)) / divisor, s * c / divisor);
}

IK_FN ik_complex_fN ik_csin_fN(ik_complex_fN z) { return ik_cswap_fN(ik_csinh_fN(ik_cswap_fN(z))); }
IK_FN ik_complex_fN ik_ccos_fN(ik_complex_fN z) { return ik_ccosh_fN(ik_cnew_fN(-z.imag, z.real)); }
IK_FN ik_complex_fN ik_ctan_fN(ik_complex_fN z) { return ik_cswap_fN(ik_ctanh_fN(ik_cswap_fN(z))); }

// Whether 1 is negligible beside z.
IK_FN bool ik_cis_large_fN(ik_complex_fN z) {
  return ik_fabs_fN(z.real) > 0x1p30f || ik_fabs_fN(z.imag) > 0x1p30f;
}

// Kahan's formulas, in the roots of 1 - z and 1 + z. Arcsine and arccosine differ only in their real parts
// and a sign.
IK_CALLED ik_complex_fN ik_carc_fN(ik_complex_fN z, bool cosine) {
  ik_real_fN along = z.real, across = ik_fabs_fN(z.imag), height;
  if (ik_cis_large_fN(z)) {
    height = ik_log_hypot_fN(along, across) + ik_ln2_fN;
  } else {
    const ik_complex_fN p = ik_csqrt_fN(ik_cnew_fN(1.0f - along, across));
    const ik_complex_fN q = ik_csqrt_fN(ik_cnew_fN(1.0f + along, across));
    height = ik_asinh_fN(ik_fma_fN(p.real, q.imag, p.imag * q.real));
    across = along == 0.0f ? 1.0f : ik_fma_fN(p.real, q.real, p.imag * q.imag);
  }
  height = ik_copysign_fN(height, z.imag);
  return ik_cnew_fN(ik_atan2_fN(cosine ? across : along, cosine ? along : across), cosine ? -height : height);
}

IK_FN ik_complex_fN ik_casin_fN(ik_complex_fN z) { return ik_carc_fN(z, false); }
IK_FN ik_complex_fN ik_cacos_fN(ik_complex_fN z) { return ik_carc_fN(z, true); }
IK_FN ik_complex_fN ik_casinh_fN(ik_complex_fN z) { return ik_cswap_fN(ik_casin_fN(ik_cswap_fN(z))); }

IK_FN ik_complex_fN ik_cacosh_fN(ik_complex_fN z) {
  const ik_complex_fN w = ik_cacos_fN(z);
  return ik_cnew_fN(ik_fabs_fN(w.imag), ik_copysign_fN(w.real, z.imag));
}

IK_CALLED ik_complex_fN ik_catanh_fN(ik_complex_fN z) {
  const ik_real_fN a = ik_fabs_fN(z.real), b = ik_fabs_fN(z.imag), gap = 1.0f - a;
  ik_real_fN re, im;
  if (ik_cis_large_fN(z)) {
    const ik_real_fN radius = ik_hypot_fN(0.5f * a, 0.5f * b);
    re = radius == ik_infinity_fN() ? 0.0f : 0.25f * a / radius / radius;
    im = ik_half_pi_fN - (radius == ik_infinity_fN() && b == b ? 0.0f : 0.25f * b / radius / radius);
  } else {
    re = gap == 0.0f && b < 0x1p-30f ? 0.5f * (ik_ln2_fN - ik_log_fN(b))
                                     : 0.25f * ik_log1p_fN(4.0f * a / ik_fma_fN(gap, gap, b * b));
    im = 0.5f * ik_atan2_fN(b + b, ik_fma_fN(-b, b, ik_fma_fN(-a, a, 1.0f)));
  }
  return ik_cnew_fN(ik_copysign_fN(a == 0.0f ? a : re, z.real), ik_copysign_fN(im, z.imag));
}

IK_FN ik_complex_fN ik_catan_fN(ik_complex_fN z) { return ik_cswap_fN(ik_catanh_fN(ik_cswap_fN(z))); }
