// provides: ik_lgamma_r_fN

// `sign` gets the sign of gamma(x); as in OpenCL, 0 at the poles and for NaN.
IK_FN ik_real_fN ik_lgamma_r_fN(ik_real_fN x, int* sign) {
  const ik_real_fN below = ik_floor_fN(x);
  const bool is_negative = x < 0.0f && below != 2.0f * ik_floor_fN(0.5f * below);
  *sign = x != x || (x <= 0.0f && x == below) ? 0 : is_negative ? -1 : 1;
  return ik_lgamma_fN(x);
}
