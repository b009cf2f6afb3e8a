// The functions of `complex<T>` that are not built in: see language/supplied.hpp.
#pragma once

#define PARTS(Z, T) \
  T real(Z z) { return z.real; } \
  T imag(Z z) { return z.imag; } \
  T norm(Z z) { return z.real * z.real + z.imag * z.imag; } \
  T arg(Z z) { return atan2(z.imag, z.real); } \
  Z conj(Z z) { return Z(z.real, -z.imag); } \
  Z polar(T size, T angle) { return Z(size * cos(angle), size * sin(angle)); }
PARTS(cfloat_t, float)
PARTS(cdouble_t, double)
