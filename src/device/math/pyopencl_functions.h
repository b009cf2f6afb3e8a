// PyOpenCL's names for the complex functions. An r before or after a name marks the operand that is real.
// provides: ik_pyopencl_complex_fN

#define IK_NAMED(name) IK_PICK_fN(cfloat_##name, cdouble_##name)
#define IK_UNARY(name, function) \
  IK_FN ik_complex_fN name(ik_complex_fN z) { return function(z); }
#define IK_BINARY(name, function) \
  IK_FN ik_complex_fN name(ik_complex_fN a, ik_complex_fN b) { return function(a, b); }

IK_FN ik_complex_fN ik_pyopencl_complex_fN(ik_real_fN re, ik_real_fN im) { return ik_cnew_fN(re, im); }
IK_FN ik_complex_fN IK_NAMED(new)(ik_real_fN re, ik_real_fN im) { return ik_cnew_fN(re, im); }
IK_FN ik_complex_fN IK_NAMED(fromreal)(ik_real_fN re) { return ik_cnew_fN(re, 0.0f); }
IK_FN ik_real_fN IK_NAMED(real)(ik_complex_fN z) { return z.real; }
IK_FN ik_real_fN IK_NAMED(imag)(ik_complex_fN z) { return z.imag; }
IK_FN ik_real_fN IK_NAMED(abs)(ik_complex_fN z) { return ik_cabs_fN(z); }
IK_FN ik_real_fN IK_NAMED(abs_squared)(ik_complex_fN z) { return z.real * z.real + z.imag * z.imag; }

IK_UNARY(IK_NAMED(neg), ik_cneg_fN)
IK_UNARY(IK_NAMED(conj), ik_cconj_fN)
IK_UNARY(IK_NAMED(sqrt), ik_csqrt_fN)
IK_UNARY(IK_NAMED(exp), ik_cexp_fN)
IK_UNARY(IK_NAMED(log), ik_clog_fN)
IK_UNARY(IK_NAMED(sin), ik_csin_fN)
IK_UNARY(IK_NAMED(cos), ik_ccos_fN)
IK_UNARY(IK_NAMED(tan), ik_ctan_fN)
IK_UNARY(IK_NAMED(sinh), ik_csinh_fN)
IK_UNARY(IK_NAMED(cosh), ik_ccosh_fN)
IK_UNARY(IK_NAMED(tanh), ik_ctanh_fN)
IK_BINARY(IK_NAMED(add), ik_cadd_fN)
IK_BINARY(IK_NAMED(sub), ik_csub_fN)
IK_BINARY(IK_NAMED(mul), ik_cmul_fN)
IK_BINARY(IK_NAMED(divide), ik_cdiv_fN)
IK_BINARY(IK_NAMED(pow), ik_cpow_fN)

IK_FN ik_complex_fN IK_NAMED(addr)(ik_complex_fN z, ik_real_fN r) { return ik_cnew_fN(z.real + r, z.imag); }
IK_FN ik_complex_fN IK_NAMED(radd)(ik_real_fN r, ik_complex_fN z) { return ik_cnew_fN(r + z.real, z.imag); }
IK_FN ik_complex_fN IK_NAMED(mulr)(ik_complex_fN z, ik_real_fN r) {
  return ik_cnew_fN(z.real * r, z.imag * r);
}
IK_FN ik_complex_fN IK_NAMED(rmul)(ik_real_fN r, ik_complex_fN z) {
  return ik_cnew_fN(r * z.real, r * z.imag);
}
IK_FN ik_complex_fN IK_NAMED(divider)(ik_complex_fN z, ik_real_fN r) {
  return ik_cnew_fN(z.real / r, z.imag / r);
}
IK_FN ik_complex_fN IK_NAMED(rdivide)(ik_real_fN r, ik_complex_fN z) {
  return ik_cdiv_fN(ik_cnew_fN(r, 0.0f), z);
}
IK_FN ik_complex_fN IK_NAMED(powr)(ik_complex_fN z, ik_real_fN r) {
  return ik_cpow_fN(z, ik_cnew_fN(r, 0.0f));
}
IK_FN ik_complex_fN IK_NAMED(rpow)(ik_real_fN r, ik_complex_fN z) {
  return ik_cpow_fN(ik_cnew_fN(r, 0.0f), z);
}

// a b + c
IK_FN ik_complex_fN IK_NAMED(fma)(ik_complex_fN a, ik_complex_fN b, ik_complex_fN c) {
  return ik_cnew_fN(ik_fma_fN(a.real, b.real, ik_fma_fN(-a.imag, b.imag, c.real)),
                    ik_fma_fN(a.real, b.imag, ik_fma_fN(a.imag, b.real, c.imag)));
}

#undef IK_NAMED
#undef IK_UNARY
#undef IK_BINARY
