// A thread's cells of a tile, and the work on them for one chunk in shared memory. A warp is 4 threads high
// and 8 wide, in an order in which neighbours share their loads of both factors.

#define IK_OWN(side) ((side) ? IK_OWN_COLUMNS : IK_OWN_ROWS)
#define IK_ADJACENT(side) (IK_LIES_INWARD(side) || IK_OWN(side) < IK_PACK ? 1 : IK_PACK)

// The thread's j-th row or column.
IK_FN int ik_own(int side, int j) {
  const int t = IK_THREAD, warp = t / 32, warps_across = IK_TILE_COLUMNS / IK_OWN_COLUMNS / 8;
  const int place = side ? warp % warps_across * 8 + (t & 1) + (t >> 1 & 6)
                         : warp / warps_across * 4 + (t >> 1 & 1) + (t >> 3 & 2);
  const int adjacent = IK_ADJACENT(side);
  return (j / adjacent * (IK_SIDE(side) / IK_OWN(side)) + place) * adjacent + j % adjacent;
}

// Four items along the inner axis for each row or column: items[4 * j + k].
IK_FN void ik_fetch(int side, IK_LOCAL const ik_value* from, int first, ik_value* items) {
  const int down = IK_LIES_INWARD(side) ? IK_PACK : 1, across = IK_ADJACENT(side);
  IK_UNROLL for (int k = 0; k < 4; k += down) {
    IK_UNROLL for (int j = 0; j < IK_OWN(side); j += across) {
      IK_LOCAL const ik_value* const slot = from + IK_SLOT(side, ik_own(side, j), first + k);
      if (down * across == 1) {
        items[4 * j + k] = *slot;
        continue;
      }
      const ik_pack pack = *(IK_LOCAL const ik_pack*)slot;
      IK_UNROLL for (int q = 0; q < IK_PACK; ++q) items[4 * j + k + (down > 1 ? q : 4 * q)] = pack.v[q];
    }
  }
}

#define IK_FETCH(first)                               \
  ik_value x[4 * IK_OWN_ROWS], y[4 * IK_OWN_COLUMNS]; \
  ik_fetch(IK_LEFT, left, first, x);                  \
  ik_fetch(IK_RIGHT, right, first, y)
#define IK_X(c, k) x[(c) / IK_OWN_COLUMNS * 4 + (k)]
#define IK_Y(c, k) y[(c) % IK_OWN_COLUMNS * 4 + (k)]

#if IK_IS_CHAIN

IK_FN void ik_extend_chains(IK_LOCAL const ik_value* left, IK_LOCAL const ik_value* right, ik_value* sums) {
  IK_UNROLL for (int first = 0; first < IK_CHUNK; first += 4) {
    IK_FETCH(first);
    IK_UNROLL for (int k = 0; k < 4; ++k) {
      IK_EACH_CELL(c) sums[c] = IK_FMA(IK_X(c, k), IK_Y(c, k), sums[c]);
    }
  }
}

#else

// Subtrees of 16 products and more wait, one for each set bit of their count so far. The lowest IK_NEAR
// levels, which change most often, are `near`, in registers. The others are `far`.
IK_FN void ik_grow_trees(IK_LOCAL const ik_value* left, IK_LOCAL const ik_value* right, int start, int count,
                         ik_value* near, ik_value* far) {
  ik_value eights[2][IK_CELLS];
  IK_UNROLL for (int g = 0; g < 4; ++g) {
    IK_FETCH(start + 4 * g);
    IK_EACH_CELL(c) {
      const ik_value four = (IK_X(c, 0) * IK_Y(c, 0) + IK_X(c, 1) * IK_Y(c, 1)) +
                            (IK_X(c, 2) * IK_Y(c, 2) + IK_X(c, 3) * IK_Y(c, 3));
      eights[g / 2][c] = g & 1 ? eights[g / 2][c] + four : four;
    }
  }
  // Each case ends with an addition into its level's registers, so nothing is moved.
  ik_value sums[IK_CELLS];
  IK_UNROLL for (int level = 0; level <= IK_NEAR; ++level) {
    const int ones = (1 << level) - 1;
    if ((count & (level < IK_NEAR ? 2 * ones + 1 : ones)) != ones) continue;
    IK_EACH_CELL(c) {
      ik_value sum = eights[0][c] + eights[1][c];
      IK_UNROLL for (int lower = 0; lower < level; ++lower) sum = near[lower * IK_CELLS + c] + sum;
      if (level < IK_NEAR) near[level * IK_CELLS + c] = sum;
      if (level == IK_NEAR) sums[c] = sum;
    }
  }
  if (~count & ((1 << IK_NEAR) - 1)) return;
  IK_NO_UNROLL for (count >>= IK_NEAR; count & 1; count >>= 1, far += IK_CELLS) {
    IK_EACH_CELL(c) sums[c] = far[c] + sums[c];
  }
  IK_EACH_CELL(c) far[c] = sums[c];
}

IK_FN void ik_total_trees(int count, const ik_value* near, const ik_value* far, ik_value* sums) {
  IK_EACH_CELL(c) sums[c] = IK_PADDING(IK_LEFT);
  IK_UNROLL for (int level = 0; level < IK_NEAR; ++level) {
    if (!(count >> level & 1)) continue;
    IK_EACH_CELL(c) sums[c] = near[level * IK_CELLS + c] + sums[c];
  }
  IK_NO_UNROLL for (count >>= IK_NEAR; count; count >>= 1, far += IK_CELLS) {
    if (!(count & 1)) continue;
    IK_EACH_CELL(c) sums[c] = far[c] + sums[c];
  }
}

#endif
