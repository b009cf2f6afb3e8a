// The operators of complex_class.h.
// provides: IK_COMPLEX_OPERATORS
#pragma once

#include "base.h"

#define IK_COMPLEX_OPERATORS
#define IK_WITH_REALS(op, Z, T, with_right, with_left) \
  IK_FN Z operator op(Z z, T r) { return with_right; } \
  IK_FN Z operator op(T r, Z z) { return with_left; } \
  template <class B> IK_FN Z& operator op##=(Z& z, B b) { return z = z op b; }
#define IK_OPERATORS_OF(Z, T, times, over) \
  IK_FN Z operator+(Z z) { return z; } \
  IK_FN Z operator-(Z z) { return Z(-z.real, -z.imag); } \
  IK_FN Z operator+(Z z, Z w) { return Z(z.real + w.real, z.imag + w.imag); } \
  IK_FN Z operator-(Z z, Z w) { return Z(z.real - w.real, z.imag - w.imag); } \
  IK_FN Z operator*(Z z, Z w) { return times(z, w); } \
  IK_FN Z operator/(Z z, Z w) { return over(z, w); } \
  IK_FN bool operator==(Z z, Z w) { return z.real == w.real && z.imag == w.imag; } \
  IK_FN bool operator!=(Z z, Z w) { return !(z == w); } \
  IK_WITH_REALS(+, Z, T, Z(z.real + r, z.imag), Z(r + z.real, z.imag)) \
  IK_WITH_REALS(-, Z, T, Z(z.real - r, z.imag), Z(r - z.real, -z.imag)) \
  IK_WITH_REALS(*, Z, T, Z(z.real * r, z.imag * r), Z(r * z.real, r * z.imag)) \
  IK_WITH_REALS(/, Z, T, Z(z.real / r, z.imag / r), over(Z(r), z))
IK_OPERATORS_OF(cfloat_t, float, ik_cmul_f32, ik_cdiv_f32)
IK_OPERATORS_OF(cdouble_t, double, ik_cmul_f64, ik_cdiv_f64)
