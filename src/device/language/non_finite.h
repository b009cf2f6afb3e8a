// INFINITY and NAN, as expressions that can initialize a constant.
// provides: ik_infinity ik_not_a_number
#pragma once

#if IK_OPENCL
#define ik_infinity INFINITY
#define ik_not_a_number (0.f / 0.f)
#elif IK_CUDA
#define ik_infinity (0x1p127f * 2)
#define ik_not_a_number (ik_infinity * 0)
#else
#define ik_infinity __builtin_huge_valf()
#define ik_not_a_number __builtin_nanf("0")
#endif
