// OpenCL's other powers.
// provides: ik_powr_fN ik_pown_fN ik_rootn_fN

IK_FN ik_real_fN ik_powr_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN infinity = ik_infinity_fN();
  const bool undefined = !(x >= 0.0f) | (y != y) | ((y == 0.0f) & ((x == 0.0f) | (x == infinity))) |
                         ((x == 1.0f) & (ik_fabs_fN(y) == infinity));
  return ik_pow_fN(undefined ? ik_nan_fN() : ik_fabs_fN(x), undefined ? 1.0f : y);
}

// Not every int is a float.
IK_FN ik_pair_fN ik_int_pair_fN(int n) {
  return ik_ordered_sum_fN((ik_real_fN)(n & ~255), (ik_real_fN)(n & 255));
}

// |x|^y, with the sign of x if n is odd. y is not zero, and has the sign of n.
IK_FN ik_real_fN ik_signed_pow_fN(ik_real_fN x, ik_pair_fN y, int n) {
  const ik_real_fN a = ik_fabs_fN(x), magnitude = ik_positive_pow_fN(ik_log_split_fN(a), y.head, y.tail);
  const ik_real_fN r = ((a > 0.0f) & (a < ik_infinity_fN())) ? magnitude : n > 0 ? a : 1.0f / a;
  return n == 1 ? x : (n & 1) ? ik_copysign_fN(r, x) : r;
}

IK_FN ik_real_fN ik_pown_fN(ik_real_fN x, int n) {
  return n == 0 ? 1.0f : n == 2 ? x * x : ik_signed_pow_fN(x, ik_int_pair_fN(n), n);
}

IK_FN ik_real_fN ik_rootn_fN(ik_real_fN x, int n) {
  if (n == 0 || (x < 0.0f && !(n & 1))) return ik_nan_fN();
  const ik_pair_fN d = ik_int_pair_fN(n);
  const ik_real_fN y = 1.0f / d.head, tail = y * ik_fma_fN(-y, d.tail, ik_fma_fN(-y, d.head, 1.0f));
  return ik_signed_pow_fN(x, ik_make_pair_fN(y, tail), n);
}
