// A matrix product on the CPU. A group has a tile of results, and packs the factors a square block at a time.
// Eight rows of a strip of the right factor stay in registers while each row of the left passes them. The
// subtrees wait on a stack, one for each set bit of the count so far: a small one within a block, and a large
// one from block to block.

#ifdef __AVX512F__
#define IK_VECTOR_BYTES 64
#define IK_VECTORS 2
#else
#define IK_VECTOR_BYTES 32
#define IK_VECTORS 1
#endif
#define IK_LANES (IK_VECTOR_BYTES / (int)sizeof(ik_value))
#define IK_STRIP (IK_VECTORS * IK_LANES)
#define IK_PASSING 16  // rows that share the small stack

typedef ik_value ik_vector __attribute__((vector_size(IK_VECTOR_BYTES)));
struct ik_cells {
  ik_vector v[IK_PASSING][IK_VECTORS];
};

IK_FN void ik_add_cells(const ik_cells& earlier, ik_cells& sums) {
  for (int r = 0; r < IK_PASSING; ++r) {
    IK_UNROLL for (int j = 0; j < IK_VECTORS; ++j) sums.v[r][j] = earlier.v[r][j] + sums.v[r][j];
  }
}

// Eight products for each cell, joined with the `merges` lowest subtrees that wait.
template <int merges>
IK_FN void ik_add_eight(const ik_value* left, const ik_vector* right, ik_cells* waiting) {
  ik_vector y[8][IK_VECTORS];
  IK_UNROLL for (int k = 0; k < 8 * IK_VECTORS; ++k) y[k / IK_VECTORS][k % IK_VECTORS] = right[k];
  IK_NO_UNROLL for (int r = 0; r < IK_PASSING; ++r) {
    const ik_value* const x = left + r * IK_TILE;
    IK_UNROLL for (int j = 0; j < IK_VECTORS; ++j) {
      ik_vector sum = ((x[0] * y[0][j] + x[1] * y[1][j]) + (x[2] * y[2][j] + x[3] * y[3][j])) +
                      ((x[4] * y[4][j] + x[5] * y[5][j]) + (x[6] * y[6][j] + x[7] * y[7][j]));
      IK_UNROLL for (int level = 0; level < merges; ++level) sum = waiting[level].v[r][j] + sum;
      waiting[merges].v[r][j] = sum;
    }
  }
}

// Joins what waits on a stack after `count` pushes, and gives the place of the total.
IK_FN ik_cells& ik_total(ik_cells* stack, long stride, long count) {
  ik_cells& total = stack[__builtin_ctzl(count) * stride];
  while (count &= count - 1) ik_add_cells(stack[__builtin_ctzl(count) * stride], total);
  return total;
}

IK_FN void ik_pack(const ik_args* a, const ik_tile& tile, ik_place start, int count, ik_value* left,
                   ik_value* right) {
  const int padded = (count + 7) / 8 * 8;
  for (int row = 0; row < (tile.rows + IK_PASSING - 1) / IK_PASSING * IK_PASSING; ++row) {
    const int own = row < tile.rows ? count : 0;
    IK_SIMD_LOOP for (int k = 0; k < (IK_LEFT_RUNS_INWARD ? own : 0); ++k) left[row * IK_TILE + k] =
        ik_left(a, start, row, k);
    for (int k = own; k < padded; ++k) left[row * IK_TILE + k] = IK_LEFT_PADDING;
  }
  for (int k = 0; k < count && !IK_LEFT_RUNS_INWARD; ++k) {
    for (int row = 0; row < tile.rows; ++row) left[row * IK_TILE + k] = ik_left(a, start, row, k);
  }
  for (int first = 0; first < tile.columns; first += IK_STRIP) {
    ik_value* const strip = right + first * IK_TILE;
    const int width = (int)ik_fewer(IK_STRIP, tile.columns - first);
    if (width < IK_STRIP || count < padded) __builtin_memset(strip, 0, padded * IK_STRIP * sizeof(ik_value));
    for (int j = 0; j < width && IK_RIGHT_RUNS_INWARD; ++j) {
      for (int k = 0; k < count; ++k) strip[k * IK_STRIP + j] = ik_right(a, start, k, first + j);
    }
    for (int k = 0; k < count && !IK_RIGHT_RUNS_INWARD; ++k) {
      IK_SIMD_LOOP for (int j = 0; j < width; ++j) strip[k * IK_STRIP + j] = ik_right(a, start, k, first + j);
    }
  }
}

IK_ENTRY(ik_product) {
  IK_BIND(a);
  constexpr long strips = IK_TILE / IK_STRIP;
  const long parts = a->v.tile_rows / IK_PASSING * strips, blocks = (IK_LENGTH + IK_TILE - 1) / IK_TILE;
  alignas(64) ik_value left[IK_TILE * IK_TILE], right[IK_TILE * IK_TILE];
  ik_cells waiting[5];
  ik_cells* const stack = (ik_cells*)__builtin_alloca_with_align(a->v.levels * parts * sizeof(ik_cells), 512);
  for (long group = begin; group < end; ++group) {
    const ik_tile tile = ik_tile_of(a, group);
    for (long block = 0; block < blocks; ++block) {
      const int count = (int)ik_fewer(IK_TILE, IK_LENGTH - block * IK_TILE), eights = (count + 7) / 8;
      ik_pack(a, tile, ik_step(a, tile.corner, IK_INNER, block * IK_TILE), count, left, right);
      for (long part = 0; part < parts; ++part) {
        const int row = part / strips * IK_PASSING, column = part % strips * IK_STRIP;
        if (row >= tile.rows || column >= tile.columns) continue;
        for (int e = 0; e < eights; ++e) {
          const ik_value* const x = left + row * IK_TILE + 8 * e;
          const ik_vector* const y = (const ik_vector*)(right + column * IK_TILE + 8 * e * IK_STRIP);
          switch (__builtin_ctz(~e)) {
            case 0: ik_add_eight<0>(x, y, waiting); break;
            case 1: ik_add_eight<1>(x, y, waiting); break;
            case 2: ik_add_eight<2>(x, y, waiting); break;
            case 3: ik_add_eight<3>(x, y, waiting); break;
            default: ik_add_eight<4>(x, y, waiting);
          }
        }
        ik_cells& sums = ik_total(waiting, 1, eights);
        const int merges = __builtin_ctzl(~block);
        for (int level = 0; level < merges; ++level) ik_add_cells(stack[level * parts + part], sums);
        stack[merges * parts + part] = sums;
        if (block + 1 < blocks) continue;
        const ik_cells& total = ik_total(stack + part, parts, blocks);
        for (int r = 0; r < ik_fewer(IK_PASSING, tile.rows - row); ++r) {
          __builtin_memcpy(IK_EXTRA(ik_value, results) + tile.result + (row + r) * IK_COLUMNS + column,
                           total.v[r], ik_fewer(IK_STRIP, tile.columns - column) * sizeof(ik_value));
        }
      }
    }
  }
}
