// Vectors of at most IK_OWN_COLUMNS values, for the CPU's products.

#ifdef __AVX512F__
#define IK_WIDEST 64
#else
#define IK_WIDEST 32
#endif
#define IK_LANES IK_MIN(IK_OWN_COLUMNS, IK_WIDEST / IK_VALUE_BYTES)
#define IK_INLINED __attribute__((always_inline))

#if IK_LANES == 1
typedef ik_value ik_vector;
#define IK_LANE(vector, j) (vector)
#else
typedef ik_value ik_vector __attribute__((vector_size(IK_LANES * IK_VALUE_BYTES)));
#define IK_LANE(vector, j) (vector)[j]
#endif

IK_FN ik_vector ik_splat(ik_value x) { return x * (ik_vector{} + (ik_value)1); }

IK_FN ik_vector ik_multiply_add(ik_vector x, ik_vector y, ik_vector sum) {
#if IK_IS_INTEGER
  return x * y + sum;
#elif defined(__FMA__) && IK_LANES * IK_VALUE_BYTES >= 16
  // Compilers have no fused operation for their generic vectors, and do not always make one of the lanes.
  if (IK_VALUE_BYTES == 4) {
    asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
  } else {
    asm("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
  }
  return sum;
#else
  IK_UNROLL for (int j = 0; j < IK_LANES; ++j) IK_LANE(sum, j) =
      IK_FMA(IK_LANE(x, j), IK_LANE(y, j), IK_LANE(sum, j));
  return sum;
#endif
}

// A factor's items from (outer, k) on, along the inner axis or along the other. Complex ones are the right
// factor's, from an even column on.
IK_FN ik_vector ik_load_lanes(const ik_args* a, const ik_tile* tile, int side, bool inward, long outer,
                              long k) {
  ik_vector lanes = {};
#if IK_IS_COMPLEX
  if (__is_same(ik_right_item, ik_number) && IK_RIGHT_IS_DENSE && !IK_RIGHT_RUNS_INWARD) {
    __builtin_memcpy(&lanes, tile->right + ik_position(a, IK_RIGHT, outer, k), sizeof lanes);
    if (!(k & 1)) return lanes;
    ik_vector turned, signs;
    IK_UNROLL for (int j = 0; j < IK_LANES; ++j) turned[j] = lanes[j ^ 1], signs[j] = j & 1 ? 1 : -1;
    return turned * signs;
  }
#endif
  if (IK_RAW_RUN(side) && IK_IS_DENSE(side) && IK_RUNS_INWARD(side) == inward) {
    __builtin_memcpy(&lanes, ik_address(a, tile, side, outer, k), sizeof lanes);
  } else {
    IK_UNROLL for (int j = 0; j < IK_LANES; ++j) IK_LANE(lanes, j) =
        ik_factor(a, tile, side, outer + (inward ? 0 : j), k + (inward ? j : 0));
  }
  return lanes;
}

IK_FN void ik_store_lanes(const ik_args* a, const ik_tile* tile, long row, long column, ik_vector sums) {
  if (IK_RESULT_IS_DENSE)
    return (void)__builtin_memcpy(ik_result_at(a, tile, row, column), &sums, sizeof sums);
  IK_UNROLL for (int j = 0; j < IK_LANES; ++j) * ik_result_at(a, tile, row, column + j) = IK_LANE(sums, j);
}
