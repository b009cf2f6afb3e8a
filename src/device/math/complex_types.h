// provides: cfloat_t cdouble_t
#pragma once

#ifdef IK_HAS_COMPLEX_CLASS
typedef ik_complex<float> cfloat_t;
typedef ik_complex<double> cdouble_t;
#else
// Each part has two names, because kernels written for float2 say x and y.
typedef struct __attribute__((aligned(8))) {
  union {
    float real, x;
  };
  union {
    float imag, y;
  };
} cfloat_t;

#if IK_HAS_DOUBLE
typedef struct __attribute__((aligned(16))) {
  union {
    double real, x;
  };
  union {
    double imag, y;
  };
} cdouble_t;
#endif
#endif
