// INFINITY and NAN, as expressions that can initialize a constant.
// provides: ik_infinity ik_not_a_number
#pragma once

#if IK_CPU
#define ik_infinity __builtin_huge_valf()
#define ik_not_a_number __builtin_nanf("")
#else
#define ik_infinity (1.f / 0.f)
#define ik_not_a_number (0.f / 0.f)
#endif
