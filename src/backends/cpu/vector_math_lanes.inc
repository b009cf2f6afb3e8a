// device/math on one vector register, at the precision IK_fN. `scalar` names the one-lane forms.

using scalar::ik_scalar_fN;
using scalar::ik_word_fN;
using ik_real_fN = IK_PICK_fN(Floats, Doubles);
using ik_bits_fN = ik_word_fN __attribute__((vector_size(IK_REGISTER_BYTES)));
using ik_mask_fN = decltype(ik_real_fN{} < ik_real_fN{});
using ik_signed_fN = ik_mask_fN;

#if IK_REGISTER_BYTES == 64
IK_FN bool any_lane(ik_mask_fN mask) {
  return IK_PICK_fN(_mm512_movepi32_mask, _mm512_movepi64_mask)((__m512i)mask);
}
#else
IK_FN bool any_lane(ik_mask_fN mask) { return IK_INTRINSIC(movemask)((ik_real_fN)mask); }
#endif
IK_FN ik_real_fN ik_splat_fN(ik_real_fN x) { return x; }
IK_FN ik_real_fN ik_splat_fN(ik_scalar_fN x) { return x - ik_real_fN{}; }
IK_FN ik_bits_fN ik_to_bits_fN(ik_real_fN x) { return (ik_bits_fN)x; }
IK_FN ik_real_fN ik_from_bits_fN(ik_bits_fN u) { return (ik_real_fN)u; }
IK_FN ik_real_fN ik_sqrt_fN(ik_real_fN x) { return IK_INTRINSIC(sqrt)(x); }
IK_FN ik_real_fN ik_fabs_fN(ik_real_fN x) { return (ik_real_fN)((ik_bits_fN)x & ~scalar::ik_sign_bit_fN); }

template <class A, class B, class C>
IK_FN ik_real_fN ik_fma_fN(A a, B b, C c) {
#if IK_REGISTER_BYTES == 32 && !defined(__clang__)
  // Left to itself g++ spends an instruction on broadcasting each constant, which doubles the length of a
  // polynomial. Given as integers, constants stay whole in memory, where the instruction can read them.
  if constexpr (sizeof(A) == 32 && sizeof(C) != 32) {
    asm("vfmadd213p" IK_PICK_fN("s", "d") " %2, %1, %0"
        : "+x"(a)
        : "x"(ik_splat_fN(b)), "xm"(ik_to_bits_fN(ik_splat_fN(c))));
    return a;
  } else if constexpr (sizeof(B) != 32 && sizeof(C) == 32) {
    asm("vfmadd231p" IK_PICK_fN("s", "d") " %2, %1, %0"
        : "+x"(c)
        : "x"(ik_splat_fN(a)), "xm"(ik_to_bits_fN(ik_splat_fN(b))));
    return c;
  }
#endif
  return IK_INTRINSIC(fmadd)(ik_splat_fN(a), ik_splat_fN(b), ik_splat_fN(c));
}

#include "device/math/angle.h"
#include "device/math/format.h"
#include "device/math/pair.h"

IK_CALLED ik_angle_fN ik_huge_angle_fN(ik_real_fN a) {
  ik_angle_fN angle{};
  for (unsigned lane = 0; lane < sizeof a / sizeof a[0]; ++lane) {
    if (!(a[lane] >= 0x1p17f)) continue;
    const scalar::ik_angle_fN one = scalar::ik_huge_angle_fN(a[lane]);
    angle.r[lane] = one.r;
    angle.head[lane] = one.head;
    angle.tail[lane] = one.tail;
    angle.quadrant[lane] = one.quadrant;
  }
  return angle;
}

#include "device/math/lanes.h"
