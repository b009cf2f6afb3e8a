// What `#include <cuComplex.h>` gives. isokern's preprocessor reads this file. Products and quotients are
// those of isokern's own complex numbers.
#pragma once

#define ik_complex_functions(Z, V, T, C, f) \
  typedef V Z; \
  __device__ Z make_##Z(T re, T im) { return make_##V(re, im); } \
  T cuCreal##f(Z z) { return z.x; } \
  T cuCimag##f(Z z) { return z.y; } \
  T cuCabs##f(Z z) { return hypot(z.x, z.y); } \
  Z cuConj##f(Z z) { return make_##V(z.x, -z.y); } \
  Z cuCadd##f(Z z, Z w) { return make_##V(z.x + w.x, z.y + w.y); } \
  Z cuCsub##f(Z z, Z w) { return make_##V(z.x - w.x, z.y - w.y); } \
  Z cuCmul##f(Z z, Z w) { const C##_t r = C##_mul(C##_new(z.x, z.y), C##_new(w.x, w.y)); return make_##V(r.x, r.y); } \
  Z cuCdiv##f(Z z, Z w) { const C##_t r = C##_divide(C##_new(z.x, z.y), C##_new(w.x, w.y)); return make_##V(r.x, r.y); } \
  Z cuCfma##f(Z z, Z w, Z sum) { return cuCadd##f(cuCmul##f(z, w), sum); }

ik_complex_functions(cuFloatComplex, float2, float, cfloat, f)
typedef float2 cuComplex;
cuComplex make_cuComplex(float re, float im) { return make_float2(re, im); }
#ifdef cl_khr_fp64
ik_complex_functions(cuDoubleComplex, double2, double, cdouble, )
cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_double2(z.x, z.y); }
cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return make_float2(z.x, z.y); }
#endif
