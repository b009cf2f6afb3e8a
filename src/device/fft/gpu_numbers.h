// What butterflies.h computes with on a GPU.

typedef struct __attribute__((aligned(2 * sizeof(ik_real)))) {
  ik_real x, y;
} ik_complex;

#if IK_IS_HUGE
typedef long ik_index;
typedef ulong ik_count;
#else
typedef int ik_index;
typedef uint ik_count;
#endif

typedef IK_GLOBAL const ik_complex* ik_table;
IK_FN ik_complex ik_entry(ik_table table, ik_index at) { return table[at]; }

#if IK_IS_DOUBLE
#define ik_fma ik_fma_f64
#define ik_real_from_bits(bits) ik_from_bits_f64((ulong)(bits))
#else
#define ik_fma ik_fma_f32
#define ik_real_from_bits(bits) ik_from_bits_f32((uint)(bits))
#endif
#define ik_fnma(a, b, c) ik_fma(-(a), b, c)
