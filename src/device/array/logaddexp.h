// provides: ik_logaddexp_fN

// The calls come before the choice, since a CPU has no vector forms for calls under a condition.
IK_FN ik_real_fN ik_logaddexp_fN(ik_real_fN x, ik_real_fN y) {
  const ik_real_fN rest = ik_log1p_fN(ik_exp_fN(-ik_fabs_fN(x - y)));
  return (x > y ? x : y) + (x == y ? ik_ln2_fN : rest);
}
