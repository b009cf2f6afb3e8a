// A matrix product on a GPU. A group has a tile of results, and takes the inner axis IK_CHUNK at a time
// through shared memory. A thread has four columns of some rows. A chunk's subtree grows in its registers,
// and the larger ones wait on a stack, one for each set bit of the count of chunks.

#define IK_CHUNK 32
#define IK_BANDS (IK_THREADS / 16)
#define IK_OWN_ROWS (IK_TILE / IK_BANDS)
#define IK_CELLS (4 * IK_OWN_ROWS)
#define IK_LOADS (IK_TILE * IK_CHUNK / IK_THREADS)

typedef struct __attribute__((aligned(sizeof(ik_value) < 4 ? 4 * sizeof(ik_value) : 16))) {
  ik_value v[4];
} ik_four;

// Where a thread's q-th load lies along the inner axis and along the other. Neighbours load neighbours.
#define IK_INWARD(runs_inward, q) \
  ((runs_inward) ? IK_THREAD % IK_CHUNK : IK_THREAD / IK_TILE + (q) * (IK_THREADS / IK_TILE))
#define IK_OUTWARD(runs_inward, q) \
  ((runs_inward) ? IK_THREAD / IK_CHUNK + (q) * (IK_THREADS / IK_CHUNK) : IK_THREAD % IK_TILE)
#define IK_IS_INSIDE(runs_inward, q, side) \
  ((IK_INWARD(runs_inward, q) < count) & (IK_OUTWARD(runs_inward, q) < side))
#define IK_FIRST(runs_inward, other) \
  ik_step(a, ik_step(a, start, IK_INNER, IK_INWARD(runs_inward, 0)), other, IK_OUTWARD(runs_inward, 0))
#define IK_NEXT(runs_inward, other, place)                         \
  ((runs_inward) ? ik_step(a, place, other, IK_THREADS / IK_CHUNK) \
                 : ik_step(a, place, IK_INNER, IK_THREADS / IK_TILE))

// A thread's share of a chunk. It steps from item to item, so that no table of offsets takes up registers.
IK_FN void ik_fetch(const ik_args* a, ik_tile tile, int chunk, ik_value* lefts, ik_value* rights) {
  const ik_place start = ik_step(a, tile.corner, IK_INNER, (long)chunk * IK_CHUNK);
  const int count = (int)ik_fewer(IK_CHUNK, IK_LENGTH - (long)chunk * IK_CHUNK);
  const int is_whole = (count == IK_CHUNK) & (tile.rows == IK_TILE) & (tile.columns == IK_TILE);
  ik_place x = IK_FIRST(IK_LEFT_RUNS_INWARD, IK_DOWN), y = IK_FIRST(IK_RIGHT_RUNS_INWARD, IK_ACROSS);
  if (is_whole) {
    IK_UNROLL for (int q = 0; q < IK_LOADS; ++q) {
      lefts[q] = ik_left(a, x, 0, 0), x = IK_NEXT(IK_LEFT_RUNS_INWARD, IK_DOWN, x);
      rights[q] = ik_right(a, y, 0, 0), y = IK_NEXT(IK_RIGHT_RUNS_INWARD, IK_ACROSS, y);
    }
    return;
  }
  IK_UNROLL for (int q = 0; q < IK_LOADS; ++q) {
    lefts[q] = IK_IS_INSIDE(IK_LEFT_RUNS_INWARD, q, tile.rows) ? ik_left(a, x, 0, 0) : IK_LEFT_PADDING;
    rights[q] = IK_IS_INSIDE(IK_RIGHT_RUNS_INWARD, q, tile.columns) ? ik_right(a, y, 0, 0) : 0;
    x = IK_NEXT(IK_LEFT_RUNS_INWARD, IK_DOWN, x), y = IK_NEXT(IK_RIGHT_RUNS_INWARD, IK_ACROSS, y);
  }
}

IK_BUSY_KERNEL(IK_THREADS, IK_RESIDENT) ik_product(IK_PARAMETERS) {
  IK_SHARED ik_four left[IK_TILE][IK_CHUNK / 4 + 1],
      right[IK_CHUNK][IK_TILE / 4 + 1];  // padded for the banks
  IK_BIND(a);
  const ik_tile tile = ik_tile_of(a, IK_GROUP);
  const int band = IK_THREAD / 16, strip = IK_THREAD % 16,
            chunks = (int)((IK_LENGTH + IK_CHUNK - 1) / IK_CHUNK);
  ik_value stack[16][IK_CELLS], sums[IK_CELLS];
  for (int chunk = 0; chunk < chunks; ++chunk) {
    ik_value lefts[IK_LOADS], rights[IK_LOADS];
    ik_fetch(a, tile, chunk, lefts, rights);
    IK_BARRIER();
    IK_UNROLL for (int q = 0; q < IK_LOADS; ++q) {
      const int k = IK_INWARD(IK_LEFT_RUNS_INWARD, q), column = IK_OUTWARD(IK_RIGHT_RUNS_INWARD, q);
      left[IK_OUTWARD(IK_LEFT_RUNS_INWARD, q)][k / 4].v[k % 4] = lefts[q];
      right[IK_INWARD(IK_RIGHT_RUNS_INWARD, q)][column / 4].v[column % 4] = rights[q];
    }
    IK_BARRIER();

    ik_value waiting[3][IK_CELLS];
    IK_UNROLL for (int g = 0; g < IK_CHUNK / 4; ++g) {
      ik_four y[4];
      IK_UNROLL for (int k = 0; k < 4; ++k) y[k] = right[4 * g + k][strip];
      IK_UNROLL for (int r = 0; r < IK_OWN_ROWS; ++r) {
        const ik_four x = left[band + r * IK_BANDS][g];
        IK_UNROLL for (int j = 0; j < 4; ++j) {
          ik_value sum =
              ik_plus(a, ik_plus(a, ik_times(a, x.v[0], y[0].v[j]), ik_times(a, x.v[1], y[1].v[j])),
                      ik_plus(a, ik_times(a, x.v[2], y[2].v[j]), ik_times(a, x.v[3], y[3].v[j])));
          IK_UNROLL for (int level = 0; level < 3; ++level) {
            const int low_bits = (2 << level) - 1;
            if ((g & low_bits) == low_bits) sum = ik_plus(a, waiting[level][4 * r + j], sum);
            if ((g & low_bits) == low_bits / 2) waiting[level][4 * r + j] = sum;
          }
          if (g == IK_CHUNK / 4 - 1) sums[4 * r + j] = sum;
        }
      }
    }
    int level = 0;
    for (; chunk + 1 < chunks ? chunk >> level & 1 : chunk >> level; ++level) {
      if (!(chunk >> level & 1)) continue;
      IK_UNROLL for (int c = 0; c < IK_CELLS; ++c) sums[c] = ik_plus(a, stack[level][c], sums[c]);
    }
    if (chunk + 1 == chunks) continue;
    IK_UNROLL for (int c = 0; c < IK_CELLS; ++c) stack[level][c] = sums[c];
  }
  IK_UNROLL for (int c = 0; c < IK_CELLS; ++c) {
    const int row = band + c / 4 * IK_BANDS, column = 4 * strip + c % 4;
    if (row < tile.rows && column < tile.columns)
      IK_EXTRA(ik_value, results)[tile.result + row * IK_COLUMNS + column] = sums[c];
  }
}
