// provides: ik_remquo_fN ik_remainder_fN

// `quotient` gets the sign and the low seven bits of the rounded quotient.
IK_FN ik_real_fN ik_remquo_fN(ik_real_fN x, ik_real_fN y, int* quotient) {
  const ik_real_fN b = ik_fabs_fN(y), low = ik_fmod_fN(ik_fabs_fN(x), 128.0f * b), r = ik_fmod_fN(low, b);
  const int below = (int)ik_fmin_fN(ik_rint_fN((low - r) / b), 128.0f);  // NaN counts as no quotient.
  const int up = r == b - r ? below & 1 : r > b - r;
  const int bits = (below + up) & 127;
  *quotient = ik_sign_of_fN(x) == ik_sign_of_fN(y) ? bits : -bits;
  return ik_flip_fN(up ? r - b : r, ik_sign_of_fN(x));
}

IK_FN ik_real_fN ik_remainder_fN(ik_real_fN x, ik_real_fN y) {
  int quotient;
  return ik_remquo_fN(x, y, &quotient);
}
