// For C++ builds: the files that work on any number of lanes, in order. The includer has already defined
// the types and operations of real.h, and included format.h, pair.h and angle.h; ik_huge_angle is its own.
// clang-format off
#include "coefficients/constants.h"
#include "coefficients/exp.h"
#include "coefficients/log.h"
#include "coefficients/trig.h"
#include "coefficients/inverse_trig.h"
#include "coefficients/hyperbolic.h"
#include "coefficients/roots.h"
#include "coefficients/erf.h"
#include "moderate.h"
#include "exp.h"
#include "log.h"
#include "pow.h"
#include "trig.h"
#include "inverse_trig.h"
#include "hyperbolic.h"
#include "inverse_hyperbolic.h"
#include "roots.h"
#include "erf.h"
#include "fmod.h"
// clang-format on
