// What `#include <pyopencl-complex.h>` offers. Naming the two conversions brings in the rest.
// provides: cfloat_* cdouble_*
#pragma once

#define cfloat_cast(z) ik_pyopencl_complex_f32((z).real, (z).imag)
#define cdouble_cast(z) ik_pyopencl_complex_f64((z).real, (z).imag)
