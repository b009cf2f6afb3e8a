// For C++ builds: the one-lane forms of everything in lanes.h.
// clang-format off
#include "real.h"
#include "format.h"
#include "pair.h"
#include "angle.h"
#include "coefficients/pi_bits.h"
#include "huge_angle.h"
#include "lanes.h"
// clang-format on
