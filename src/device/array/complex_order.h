// NumPy orders complex numbers by the real part, then by the imaginary part.
// provides: ik_complex_order_fN ik_complex_before_fN ik_complex_scaled_fN

// -1, 0 or 1, and NaN if any part is.
IK_FN ik_real_fN ik_complex_order_fN(ik_complex_fN x, ik_complex_fN y) {
  if (x.real != x.real || x.imag != x.imag || y.real != y.real || y.imag != y.imag) return ik_nan_fN();
  return x.real != y.real ? (x.real > y.real) - (x.real < y.real) : (x.imag > y.imag) - (x.imag < y.imag);
}

// Whether x beats y as a minimum (direction 1) or as a maximum (-1). A NaN beats every number.
IK_FN bool ik_complex_before_fN(ik_complex_fN x, ik_complex_fN y, int direction) {
  return y.real == y.real && y.imag == y.imag && !(direction * ik_complex_order_fN(x, y) >= 0);
}

IK_FN ik_complex_fN ik_complex_scaled_fN(ik_complex_fN x, ik_real_fN factor) {
  return ik_cnew_fN(x.real * factor, x.imag * factor);
}
