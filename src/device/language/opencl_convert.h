// A saturating conversion of NaN gives 0, but NVIDIA's gives the sign bit.
// provides: IK_CONVERT_SAT
#include "base.h"

#define IK_SAT_OF_WHOLE(To, own, name, From) IK_OVERLOAD To own(From x) { return name(x); }
#define IK_SAT_OF_REAL(To, own, name, From) IK_OVERLOAD To own(From x) { return name(x == x ? x : (From)0); }
#if IK_HAS_DOUBLE
#define IK_SAT_OF_DOUBLE IK_SAT_OF_REAL
#else
#define IK_SAT_OF_DOUBLE(To, own, name, From)
#endif
#define IK_CONVERT_SAT(To, own, name, N) \
  IK_SAT_OF_WHOLE(To, own, name, char##N) IK_SAT_OF_WHOLE(To, own, name, uchar##N) \
  IK_SAT_OF_WHOLE(To, own, name, short##N) IK_SAT_OF_WHOLE(To, own, name, ushort##N) \
  IK_SAT_OF_WHOLE(To, own, name, int##N) IK_SAT_OF_WHOLE(To, own, name, uint##N) \
  IK_SAT_OF_WHOLE(To, own, name, long##N) IK_SAT_OF_WHOLE(To, own, name, ulong##N) \
  IK_SAT_OF_REAL(To, own, name, float##N) IK_SAT_OF_DOUBLE(To, own, name, double##N)
