// With AVX-512, g++ 12 may convert a constant uint that it must not fold as if it had 64 bits.
// provides: ik_float_of_uint
#include "../math/config.h"

IK_FN float ik_float_of_uint(uint x) { return (float)(x ^ (uint)IK_UNKNOWN_ZERO); }
