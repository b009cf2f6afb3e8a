// The CPU's innermost work: a packed panel of IK_PANEL rows times a packed strip of IK_STRIP columns. Panels
// keep the orientation that the left factor has in memory.

#define IK_VECTORS (IK_WIDEST == 64 || IK_IS_CHAIN ? 2 : 1)
#define IK_STRIP (IK_VECTORS * IK_LANES)
#define IK_PANEL (!IK_IS_CHAIN ? 16 : IK_WIDEST == 64 ? 12 : 6)
#define IK_ROW_STEP (IK_LEFT_RUNS_INWARD ? IK_CHUNK + 64 / IK_VALUE_BYTES : 1)
#define IK_INNER_STEP (IK_LEFT_RUNS_INWARD ? 1 : IK_PANEL)
#define IK_PANEL_ITEMS (IK_PANEL * (IK_CHUNK + 64 / IK_VALUE_BYTES))
#define IK_EACH_VECTOR(j) IK_UNROLL for (int j = 0; j < IK_VECTORS; ++j)

struct ik_cells {
  ik_vector v[IK_PANEL][IK_VECTORS];
};

IK_FN void ik_prefetch_cells(const ik_cells* cells) {
  IK_UNROLL for (ulong byte = 0; byte < sizeof *cells; byte += 64)
      __builtin_prefetch((const char*)cells + byte, 0, 2);
}

#if IK_IS_CHAIN

IK_CALLED void ik_extend_chains(const ik_value* x, const ik_vector* y, int count, const ik_cells* from,
                                ik_cells* to) {
  ik_vector sums[IK_PANEL][IK_VECTORS];
  IK_UNROLL for (int r = 0; r < IK_PANEL; ++r) IK_EACH_VECTOR(j) sums[r][j] = from->v[r][j];
  ik_prefetch_cells(to + 1);
  _Pragma("GCC unroll 2") for (int k = 0; k < count; ++k, x += IK_INNER_STEP, y += IK_VECTORS) {
    IK_UNROLL for (int byte = 0; byte < IK_VECTORS * IK_WIDEST; byte += 64)
        __builtin_prefetch((const char*)y + 1024 + byte);
    IK_UNROLL for (int r = 0; r < IK_PANEL; ++r) {
      IK_EACH_VECTOR(j) sums[r][j] = ik_multiply_add(ik_splat(x[r * IK_ROW_STEP]), y[j], sums[r][j]);
    }
  }
  IK_UNROLL for (int r = 0; r < IK_PANEL; ++r) IK_EACH_VECTOR(j) to->v[r][j] = sums[r][j];
}

#else

IK_FN void ik_add_cells(const ik_cells& earlier, const ik_cells& later, ik_cells& sums) {
  for (int r = 0; r < IK_PANEL; ++r) IK_EACH_VECTOR(j) sums.v[r][j] = earlier.v[r][j] + later.v[r][j];
}

// Eight rows of the strip stay in registers while the panel's rows pass them. Each cell's eight products are
// joined with the `merges` lowest subtrees that wait.
template <int merges>
IK_FN void ik_add_eight(const ik_value* left, const ik_vector* right, ik_cells* waiting) {
  ik_vector y[8][IK_VECTORS];
  IK_UNROLL for (int k = 0; k < 8; ++k) IK_EACH_VECTOR(j) y[k][j] = right[k * IK_VECTORS + j];
  _Pragma("GCC unroll 2") for (int r = 0; r < IK_PANEL; ++r) {
    __builtin_prefetch((const char*)(right + 8 * IK_VECTORS) + r * sizeof y / IK_PANEL);
    IK_EACH_VECTOR(j) {
      const auto pair = [&](int k) IK_INLINED {
        const ik_value* const x = left + r * IK_ROW_STEP + k * IK_INNER_STEP;
        return x[0] * y[k][j] + x[IK_INNER_STEP] * y[k + 1][j];
      };
      ik_vector sum = (pair(0) + pair(2)) + (pair(4) + pair(6));
      IK_UNROLL for (int level = 0; level < merges; ++level) sum = waiting[level].v[r][j] + sum;
      waiting[merges].v[r][j] = sum;
    }
  }
}

// The tree over `count` products, which are padded to a multiple of eight. It lies in `waiting`.
IK_CALLED ik_cells& ik_grow_trees(const ik_value* x, const ik_vector* y, int count, ik_cells* waiting) {
  static_assert(IK_CHUNK <= 256);
  int eights = 0;
  for (; 8 * eights < count; ++eights, x += 8 * IK_INNER_STEP, y += 8 * IK_VECTORS) {
    switch (__builtin_ctz(~eights)) {
      case 0: ik_add_eight<0>(x, y, waiting); break;
      case 1: ik_add_eight<1>(x, y, waiting); break;
      case 2: ik_add_eight<2>(x, y, waiting); break;
      case 3: ik_add_eight<3>(x, y, waiting); break;
      case 4: ik_add_eight<4>(x, y, waiting); break;
      default: ik_add_eight<5>(x, y, waiting);
    }
  }
  ik_cells& total = waiting[__builtin_ctz(eights)];
  while (eights &= eights - 1) ik_add_cells(waiting[__builtin_ctz(eights)], total, total);
  return total;
}

#endif
