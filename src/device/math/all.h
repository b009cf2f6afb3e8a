// For C++ builds: the whole library at one precision. The includer has already included complex_types.h.
// clang-format off
#include "routines.h"
#include "coefficients/approx.h"
#include "exact.h"
#include "remainder.h"
#include "pow_variants.h"
#include "gamma_sign.h"
#include "approx.h"
#include "complex_arithmetic.h"
#include "complex_exp.h"
#include "complex_trig.h"
// clang-format on
