// provides: ik_rsqrt_fN ik_cbrt_fN ik_hypot_fN

IK_FN ik_real_fN ik_rsqrt_fN(ik_real_fN x) { return 1.0f / ik_sqrt_fN(x); }

#if !IK_MATH_LINKED
// |x| = 8^k w. Newton's steps towards w^(-1/3) need no division.
IK_FN ik_real_fN ik_cbrt_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x);
  const ik_log_parts_fN p = ik_log_split_fN(a);
  const ik_real_fN shifted = ik_fma_fN(p.e, ik_third_fN, ik_magic_fN);
  const ik_real_fN w =
      ik_scale_near_fN(p.f + 1.0f, ik_fma_fN(shifted - ik_magic_fN, -3.0f, p.e) + ik_magic_fN);
  ik_real_fN y = ik_inverse_cbrt_poly_fN(w);
  y = ik_fma_fN(y * ik_third_fN, ik_fma_fN(y * y, -(y * w), 1.0f), y);
#if IK_fN == 64
  y = ik_fma_fN(y * ik_third_fN, ik_fma_fN(y * y, -(y * w), 1.0f), y);
#endif
  const ik_real_fN yy = y * y, near = w * yy;
  const ik_real_fN root = ik_fma_fN(ik_fma_fN(near * near, -near, w), yy * ik_third_fN, near);
  return ik_fabs_fN(p.e) < ik_infinity_fN() ? ik_flip_fN(ik_scale_near_fN(root, shifted), ik_sign_of_fN(x))
                                            : x;
}

// When the squares overflow, underflow or are NaN.
IK_FN ik_real_fN ik_scaled_hypot_fN(ik_real_fN large, ik_real_fN small) {
  const ik_real_fN up = ik_splat_fN(IK_PICK_fN(0x1p90f, 0x1p600)), down = 1.0f / up;
  const ik_real_fN scale = large > 1.0f ? down : up, a = large * scale, b = small * scale;
  const ik_real_fN y = ik_sqrt_fN(ik_fma_fN(a, a, b * b)) * (large > 1.0f ? up : down);
  return large == ik_infinity_fN() ? large : small == ik_infinity_fN() ? small : y;
}

IK_FN ik_real_fN ik_hypot_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN a = ik_fabs_fN(x), b = ik_fabs_fN(y), large = a > b ? a : b, small = a > b ? b : a;
  const ik_real_fN sum = ik_fma_fN(large, large, small * small);
  ik_real_fN r = ik_sqrt_fN(sum);
  const ik_mask_fN rare = !((sum > IK_PICK_fN(0x1p-100f, 0x1p-960)) & (sum < ik_infinity_fN()));
  IK_RARELY(rare, r, ik_scaled_hypot_fN(large, small));
  return r;
}
#endif
