// Small or thin matrix products on a GPU, straight from memory. A thread has a few cells of one matrix, which
// lie so that neighbours take neighbouring columns. The tree's length is the constant IK_CHUNK.

// A cell past the edge repeats the last one, and is not stored.
#define IK_ROW(i) ik_fewer(band + (i)*a->v.tiles_down, tile.rows - 1)
#define IK_COLUMN(j) ik_fewer(strip + (j)*a->v.tiles_across, tile.columns - 1)
#define IK_FETCH(k)                                                                                  \
  ik_value x[IK_OWN_ROWS], y[IK_OWN_COLUMNS];                                                        \
  IK_UNROLL for (int i = 0; i < IK_OWN_ROWS; ++i) x[i] = ik_factor(a, &tile, IK_LEFT, IK_ROW(i), k); \
  IK_UNROLL for (int j = 0; j < IK_OWN_COLUMNS; ++j) y[j] = ik_factor(a, &tile, IK_RIGHT, IK_COLUMN(j), k)

IK_KERNEL(IK_THREADS) ik_product(IK_PARAMETERS) {
  IK_BIND(a);
  const ulong number = (ulong)IK_GROUP * IK_THREADS + IK_THREAD;
  if (number >= a->v.tiles) return;
  const long line = number / (ulong)a->v.tiles_across, strip = number - line * a->v.tiles_across;
  const long matrix = (ulong)line / (ulong)a->v.tiles_down, band = line - matrix * a->v.tiles_down;
  const ik_tile tile = ik_whole_matrix(a, IK_EXTRA(ik_result, results), matrix);
  ik_value sums[IK_CELLS];
#if IK_IS_CHAIN
  IK_EACH_CELL(c) sums[c] = 0;
  long first = 0;
  for (; first + IK_CHUNK <= tile.end; first += IK_CHUNK) {
    IK_UNROLL for (int k = 0; k < IK_CHUNK; ++k) {
      IK_FETCH(first + k);
      IK_EACH_CELL(c) sums[c] = IK_FMA(x[c / IK_OWN_COLUMNS], y[c % IK_OWN_COLUMNS], sums[c]);
    }
  }
  for (; first < tile.end; ++first) {
    IK_FETCH(first);
    IK_EACH_CELL(c) sums[c] = IK_FMA(x[c / IK_OWN_COLUMNS], y[c % IK_OWN_COLUMNS], sums[c]);
  }
#else
  ik_value waiting[6][IK_CELLS];  // one subtree for each set bit of the count so far
  IK_UNROLL for (int k = 0; k < IK_CHUNK; ++k) {
    IK_FETCH(k);
    IK_EACH_CELL(c) sums[c] = x[c / IK_OWN_COLUMNS] * y[c % IK_OWN_COLUMNS];
    IK_UNROLL for (int level = 0; 1 << level < IK_CHUNK; ++level) {
      const int low_bits = (2 << level) - 1;
      if (k + 1 < IK_CHUNK ? (k & low_bits) == low_bits : k >> level & 1) {
        IK_EACH_CELL(c) sums[c] = waiting[level][c] + sums[c];
      } else if ((k & low_bits) == low_bits / 2) {
        IK_EACH_CELL(c) waiting[level][c] = sums[c];
      }
    }
  }
#endif
  IK_EACH_CELL(c) {
    const long row = band + c / IK_OWN_COLUMNS * a->v.tiles_down,
               column = strip + c % IK_OWN_COLUMNS * a->v.tiles_across;
    if (row < tile.rows && column < tile.columns) *ik_result_at(a, &tile, row, column) = (ik_result)sums[c];
  }
}
