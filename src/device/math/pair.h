// Unevaluated sums of two numbers, which hold about twice the digits of one.
// provides: ik_pair_fN ik_make_pair_fN ik_ordered_sum_fN ik_exact_sum_fN ik_exact_product_fN
// provides: ik_pair_add_fN ik_pair_mul_fN ik_pair_neg_fN

typedef struct {
  ik_real_fN head, tail;
} ik_pair_fN;

IK_FN ik_pair_fN ik_make_pair_fN(ik_real_fN head, ik_real_fN tail) {
  const ik_pair_fN p = {head, tail};
  return p;
}

// Exact when a is a multiple of b's last place, as it is when |a| >= |b|.
IK_FN ik_pair_fN ik_ordered_sum_fN(ik_real_fN a, ik_real_fN b) {
  const ik_real_fN s = a + b;
  return ik_make_pair_fN(s, b - (s - a));
}

IK_FN ik_pair_fN ik_exact_sum_fN(ik_real_fN a, ik_real_fN b) {
  const ik_real_fN s = a + b, from_b = s - a;
  return ik_make_pair_fN(s, (a - (s - from_b)) + (b - from_b));
}

IK_FN ik_pair_fN ik_exact_product_fN(ik_real_fN a, ik_real_fN b) {
  const ik_real_fN p = a * b;
  return ik_make_pair_fN(p, ik_fma_fN(a, b, -p));
}

IK_FN ik_pair_fN ik_pair_neg_fN(ik_pair_fN a) { return ik_make_pair_fN(-a.head, -a.tail); }

IK_FN ik_pair_fN ik_pair_add_fN(ik_pair_fN a, ik_pair_fN b) {
  const ik_pair_fN s = ik_exact_sum_fN(a.head, b.head);
  return ik_ordered_sum_fN(s.head, s.tail + (a.tail + b.tail));
}

IK_FN ik_pair_fN ik_pair_mul_fN(ik_pair_fN a, ik_pair_fN b) {
  const ik_pair_fN p = ik_exact_product_fN(a.head, b.head);
  return ik_make_pair_fN(p.head, ik_fma_fN(a.head, b.tail, ik_fma_fN(a.tail, b.head, p.tail)));
}
