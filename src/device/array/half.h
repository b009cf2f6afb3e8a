// float16, which kernels hold as its bits. Conversions round to nearest, ties to even.
// provides: ik_widen_half ik_round_to_half ik_to_odd_float ik_next_half

#if IK_NVIDIA
IK_FN float ik_widen_half(ushort bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}
IK_FN ushort ik_round_to_half(float x) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#elif IK_OPENCL
typedef ushort __attribute__((may_alias)) ik_half_bits;
IK_FN float ik_widen_half(ushort bits) {
  const ik_half_bits item = bits;
  return vload_half(0, (const half*)&item);
}
IK_FN ushort ik_round_to_half(float x) {
  ik_half_bits item;
  vstore_half_rte(x, 0, (half*)&item);
  return x == x ? item : 0x7fff;
}
#elif IK_HAS_VECTOR_ROUTINES && defined(__F16C__)
#define IK_LONG_LATENCY 1  // See map/cpu.h.
IK_LINKED float ik_from_half(float bits);  // See backends/cpu/vector_halves.cpp.
IK_LINKED float ik_to_half(float x);
IK_FN float ik_widen_half(ushort bits) { return ik_from_half(ik_from_bits_f32(bits)); }
IK_FN ushort ik_round_to_half(float x) { return ik_to_bits_f32(ik_to_half(x)); }
#else
// Compilers vectorise these, but not their own _Float16. No step makes a subnormal float, which is slow.
IK_FN float ik_widen_half(ushort bits) {
  const int size = (bits & 0x7fff) << 13;
  const int small = ik_to_bits_f32(ik_from_bits_f32(size + (113 << 23)) - 0x1p-14f);
  const int large = size + (112 << 23) + (-(size >= 31 << 23) & 112 << 23);
  return ik_from_bits_f32((size < 1 << 23 ? small : large) | (uint)(bits & 0x8000) << 16);
}
IK_FN ushort ik_round_to_half(float x) {
  const uint bits = ik_to_bits_f32(x);
  const int size = bits & 0x7fffffff;
  // Beside 0.5, a float's last place is that of a subnormal half.
  const int small = ik_to_bits_f32(ik_from_bits_f32(size) + 0.5f) - (126 << 23);
  const int large = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  const int rounded = size < 113 << 23 ? small : large < 0x7c00 ? large : 0x7c00;
  return size > 0x7f800000 ? 0x7fff : rounded | (bits >> 16 & 0x8000);
}
#endif

#if IK_HAS_DOUBLE
// Of the two floats around an inexact x, the odd one. Rounding that to a half is rounding x once.
IK_FN float ik_to_odd_float(double x) {
  const float near = ik_sealed_f32((float)x);
  const double error = ik_fabs_f64(near) - ik_fabs_f64(x);
  return ik_from_bits_f32((ik_to_bits_f32(near) - (error > 0)) | (ik_fabs_f64(error) > 0));
}
#endif

IK_FN ushort ik_next_half(ushort from, ushort toward) {
  const float x = ik_widen_half(from), y = ik_widen_half(toward);
  const int moved = x == 0 ? (toward & 0x8000) + 1 : (x < y) == (x > 0) ? from + 1 : from - 1;
  return x == y ? from : (x < y) | (x > y) ? moved : 0x7fff;
}
