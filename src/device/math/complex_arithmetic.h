// provides: ik_complex_fN ik_cnew_fN ik_cadd_fN ik_csub_fN ik_cmul_fN ik_cdiv_fN ik_cneg_fN ik_cconj_fN

typedef IK_PICK_fN(cfloat_t, cdouble_t) ik_complex_fN;

IK_FN ik_complex_fN ik_cnew_fN(ik_real_fN re, ik_real_fN im) {
  ik_complex_fN z;
  z.real = re;
  z.imag = im;
  return z;
}

// g++ 12.2 fuses products that are alternately added and subtracted, whatever -ffp-contract says.
IK_FN ik_real_fN ik_unfused_fN(ik_real_fN product) {
#if __GNUC__ == 12 && !defined(__clang__) && !defined(__CUDACC__)
  return __builtin_assoc_barrier(product);
#else
  return product;
#endif
}

IK_FN ik_complex_fN ik_cneg_fN(ik_complex_fN z) { return ik_cnew_fN(-z.real, -z.imag); }
IK_FN ik_complex_fN ik_cconj_fN(ik_complex_fN z) { return ik_cnew_fN(z.real, -z.imag); }

IK_FN ik_complex_fN ik_cadd_fN(ik_complex_fN a, ik_complex_fN b) {
  return ik_cnew_fN(a.real + b.real, a.imag + b.imag);
}

IK_FN ik_complex_fN ik_csub_fN(ik_complex_fN a, ik_complex_fN b) {
  return ik_cnew_fN(a.real - b.real, a.imag - b.imag);
}

IK_FN ik_complex_fN ik_cmul_fN(ik_complex_fN a, ik_complex_fN b) {
  return ik_cnew_fN(ik_unfused_fN(a.real * b.real) - ik_unfused_fN(a.imag * b.imag),
                    ik_unfused_fN(a.real * b.imag) + ik_unfused_fN(a.imag * b.real));
}

// Smith's method, with NumPy's order of operations and its results for a zero divisor.
IK_FN ik_complex_fN ik_cdiv_fN(ik_complex_fN a, ik_complex_fN b) {
  const bool flat = ik_fabs_fN(b.real) >= ik_fabs_fN(b.imag);
  const ik_real_fN large = flat ? b.real : b.imag, small = flat ? b.imag : b.real;
  const ik_real_fN ratio = small / large, scale = 1.0f / (large + small * ratio);
  const ik_real_fN real_part = ik_unfused_fN(a.real * ratio), imag_part = ik_unfused_fN(a.imag * ratio);
  const ik_real_fN re = flat ? a.real + imag_part : real_part + a.imag;
  const ik_real_fN im = flat ? a.imag - real_part : imag_part - a.real;
  const bool zero = (b.real == 0.0f) & (b.imag == 0.0f);
  return ik_cnew_fN(zero ? a.real * ik_infinity_fN() : re * scale,
                    zero ? a.imag * ik_infinity_fN() : im * scale);
}
