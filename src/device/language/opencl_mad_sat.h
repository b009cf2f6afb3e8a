// NVIDIA's mad_sat wraps for some 64-bit signed operands, so those are worked out here, in two words.
// provides: ik_opencl_mad_sat
#include "base.h"

#define IK_FORWARD(T) IK_OVERLOAD T ik_opencl_mad_sat(T a, T b, T c) { return mad_sat(a, b, c); }
#define IK_MAD_SAT(N) \
  IK_FORWARD(char##N) IK_FORWARD(uchar##N) IK_FORWARD(short##N) IK_FORWARD(ushort##N) \
  IK_FORWARD(int##N) IK_FORWARD(uint##N) IK_FORWARD(ulong##N) \
  IK_OVERLOAD long##N ik_opencl_mad_sat(long##N a, long##N b, long##N c) { \
    const ulong##N product = as_ulong##N(a) * as_ulong##N(b), low = product + as_ulong##N(c); \
    const long##N high = mul_hi(a, b) + (c >> 63) + (low < product ? (long##N)1 : (long##N)0); \
    return high == as_long##N(low) >> 63 ? as_long##N(low) : (high >> 63) ^ 0x7fffffffffffffffL; \
  }
IK_MAD_SAT() IK_MAD_SAT(2) IK_MAD_SAT(3) IK_MAD_SAT(4) IK_MAD_SAT(8) IK_MAD_SAT(16)
