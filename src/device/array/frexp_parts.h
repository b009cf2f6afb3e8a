// provides: ik_frexp_fraction_fN ik_frexp_exponent_fN

IK_FN ik_real_fN ik_frexp_fraction_fN(ik_real_fN x) {
  int exponent;
  return ik_frexp_fN(x, &exponent);
}

IK_FN int ik_frexp_exponent_fN(ik_real_fN x) {
  int exponent;
  ik_frexp_fN(x, &exponent);
  return exponent;
}
