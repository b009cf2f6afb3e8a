// NumPy orders complex numbers by the real part, then by the imaginary part.
// provides: ik_complex_order_fN ik_complex_before_fN ik_complex_scaled_fN ik_csign_fN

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

// As NumPy's: zeros give +0, and one infinite part gives the direction of its axis.
IK_FN ik_complex_fN ik_csign_fN(ik_complex_fN z) {
  const ik_real_fN size = ik_cabs_fN(z);
  const bool far_real = ik_fabs_fN(z.real) == ik_infinity_fN(),
             far_imag = ik_fabs_fN(z.imag) == ik_infinity_fN();
  if (size == 0) return ik_cnew_fN(0, 0);
  if (far_real != far_imag)
    return far_real ? ik_cnew_fN(ik_copysign_fN(1, z.real), 0) : ik_cnew_fN(0, ik_copysign_fN(1, z.imag));
  return ik_cnew_fN(z.real / size, z.imag / size);
}
