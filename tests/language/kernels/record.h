// Each test kernel writes a list of results for its item: the line, the kind, and the bits.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BEGIN                                                 \
  const size_t me = get_global_id(0);                         \
  const ulong p = in[3 * me], q = in[3 * me + 1], r = in[3 * me + 2]; \
  const float f = reals[3 * me], g = reals[3 * me + 1], h = reals[3 * me + 2]; \
  out += me * SLOTS * 2
#define PARAMETERS __global const ulong *in, __global const float *reals, __global ulong *out
#define RECORD(kind, bits) (out[0] = __LINE__ * 4 + kind, out[1] = bits, out += 2)
#define WHOLE(x) RECORD(1, (ulong)(x))
#define EXACT(x) RECORD(2, as_ulong((double)(x)))
#define NEAR(x) RECORD(3, as_ulong((double)(x)))
#define EACH2(R, v) R((v).x), R((v).y)
#define EACH4(R, v) R((v).x), R((v).y), R((v).z), R((v).w)
