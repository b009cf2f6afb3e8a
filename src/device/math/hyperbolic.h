// Hyperbolic functions. With a = k ln 2 + r, the even and odd parts of e^r give both e^a and e^-a, so
// sinh and cosh need no division.
// provides: ik_sinh_fN ik_cosh_fN ik_tanh_fN

#if !IK_MATH_LINKED
typedef struct {
  ik_real_fN shifted, r;
  ik_real_fN even, odd;  // cosh r - 1 and sinh r - r
  ik_real_fN up, down;   // 2^k / 2 and 2^-k / 2
  ik_mask_fN rare;       // Whether those are out of range.
} ik_hyperbolic_parts_fN;

IK_FN ik_hyperbolic_parts_fN ik_hyperbolic_split_fN(ik_real_fN a) {
  const ik_exp_parts_fN parts = ik_exp_split_fN(a);
  const ik_real_fN z = parts.r * parts.r;
  const ik_bits_fN one_half = ik_to_bits_fN(ik_splat_fN(0.5f)), k = ik_to_bits_fN(parts.shifted)
                                                                    << ik_fraction_bits_fN;
  const ik_hyperbolic_parts_fN h = {parts.shifted,
                                    parts.r,
                                    z * ik_cosh_poly_fN(z),
                                    parts.r * z * ik_sinh_poly_fN(z),
                                    ik_from_bits_fN(one_half + k),
                                    ik_from_bits_fN(one_half - k),
                                    !(a < IK_PICK_fN(86.0f, 707.0))};
  return h;
}

IK_FN ik_real_fN ik_half_exp_fN(ik_hyperbolic_parts_fN h) {
  return ik_scale_far_fN((h.r + (h.even + h.odd)) + 1.0f, h.shifted - 1.0f);
}

IK_FN ik_real_fN ik_sinh_fN(ik_real_fN x) {
  const ik_hyperbolic_parts_fN h = ik_hyperbolic_split_fN(ik_fabs_fN(x));
  const ik_real_fN sinh_k = h.up - h.down, cosh_k = h.up + h.down;
  ik_real_fN y = sinh_k + ik_fma_fN(cosh_k, h.r, ik_fma_fN(cosh_k, h.odd, sinh_k * h.even));
  IK_RARELY(h.rare, y, ik_half_exp_fN(h));
  return ik_flip_fN(y, ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_cosh_fN(ik_real_fN x) {
  const ik_hyperbolic_parts_fN h = ik_hyperbolic_split_fN(ik_fabs_fN(x));
  ik_real_fN y = h.up + ik_fma_fN(h.up - h.down, h.r + h.odd, ik_fma_fN(h.up + h.down, h.even, h.down));
  IK_RARELY(h.rare, y, ik_half_exp_fN(h));
  return y;
}

IK_FN ik_real_fN ik_tanh_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), z = a * a, inner = ik_fma_fN(a * z, ik_tanh_poly_fN(z), a);
  const ik_exp_parts_fN parts = ik_exp_split_fN(2.0f * (a < 20.0f ? a : ik_splat_fN(20)));
  const ik_real_fN sum = ik_fma_fN(ik_exp_reduced_fN(parts.r), ik_power_of_two_fN(parts.shifted), 1.0f);
  return ik_flip_fN(a >= 0.625f ? ik_fma_fN(ik_moderate_inverse_fN(sum), -2.0f, 1.0f) : inner,
                    ik_sign_of_fN(x));
}
#endif
