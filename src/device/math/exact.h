// Functions with one right answer. They have no branches or calls, so loops over them vectorise.
// provides: ik_floor_fN ik_ceil_fN ik_trunc_fN ik_rint_fN ik_round_fN ik_fmin_fN ik_fmax_fN ik_fdim_fN
// provides: ik_maxmag_fN ik_minmag_fN ik_modf_fN ik_fract_fN ik_frexp_fN ik_ldexp_fN ik_ilogb_fN ik_logb_fN
// provides: ik_nextafter_fN

#if IK_OPENCL
IK_FN ik_real_fN ik_floor_fN(ik_real_fN x) { return (floor)(x); }
IK_FN ik_real_fN ik_ceil_fN(ik_real_fN x) { return (ceil)(x); }
IK_FN ik_real_fN ik_trunc_fN(ik_real_fN x) { return (trunc)(x); }
IK_FN ik_real_fN ik_rint_fN(ik_real_fN x) { return (rint)(x); }
#elif IK_CUDA || defined(__CUDA_ARCH__)
IK_FN ik_real_fN ik_floor_fN(ik_real_fN x) { return (::IK_PICK_fN(floorf, floor))(x); }
IK_FN ik_real_fN ik_ceil_fN(ik_real_fN x) { return (::IK_PICK_fN(ceilf, ceil))(x); }
IK_FN ik_real_fN ik_trunc_fN(ik_real_fN x) { return (::IK_PICK_fN(truncf, trunc))(x); }
IK_FN ik_real_fN ik_rint_fN(ik_real_fN x) { return (::IK_PICK_fN(rintf, rint))(x); }
#else
IK_FN ik_real_fN ik_floor_fN(ik_real_fN x) { return IK_PICK_fN(__builtin_floorf, __builtin_floor)(x); }
IK_FN ik_real_fN ik_ceil_fN(ik_real_fN x) { return IK_PICK_fN(__builtin_ceilf, __builtin_ceil)(x); }
IK_FN ik_real_fN ik_trunc_fN(ik_real_fN x) { return IK_PICK_fN(__builtin_truncf, __builtin_trunc)(x); }
IK_FN ik_real_fN ik_rint_fN(ik_real_fN x) { return IK_PICK_fN(__builtin_rintf, __builtin_rint)(x); }
#endif

// Adding exactly 1/2 would carry the number just below it up to 1.
IK_FN ik_real_fN ik_round_fN(ik_real_fN x) {
  return ik_trunc_fN(x + ik_copysign_fN(IK_PICK_fN(0x1.fffffep-2f, 0x1.fffffffffffffp-2), x));
}

// A NaN is ignored, and -0 is less than +0.
IK_FN ik_real_fN ik_fmin_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN less = ((y < x) | (x != x)) ? y : x;
  return x == y ? ik_from_bits_fN(ik_to_bits_fN(x) | ik_to_bits_fN(y)) : less;
}
IK_FN ik_real_fN ik_fmax_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN greater = ((y > x) | (x != x)) ? y : x;
  return x == y ? ik_from_bits_fN(ik_to_bits_fN(x) & ik_to_bits_fN(y)) : greater;
}

IK_FN ik_real_fN ik_fdim_fN(ik_real_fN x, ik_real_fN y) { return x <= y ? 0.0f : x - y; }

IK_FN ik_real_fN ik_maxmag_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN a = ik_fabs_fN(x), b = ik_fabs_fN(y), tie = ik_fmax_fN(x, y);
  return a > b ? x : b > a ? y : tie;
}
IK_FN ik_real_fN ik_minmag_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN a = ik_fabs_fN(x), b = ik_fabs_fN(y), tie = ik_fmin_fN(x, y);
  return a < b ? x : b < a ? y : tie;
}

IK_FN ik_real_fN ik_modf_fN(ik_real_fN x, ik_real_fN* whole) {
  const ik_real_fN t = ik_trunc_fN(x);
  *whole = t;
  return ik_copysign_fN(x == t ? 0.0f : x - t, x);
}

IK_FN ik_real_fN ik_fract_fN(ik_real_fN x, ik_real_fN* whole) {
  const ik_real_fN t = ik_floor_fN(x), f = x - t, below_one = ik_from_bits_fN(ik_one_bits_fN - 1);
  *whole = t;
  return ((x == 0.0f) | (ik_fabs_fN(x) == ik_infinity_fN())) ? ik_copysign_fN(0.0f, x)
         : f > below_one                                     ? below_one
                                                             : f;
}

IK_FN ik_real_fN ik_frexp_fN(ik_real_fN x, int* exponent) {
  const ik_real_fN a = ik_fabs_fN(x);
  const bool subnormal = a < ik_tiny_fN, ordinary = (a > 0.0f) & (a < ik_infinity_fN());
  const ik_bits_fN u = ik_to_bits_fN(subnormal ? x * ik_whole_fN : x);
  const int field = (int)((u & ik_infinity_bits_fN) >> ik_fraction_bits_fN);
  *exponent = ordinary ? field - (ik_bias_fN - 1) - (subnormal ? ik_fraction_bits_fN : 0) : 0;
  return ordinary ? ik_from_bits_fN((u & ~ik_infinity_bits_fN) | ik_to_bits_fN(0.5f)) : x;
}

// Zero gives INT_MIN; infinities and NaN give INT_MAX.
IK_FN int ik_ilogb_fN(ik_real_fN x) {
  int exponent;
  ik_frexp_fN(x, &exponent);
  return x == 0.0f ? -0x7fffffff - 1 : ik_fabs_fN(x) < ik_infinity_fN() ? exponent - 1 : 0x7fffffff;
}

IK_FN ik_real_fN ik_logb_fN(ik_real_fN x) {
  const ik_real_fN a = ik_fabs_fN(x), exponent = (ik_real_fN)ik_ilogb_fN(x);
  return a == 0.0f ? -ik_infinity_fN() : a < ik_infinity_fN() ? exponent : a;
}

IK_FN int ik_clamp_exponent_fN(int n, int lowest, int highest) {
  const int floored = n < lowest ? lowest : n;
  return floored > highest ? highest : floored;
}

IK_FN ik_real_fN ik_exact_power_fN(int n) {
  return ik_from_bits_fN((ik_bits_fN)(n + ik_bias_fN) << ik_fraction_bits_fN);
}

// Three factors, the most extreme last: if an earlier product is rounded, the last takes it to zero anyway.
IK_FN ik_real_fN ik_ldexp_fN(ik_real_fN x, int n) {
  const int last = ik_clamp_exponent_fN(n, 1 - ik_bias_fN, ik_bias_fN);
  const int second = ik_clamp_exponent_fN(n - last, 1 - ik_bias_fN, ik_bias_fN);
  const int first = ik_clamp_exponent_fN(n - last - second, 1 - ik_bias_fN, ik_bias_fN);
  return x * ik_exact_power_fN(first) * ik_exact_power_fN(second) * ik_exact_power_fN(last);
}

IK_FN ik_real_fN ik_nextafter_fN(ik_real_fN x, ik_real_fN y) {
  const ik_bits_fN u = ik_to_bits_fN(x), stepped = (x < y) == (x > 0.0f) ? u + 1 : u - 1;
  const ik_real_fN next = ik_from_bits_fN(x == 0.0f ? ik_sign_of_fN(y) | 1 : stepped);
  return ((x != x) | (y != y)) ? x + y : x == y ? y : next;
}
