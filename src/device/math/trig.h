// Sine, cosine and tangent, of radians and of half turns.
// provides: ik_sin_fN ik_cos_fN ik_tan_fN ik_sincos_fN ik_sinpi_fN ik_cospi_fN ik_tanpi_fN

#if IK_MATH_LINKED
#define IK_LONG_LATENCY 1  // See map/cpu.h.
#endif

#if IK_MATH_LINKED
IK_FN ik_real_fN ik_sincos_fN(ik_real_fN x, ik_real_fN* cosine) {
  *cosine = ik_cos_fN(x);
  return ik_sin_fN(x);
}
#else
// For a >= 0. Callers use either r or its longer form, and the compiler drops the other.
IK_FN ik_angle_fN ik_radians_angle_fN(ik_real_fN a) {
  const ik_real_fN shifted = ik_fma_fN(a, ik_two_over_pi_fN, ik_magic_fN), k = shifted - ik_magic_fN;
  const ik_real_fN exact = ik_fma_fN(k, -ik_half_pi_fN, a);
  const ik_pair_fN second = ik_exact_product_fN(k, ik_splat_fN(-ik_half_pi_lo_fN));
  const ik_pair_fN sum = ik_ordered_sum_fN(exact, second.head);
  ik_angle_fN angle = {ik_fma_fN(k, -ik_half_pi_lower_fN, ik_fma_fN(k, -ik_half_pi_lo_fN, exact)), sum.head,
                       sum.tail + ik_fma_fN(k, -ik_half_pi_lower_fN, second.tail), ik_to_bits_fN(shifted)};
  const ik_mask_fN rare = a >= IK_PICK_fN(0x1p17f, 0x1p40);
  if (IK_ANY(rare)) {
    const ik_angle_fN huge = ik_huge_angle_fN(a);
    angle.r = rare ? huge.r : angle.r;
    angle.head = rare ? huge.head : angle.head;
    angle.tail = rare ? huge.tail : angle.tail;
    angle.quadrant = rare ? huge.quadrant : angle.quadrant;
  }
  return angle;
}

IK_FN ik_angle_fN ik_half_turns_angle_fN(ik_real_fN a) {
  const ik_scalar_fN fours = 4.0f * ik_whole_fN;
  const ik_mask_fN rare = a >= 0.125f * ik_whole_fN;
  IK_RARELY(rare, a, a < fours ? a - ((a + fours) - fours) : a - a);
  const ik_real_fN shifted = ik_fma_fN(a, 2.0f, ik_magic_fN), f = ik_fma_fN(a, 2.0f, ik_magic_fN - shifted);
  const ik_pair_fN product = ik_exact_product_fN(f, ik_splat_fN(ik_half_pi_fN));
  const ik_angle_fN angle = {ik_fma_fN(f, ik_half_pi_fN, f * ik_half_pi_lo_fN), product.head,
                             ik_fma_fN(f, ik_half_pi_lo_fN, product.tail), ik_to_bits_fN(shifted)};
  return angle;
}

IK_FN ik_mask_fN ik_is_odd_fN(ik_bits_fN quadrant) { return (ik_signed_fN)(quadrant << (IK_fN - 1)) < 0; }

// The sign bit, where bit 1 of `quadrant` is set.
IK_FN ik_bits_fN ik_lower_half_fN(ik_bits_fN quadrant) { return (quadrant << (IK_fN - 2)) & ik_sign_bit_fN; }

IK_FN ik_real_fN ik_angle_sin_fN(ik_real_fN r, ik_bits_fN quadrant) {
  const ik_real_fN z = r * r, sine = ik_fma_fN(r * z, ik_sin_poly_fN(z), r);
  const ik_real_fN cosine = ik_fma_fN(ik_fma_fN(ik_cos_poly_fN(z), z, -0.5f), z, 1.0f);
  return ik_flip_fN(ik_is_odd_fN(quadrant) ? cosine : sine, ik_lower_half_fN(quadrant));
}

IK_FN ik_real_fN ik_angle_tan_fN(ik_angle_fN angle) {
  const ik_real_fN r = angle.head, z = r * r;
  const ik_real_fN rest = ik_fma_fN(r * z, ik_tan_poly_fN(z), ik_fma_fN(angle.tail, z, angle.tail));
  const ik_pair_fN t = ik_ordered_sum_fN(r, rest);
  ik_real_fN cotangent = ik_moderate_inverse_fN(t.head);
#if IK_fN == 64
  // Without this the error can just pass 2 ULP where t is just above 1. No float does so badly.
  cotangent = ik_fma_fN(cotangent * cotangent, -t.tail, cotangent);
#endif
  return ik_is_odd_fN(angle.quadrant) ? -cotangent : t.head;
}

IK_FN ik_real_fN ik_sin_fN(ik_real_fN x) {
  const ik_angle_fN angle = ik_radians_angle_fN(ik_fabs_fN(x));
  return ik_flip_fN(ik_angle_sin_fN(angle.r, angle.quadrant), ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_cos_fN(ik_real_fN x) {
  const ik_angle_fN angle = ik_radians_angle_fN(ik_fabs_fN(x));
  return ik_angle_sin_fN(angle.r, angle.quadrant + 1);
}

IK_FN ik_real_fN ik_sincos_fN(ik_real_fN x, ik_real_fN* cosine) {
  const ik_angle_fN angle = ik_radians_angle_fN(ik_fabs_fN(x));
  *cosine = ik_angle_sin_fN(angle.r, angle.quadrant + 1);
  return ik_flip_fN(ik_angle_sin_fN(angle.r, angle.quadrant), ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_tan_fN(ik_real_fN x) {
  return ik_flip_fN(ik_angle_tan_fN(ik_radians_angle_fN(ik_fabs_fN(x))), ik_sign_of_fN(x));
}

// Adding zero gives the zeros of sinpi and cospi the signs that IEEE 754 asks for.
IK_FN ik_real_fN ik_sinpi_fN(ik_real_fN x) {
  const ik_angle_fN angle = ik_half_turns_angle_fN(ik_fabs_fN(x));
  return ik_flip_fN(ik_angle_sin_fN(angle.r, angle.quadrant) + 0.0f, ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_cospi_fN(ik_real_fN x) {
  const ik_angle_fN angle = ik_half_turns_angle_fN(ik_fabs_fN(x));
  return ik_angle_sin_fN(angle.r, angle.quadrant + 1) + 0.0f;
}

IK_FN ik_real_fN ik_tanpi_fN(ik_real_fN x) {
  const ik_angle_fN angle = ik_half_turns_angle_fN(ik_fabs_fN(x));
  const ik_real_fN t = ik_angle_tan_fN(angle);
  const ik_real_fN zero_or_pole = ik_flip_fN(ik_is_odd_fN(angle.quadrant) ? ik_infinity_fN() : ik_splat_fN(0),
                                             ik_lower_half_fN(angle.quadrant));
  return ik_flip_fN(angle.head == 0.0f ? zero_or_pole : t, ik_sign_of_fN(x));
}
#endif
