// provides: ik_fmod_fN

#if !IK_MATH_LINKED
// Long division, with digits small enough that one fused multiply-add takes each off exactly.
IK_FN ik_real_fN ik_fmod_fN(ik_real_fN x, ik_real_fN y) {
  const ik_scalar_fN radix = 0.25f * ik_whole_fN;
  const ik_real_fN b = ik_fabs_fN(y);
  ik_real_fN r = ((ik_fabs_fN(x) < ik_infinity_fN()) & (b > 0.0f)) ? ik_fabs_fN(x) : ik_nan_fN();
  while (IK_ANY(r >= b)) {
    ik_real_fN divisor = b;
    while (IK_ANY(r > divisor * radix)) divisor = r > divisor * radix ? divisor * radix : divisor;
    const ik_real_fN rest = ik_fma_fN(ik_magic_fN - (r / divisor + ik_magic_fN), divisor, r);
    r = r >= b ? (rest < 0.0f ? rest + divisor : rest) : r;
  }
  return ik_copysign_fN(r, x);
}
#endif
