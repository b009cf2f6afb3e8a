// 1/x and sqrt(x), correctly rounded, for |x| between 2^-64 and 2^124 (and the root of 0); NaN stays NaN.
// provides: ik_moderate_inverse_fN ik_moderate_sqrt_fN

#if IK_NVIDIA && IK_fN == 32
// The steps that NVIDIA's own IEEE operations take in this range, less the test and call for the rest of it.
IK_FN ik_real_fN ik_moderate_inverse_fN(ik_real_fN x) {
  ik_real_fN y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return ik_fma_fN(y, ik_fma_fN(-x, y, 1.0f), y);
}

IK_FN ik_real_fN ik_moderate_sqrt_fN(ik_real_fN x) {
  ik_real_fN y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x + 0x1p-120f));
  const ik_real_fN root = x * y;
  return ik_fma_fN(ik_fma_fN(-root, root, x), 0.5f * y, root);
}
#else
IK_FN ik_real_fN ik_moderate_inverse_fN(ik_real_fN x) { return 1.0f / x; }
IK_FN ik_real_fN ik_moderate_sqrt_fN(ik_real_fN x) { return ik_sqrt_fN(x); }
#endif
