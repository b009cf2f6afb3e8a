// `half` as OpenCL has it without extensions: only in memory, behind vload_half and vstore_half.
// provides: ik_half ik_half_of_bits ik_bits_of_half ik_directed_half IK_VLOAD_HALF IK_VSTORE_HALF
#pragma once

#include "base.h"

// A struct, so that arithmetic on the bits does not compile.
#ifdef IK_HAS_HALF_CLASS
typedef ik_half_class ik_half;
#else
typedef struct { ushort bits; } ik_half;
#endif
IK_FN ushort ik_bits_of_half(ik_half h) { return h.bits; }
IK_FN ik_half ik_half_of_bits(ushort bits) {
  ik_half h;
  h.bits = bits;
  return h;
}

// `mode` is the last letter of _rte, _rtz, _rtp or _rtn.
IK_FN ushort ik_directed_half(float x, int mode) {
  const ushort near = ik_round_to_half(x);
  const float back = ik_widen_half(near);
  const int up = near & 0x8000 ? -1 : 1;
  if (mode == 'z') return near - (ik_fabs_f32(back) > ik_fabs_f32(x));
  return mode == 'p' && back < x ? near + up : mode == 'n' && back > x ? near - up : near;
}

// V has N lanes, and an offset counts `stride` halves.
#define IK_VLOAD_HALF_FROM(space, name, V, N, stride) \
  IK_OVERLOAD V name(ulong offset, space const ik_half* from) { \
    V all = 0; \
    IK_UNROLL for (int k = 0; k < N; ++k) ((float*)&all)[k] = ik_widen_half(from[offset * stride + k].bits); \
    return all; \
  }
#define IK_VSTORE_HALF_TO(space, name, V, T, as_float, N, stride, mode) \
  IK_OVERLOAD void name(V all, ulong offset, space ik_half* to) { \
    IK_UNROLL for (int k = 0; k < N; ++k) to[offset * stride + k].bits = ik_directed_half(as_float(((T*)&all)[k]), mode); \
  }

#if IK_OPENCL
#define IK_VLOAD_HALF(name, V, N, stride) \
  IK_VLOAD_HALF_FROM(, name, V, N, stride) IK_VLOAD_HALF_FROM(__global, name, V, N, stride) \
  IK_VLOAD_HALF_FROM(__local, name, V, N, stride) IK_VLOAD_HALF_FROM(__constant, name, V, N, stride)
#define IK_VSTORE_HALF_OF(name, V, T, as_float, N, stride, mode) \
  IK_VSTORE_HALF_TO(, name, V, T, as_float, N, stride, mode) \
  IK_VSTORE_HALF_TO(__global, name, V, T, as_float, N, stride, mode) \
  IK_VSTORE_HALF_TO(__local, name, V, T, as_float, N, stride, mode)
#else
#define IK_VLOAD_HALF(name, V, N, stride) IK_VLOAD_HALF_FROM(, name, V, N, stride)
#define IK_VSTORE_HALF_OF(name, V, T, as_float, N, stride, mode) IK_VSTORE_HALF_TO(, name, V, T, as_float, N, stride, mode)
#endif
#define IK_VSTORE_HALF(name, Floats, Doubles, N, stride, mode) \
  IK_VSTORE_HALF_OF(name, Floats, float, , N, stride, mode) \
  IK_IF_DOUBLE(IK_VSTORE_HALF_OF(name, Doubles, double, ik_to_odd_float, N, stride, mode))
