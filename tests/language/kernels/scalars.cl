#include "record.h"

#define JOIN(a, b) a##b
#define TWICE(x) ((x) + (x))
#define NAME_OF(x) #x
#if defined(cl_khr_fp64) && SLOTS > 1 && !(1 / SLOTS) && (-1 < 0u) == 0
#define HAS_DOUBLE 1
#else
#define HAS_DOUBLE 0
#endif

typedef struct { uchar t; float v[3]; double d; } Record;
struct node { int new, class; };
enum colour { red, green = 5, blue };
constant int primes[] = {2, 3, 5, 7};
__constant float limits[] = {INFINITY, -FLT_MAX, M_PI_F};

int later(int);
static inline int template(int this, private int *delete) { return *delete = this * 2; }
float first_of(global const float *restrict values) { return values[0]; }

#define INTEGERS(T)                                                                     \
  {                                                                                     \
    const T a = p, b = q, c = r;                                                        \
    WHOLE(abs(a)), WHOLE(sizeof(abs(a))), WHOLE(abs_diff(a, b)), WHOLE(add_sat(a, b));  \
    WHOLE(sub_sat(a, b)), WHOLE(hadd(a, b)), WHOLE(rhadd(a, b)), WHOLE(clz(a));         \
    WHOLE(popcount(a)), WHOLE(mul_hi(a, b)), WHOLE(mad_hi(a, b, c)), WHOLE(rotate(a, b)); \
    WHOLE(mad_sat(a, b, c)), WHOLE(min(a, b)), WHOLE(max(a, b)), WHOLE(bitselect(a, b, c)); \
    WHOLE(convert_char_sat(a)), WHOLE(convert_uint_sat(a)), WHOLE(convert_long_sat(a)); \
  }

kernel void check(PARAMETERS) {
  BEGIN;
  INTEGERS(char)
  INTEGERS(ushort)
  INTEGERS(int)
  INTEGERS(long)
  INTEGERS(ulong)
  WHOLE(upsample((int)p, (uint)q)), WHOLE(mad24((int)p >> 9, (int)q >> 25, 3)), WHOLE(clamp((int)p, -5, 900));
  WHOLE(any((int)p)), WHOLE(all((char)p)), WHOLE(select(1, 2, (int)p));

  WHOLE(isnan(f)), WHOLE(isinf(f)), WHOLE(isfinite(f)), WHOLE(isnormal(f)), WHOLE(signbit(f));
  WHOLE(isless(f, g)), WHOLE(isunordered(f, g)), WHOLE(islessgreater(f, g)), WHOLE(isnormal((double)f));
  WHOLE(as_int(f)), EXACT(as_float((uint)p)), EXACT(bitselect(f, g, h));
  if (!isnan(f)) {
    WHOLE(convert_int_sat(f)), WHOLE(convert_uchar_sat_rte(f)), WHOLE(convert_short_sat_rtp(f));
    WHOLE(convert_int_sat_rtn(f));
  }
  EXACT(convert_float((long)p)), EXACT(convert_float_rtz((int)p)), EXACT(convert_float_rtp((uint)p));
  EXACT(convert_float_rtn((int)p));
  EXACT(floor(f)), EXACT(rint(f)), EXACT(fabs(f)), EXACT(sqrt(f)), EXACT(fma(f, g, h)), EXACT(f * g + h);
  EXACT(sign(f)), EXACT(copysign(f, g)), EXACT(ldexp(f, 3));

  const float s = (float)(p % 1000) / 128, t = (float)(q % 1000) / 256 + 1;
  float part;
  int exponent;
  NEAR(degrees(s)), NEAR(radians(s)), NEAR(mix(s, t, 0.25f)), NEAR(smoothstep(1.f, 5.f, s)), EXACT(step(t, s));
  NEAR(mad(s, t, s)), EXACT(clamp(s, 1.f, 2.f)), NEAR(pow(t, s)), NEAR(pow(s, 2)), NEAR(pown(t, 3)), NEAR(exp(s));
  NEAR(atan2(s, t)), NEAR(log((double)t)), NEAR(sincos(s, &part)), NEAR(part), EXACT(fract(s, &part)), EXACT(part);
  EXACT(frexp(t, &exponent)), WHOLE(exponent), WHOLE(ilogb(t)), EXACT(fmod(s, t));
  WHOLE(sizeof(pow(s, 2))), WHOLE(sizeof(sqrt(s))), WHOLE(sizeof(max(s, 0.f))), WHOLE(sizeof(exp(1.0)));

  Record record = {1, {2, 3, 4}, 5};
  struct node node = {.new = p, .class = 2};
  int new = 3, class = 4, main = 5, operator = 0, namespace = template(new, &operator);
  char least = -128;
  WHOLE(((struct node){1, q}).class);
  WHOLE(sizeof(Record)), WHOLE((char *)record.v - (char *)&record), WHOLE((char *)&record.d - (char *)&record);
  WHOLE((long)node.new + node.class), WHOLE(new + class + main + operator + namespace), WHOLE(least), WHOLE(blue);
  WHOLE(primes[p % 4]), EXACT(limits[q % 3]), EXACT(first_of(reals + me)), WHOLE(later(7)), WHOLE(HAS_DOUBLE);
  WHOLE(JOIN(1, 2) + TWICE(TWICE(JOIN(ne, w)))), WHOLE(sizeof(NAME_OF(a + "b"))), WHOLE('\n' + 0x10 + 010);
  WHOLE(INT_MIN), WHOLE(LONG_MIN), WHOLE(ULONG_MAX), WHOLE(UINT_MAX), WHOLE(CHAR_MIN), WHOLE(SHRT_MAX);
  EXACT(FLT_EPSILON), EXACT(FLT_MIN), EXACT(DBL_MAX), EXACT(M_PI), EXACT(M_E), EXACT(M_LN10), EXACT(M_SQRT1_2);
  EXACT(M_2_SQRTPI), EXACT(M_LOG2E_F), EXACT(M_1_PI_F), EXACT(MAXFLOAT), EXACT(NAN), EXACT(HUGE_VAL);
  int total = 0;
#pragma unroll 2
  for (int k = 0; k < 4; ++k) total += primes[k];
  WHOLE(total);
}

int later(int x) { return x * x; }
