// Built-ins that OpenCL 1.2 lacks, or that its drivers define differently.
// provides: ikf_ctz ikf_bit_reverse ikf_nan
#pragma once

#include "base.h"

#if IK_OPENCL
#define ik_count_ones popcount
IK_OVERLOAD float ikf_nan(uint code) { return as_float(code | 0x7fc00000U); }
IK_IF_DOUBLE(IK_OVERLOAD double ikf_nan(ulong code) { return as_double(code | 0x7ff8000000000000UL); })
#else
#if IK_CUDA
#define ik_count_ones __popcll
#else
#define ik_count_ones __builtin_popcountl
#endif
IK_FN float ikf_nan(uint code) { return ik_same_bits<float>(code | 0x7fc00000U); }
IK_FN double ikf_nan(ulong code) { return ik_same_bits<double>(code | 0x7ff8000000000000UL); }
#endif

#define IK_CTZ(T, U) IK_OVERLOAD T ikf_ctz(T a) { return ik_count_ones((ulong)(U)(~(U)a & ((U)a - 1))); }
IK_CTZ(ik_char, uchar) IK_CTZ(uchar, uchar) IK_CTZ(short, ushort) IK_CTZ(ushort, ushort)
IK_CTZ(int, uint) IK_CTZ(uint, uint) IK_CTZ(long, ulong) IK_CTZ(ulong, ulong)

IK_FN uint ikf_bit_reverse(uint a) {
  a = (a & 0x55555555U) << 1 | (a >> 1 & 0x55555555U);
  a = (a & 0x33333333U) << 2 | (a >> 2 & 0x33333333U);
  a = (a & 0x0f0f0f0fU) << 4 | (a >> 4 & 0x0f0f0f0fU);
  a = (a & 0x00ff00ffU) << 8 | (a >> 8 & 0x00ff00ffU);
  return a << 16 | a >> 16;
}
