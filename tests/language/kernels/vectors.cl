#include "record.h"

#define PAIR float2
typedef float2 Point;
typedef struct { float lo, hi; float4 x; int s0; } Box;
constant float4 weights = (float4)(1, 2, 3, 4);

float4 reversed(float4 v) { return v.wzyx; }

kernel void check(PARAMETERS) {
  BEGIN;
  const float s = (float)(p % 1000) / 128, t = (float)(q % 1000) / 256 + 1;
  EACH2(EXACT, (float2)(3, 4)), EACH2(EXACT, (PAIR)(3, 4)), EACH2(EXACT, (Point)(3, 4)), EACH2(EXACT, (float2)s);
  float4 v = (float4)(f, g, h, s), u = (float4)((float2)(s, t), 1, 2), all_s = s;
  int4 k = (int4)((int)p, (int)q, (int)r, 7);
  uchar8 bytes = as_uchar8(p);
  WHOLE(sizeof(float3)), WHOLE(sizeof(char3)), WHOLE(sizeof(double16)), WHOLE(vec_step(float3)), WHOLE(sizeof(Box));

  EACH4(EXACT, v * u + 2 - all_s / weights), EACH4(EXACT, -v), EACH4(WHOLE, v < u), EACH4(WHOLE, v != v);
  EACH4(WHOLE, k & 255 | ~k ^ 3), EACH4(WHOLE, k >> 35), EACH4(WHOLE, as_uint4(k) << as_uint4(k.yzwx));
  EACH4(WHOLE, k / 3 + k % 5), EACH4(WHOLE, !k), EACH4(WHOLE, k && (k > 5)), EACH4(WHOLE, (bytes + bytes).hi);
  EACH4(EXACT, v > u ? v : u), EACH4(EXACT, k ? u : 0.f), EXACT(v.x > 0 ? 1 : u.y > 2 ? 2 : 3);
  WHOLE(sizeof(bytes == bytes)), WHOLE(sizeof((double2)1 < (double2)2)), WHOLE(any(v > u)), WHOLE(all(k));

  float8 wide = (float8)(u, reversed(u));
  float16 widest = (float16)(wide, wide * 2);
  EACH4(EXACT, wide.odd), EACH4(EXACT, wide.s7120), EACH2(EXACT, widest.hi.even.lo), EXACT(widest.sF + widest.sa);
  EACH4(EXACT, u.xxyy), EXACT(u.xyz.z), EXACT((u + u).s2);
  wide.lo = weights, wide.s45 += (float2)(1, 2), wide.hi.hi.y = 9, wide.even.xy *= 2, wide.s1++, (wide.s36) -= 1;
  EACH4(EXACT, wide.lo), EACH4(EXACT, wide.hi);
  u.xy = u.yx;
  float4 *pointer = &u;
  (*pointer).zw = (float2)(5, 6);
  EACH4(EXACT, u), k.w++, k |= 1, k.xz >>= 1, EACH4(WHOLE, k);
  Box box = {1, 2, weights, 3}, *to_box = &box;
  box.lo += box.x.lo.hi, to_box->hi = box.x.hi.lo, box.x.lo = box.x.hi, box.s0 += box.x.s0;
  EXACT(box.lo), EXACT(to_box->hi), EACH4(EXACT, box.x), WHOLE(box.s0);

  float flat[8] = {0};
  vstore3(vload3(1, reals + me), 1, flat), vstore2(u.xy, 0, flat);
  EACH4(EXACT, vload4(0, flat)), EACH4(EXACT, vload4(1, flat));
  EACH4(EXACT, convert_float4(k)), EACH4(WHOLE, convert_uchar4_sat(k)), EACH4(WHOLE, convert_int4_rte(u));
  EACH4(WHOLE, as_int4(u)), EACH2(WHOLE, as_long2(k)), EACH4(EXACT, select(u, v, k)), EACH4(WHOLE, isnan(v));
  EACH2(EXACT, shuffle(u, as_uint2(p))), EACH4(EXACT, shuffle2(u, weights, as_uint4(k)));
  EACH4(WHOLE, abs(k)), EACH4(WHOLE, min(k, 9)), EACH4(WHOLE, clamp(bytes.lo, (uchar)3, (uchar)99));
  EACH4(WHOLE, add_sat(bytes.lo, bytes.hi)), EACH4(WHOLE, clz(k)), EACH4(WHOLE, upsample(bytes.lo, bytes.hi));

  float4 whole;
  int4 exponents;
  EACH4(NEAR, sin(u)), EACH4(EXACT, fmax(u, 3.f)), EACH4(NEAR, mix(u, weights, 0.25f)), EACH4(EXACT, step(2.f, u));
  EACH4(EXACT, modf(u, &whole)), EACH4(EXACT, whole), EACH4(EXACT, frexp(weights, &exponents));
  EACH4(EXACT, ldexp(u, exponents)), EACH2(NEAR, exp(convert_double2(u.xy)));
  NEAR(dot(u, weights)), NEAR(length(u.xyz)), NEAR(distance(u, weights)), EACH4(NEAR, normalize(u));
  EACH4(NEAR, cross(u, weights)), NEAR(length((float2)(3e30f, 4e30f))), NEAR(length((float2)(3e-30f, 4e-30f)) * 1e30f);
}
