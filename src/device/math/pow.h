// x^y as exp(y log x), with the logarithm and the product carried in pairs.
// provides: ik_pow_fN ik_general_pow_fN ik_positive_pow_fN

// a^(y + y_tail) for finite a > 0.
IK_FN ik_real_fN ik_positive_pow_fN(ik_log_parts_fN a, ik_real_fN y, ik_real_fN y_tail) {
  const ik_pair_fN product = ik_pair_mul_fN(ik_log_pair_fN(a), ik_make_pair_fN(y, y_tail));
  const ik_exp_parts_fN parts = ik_exp_pair_fN(product.head, product.tail);
  return ik_scale_fN(ik_exp_reduced_fN(parts.r), parts.shifted);
}

#if IK_MATH_LINKED
IK_FN ik_real_fN ik_pow_fN(ik_real_fN x, ik_real_fN y) {
  return __builtin_constant_p(y) && y == 2.0f ? x * x : ik_general_pow_fN(x, y);
}
#else
// |y|, with its units in the last place unless it is too large to have a fraction.
IK_FN ik_real_fN ik_units_last_fN(ik_real_fN y) {
  const ik_real_fN b = ik_fabs_fN(y);
  return b < ik_whole_fN ? b + ik_whole_fN : b;
}
IK_FN ik_mask_fN ik_is_whole_fN(ik_real_fN y) {
  return (ik_fabs_fN(y) >= ik_whole_fN) | (ik_units_last_fN(y) - ik_whole_fN == ik_fabs_fN(y));
}
IK_FN ik_mask_fN ik_is_odd_number_fN(ik_real_fN y) {
  return ik_is_whole_fN(y) & (ik_fabs_fN(y) < 2.0f * ik_whole_fN) &
         ((ik_to_bits_fN(ik_units_last_fN(y)) & 1) != 0);
}

// C's rules for x^y, given what ik_positive_pow made of |x|.
IK_FN ik_real_fN ik_pow_special_fN(ik_real_fN x, ik_real_fN y, ik_real_fN magnitude) {
  const ik_real_fN a = ik_fabs_fN(x), b = ik_fabs_fN(y), infinity = ik_infinity_fN();
  const ik_mask_fN whole = ik_is_whole_fN(y), odd = ik_is_odd_number_fN(y);
  const ik_real_fN limit = (a > 1.0f) == (y > 0.0f) ? infinity : ik_splat_fN(0);
  ik_real_fN r = ((a == 0.0f) | (a == infinity) | (b == infinity)) ? limit : magnitude;
  r = a == 1.0f ? a : r;
  r = odd ? ik_copysign_fN(r, x) : r;
  r = (((x < 0.0f) & (a < infinity) & !whole) | (x != x) | (y != y)) ? ik_nan_fN() : r;
  return ((x == 1.0f) | (y == 0.0f)) ? ik_splat_fN(1) : r;
}

IK_FN ik_real_fN ik_general_pow_fN(ik_real_fN x, ik_real_fN y) {
  ik_real_fN r = ik_positive_pow_fN(ik_log_split_fN(ik_fabs_fN(x)), y, ik_splat_fN(0));
  const ik_mask_fN finite = ik_fabs_fN(y) < ik_infinity_fN(),
                   rare = ik_is_abnormal_fN(ik_fabs_fN(x)) | !finite;
  if (IK_SOME(rare | (x < 0.0f))) {
    const ik_real_fN magnitude = r;
    r = ((x < 0.0f) & !ik_is_whole_fN(y)) ? ik_nan_fN() : ik_is_odd_number_fN(y) ? ik_copysign_fN(r, x) : r;
    IK_RARELY(rare, r, ik_pow_special_fN(x, y, magnitude));
  }
  return y == 2.0f ? x * x : r;
}

IK_FN ik_real_fN ik_pow_fN(ik_real_fN x, ik_real_fN y) { return y == 2.0f ? x * x : ik_general_pow_fN(x, y); }
#endif
