// A matrix product on the CPU. Each group is a worker with scratch of its own, and takes tiles until none is
// left. For each chunk of the inner axis it packs the right factor, and then the left one IK_OWN_ROWS rows at
// a time. Between chunks the sums wait in the scratch: a chain's, or a subtree for each set bit of the count.

IK_FN void ik_pack_left(const ik_args* a, const ik_tile* tile, long top, int rows, long first, int count,
                        ik_value* to) {
  const int padded = (count + 7) / 8 * 8;
  if (count < padded || rows % IK_PANEL) {
    const int from = count < padded ? 0 : rows / IK_PANEL, until = (rows + IK_PANEL - 1) / IK_PANEL;
    for (int at = from * IK_PANEL_ITEMS; at < until * IK_PANEL_ITEMS; ++at) to[at] = IK_PADDING(IK_LEFT);
  }
  for (int row = 0; row < rows && IK_LEFT_RUNS_INWARD; ++row) {
    ik_value* const line = to + row / IK_PANEL * IK_PANEL_ITEMS + row % IK_PANEL * IK_ROW_STEP;
    for (int k = 0; k < count && IK_LEFT_IS_DENSE; k += 64 / sizeof(ik_left_item) << IK_IS_COMPLEX)
      __builtin_prefetch(tile->left + ik_position(a, IK_LEFT, top + row + 2, first + k));
    IK_SIMD_LOOP for (int k = 0; k < count; ++k) line[k] = ik_factor(a, tile, IK_LEFT, top + row, first + k);
  }
  for (int k = 0; k < count && !IK_LEFT_RUNS_INWARD; ++k) {
    ik_value* line = to + k * IK_PANEL;
    int row = 0;
    for (; row + IK_PANEL <= rows; row += IK_PANEL, line += IK_PANEL_ITEMS) {
      __builtin_prefetch(tile->left + ik_position(a, IK_LEFT, top + row, first + k + 8));
      IK_SIMD_LOOP for (int r = 0; r < IK_PANEL; ++r) line[r] =
          ik_factor(a, tile, IK_LEFT, top + row + r, first + k);
    }
    IK_NO_UNROLL for (; row < rows; ++row)* line++ = ik_factor(a, tile, IK_LEFT, top + row, first + k);
  }
}

IK_FN void ik_pack_right(const ik_args* a, const ik_tile* tile, long first, int count, ik_value* to) {
  const int padded = (count + 7) / 8 * 8, columns = (int)tile->columns, whole = columns / IK_STRIP * IK_STRIP;
  for (int column = 0; column < columns; column += IK_STRIP) {
    const int from = column < whole ? count : 0;
    __builtin_memset(to + column * IK_CHUNK + from * IK_STRIP, 0, (padded - from) * IK_STRIP * sizeof *to);
  }
  // Few lines of the factor are read at a time, whichever way they run.
  const int depth = IK_RIGHT_RUNS_INWARD ? IK_CHUNK : 4, width = IK_RIGHT_RUNS_INWARD ? IK_LANES : IK_STRIP;
  for (int start = 0; start < count; start += depth) {
    for (int column = 0; column < whole; column += width) {
      ik_value* const strip = to + column / IK_STRIP * IK_STRIP * IK_CHUNK + column % IK_STRIP;
      IK_NO_UNROLL for (int k = start; k < IK_MIN(count, start + depth); ++k) {
        IK_UNROLL for (int j = 0; j < width; j += IK_LANES) {
          if (!IK_RIGHT_RUNS_INWARD)
            __builtin_prefetch(tile->right + ik_position(a, IK_RIGHT, column + j, first + k + depth));
          *(ik_vector*)(strip + k * IK_STRIP + j) =
              ik_load_lanes(a, tile, IK_RIGHT, false, column + j, first + k);
        }
      }
    }
  }
  for (int k = 0; k < count; ++k) {
    for (int j = whole; j < columns; ++j)
      to[whole * IK_CHUNK + k * IK_STRIP + j - whole] = ik_factor(a, tile, IK_RIGHT, j, first + k);
  }
}

IK_FN void ik_store_cells(const ik_args* a, const ik_tile* tile, long row, long column,
                          const ik_cells& sums) {
  const long width = ik_fewer(IK_STRIP, tile->columns - column);
  IK_NO_UNROLL for (long r = 0; r < ik_fewer(IK_PANEL, tile->rows - row); ++r) {
    if (width == IK_STRIP) {
      IK_EACH_VECTOR(j) ik_store_lanes(a, tile, row + r, column + j * IK_LANES, sums.v[r][j]);
    } else {
      for (long j = 0; j < width; ++j)
        *ik_result_at(a, tile, row + r, column + j) = ((const ik_value*)sums.v[r])[j];
    }
  }
}

IK_FN void ik_multiply_tile(const ik_args* a, const ik_tile* tile, ik_value* left) {
  const long strips = (tile->columns + IK_STRIP - 1) / IK_STRIP;
  const long parts = (tile->rows + IK_PANEL - 1) / IK_PANEL * strips;
  ik_value* const right = left + IK_OWN_ROWS / IK_PANEL * IK_PANEL_ITEMS;
  ik_cells* const stack = (ik_cells*)(right + strips * IK_STRIP * IK_CHUNK);
  ik_cells near[6];
  if (IK_IS_CHAIN) near[0] = {};
  for (long first = tile->first, chunk = 0; first < tile->end; first += IK_CHUNK, ++chunk) {
    const int count = (int)ik_fewer(IK_CHUNK, tile->end - first);
    const bool is_last = first + count == tile->end;
    ik_pack_right(a, tile, first, count, right);
    ik_cells* waiting = stack;
    for (long row = 0; row < tile->rows; row += IK_PANEL) {
      if (row % IK_OWN_ROWS == 0)
        ik_pack_left(a, tile, row, (int)ik_fewer(IK_OWN_ROWS, tile->rows - row), first, count, left);
      const ik_value* const x = left + row % IK_OWN_ROWS / IK_PANEL * IK_PANEL_ITEMS;
      for (long column = 0; column < tile->columns; column += IK_STRIP, ++waiting) {
        const ik_vector* const y = (const ik_vector*)(right + column * IK_CHUNK);
        for (int r = 0; r < IK_PANEL && is_last; ++r) {
          IK_EACH_VECTOR(j) __builtin_prefetch(ik_result_at(a, tile, row + r, column + j * IK_LANES), 1, 2);
        }
#if IK_IS_CHAIN
        ik_cells& sums = is_last ? near[1] : *waiting;
        ik_extend_chains(x, y, count, chunk ? waiting : near, &sums);
#else
        const int merges = __builtin_ctzl(~chunk);
        const long joined = is_last ? chunk : (1L << merges) - 1;
        for (long bits = is_last ? joined : 2 * joined + 1; bits; bits &= bits - 1)
          ik_prefetch_cells(waiting + __builtin_ctzl(bits) * parts);
        ik_cells& sums = ik_grow_trees(x, y, count, near);
        for (long bits = joined; bits; bits &= bits - 1)
          ik_add_cells(waiting[__builtin_ctzl(bits) * parts], sums, sums);
        if (!is_last) waiting[merges * parts] = sums;
#endif
        if (is_last) ik_store_cells(a, tile, row, column, sums);
      }
    }
  }
}

// The scratch begins with the count of tiles that are taken.
IK_ENTRY(ik_product) {
  IK_BIND(a);
  ik_value* const own =
      (ik_value*)(((ulong)IK_EXTRA(char, scratch) + 127 & -64UL) + begin * a->v.scratch_bytes);
  for (long number;
       (number = __atomic_fetch_add(IK_EXTRA(long, scratch), 1, __ATOMIC_RELAXED)) < a->v.tiles;) {
    const ik_tile tile = ik_tile_of(a, IK_EXTRA(ik_result, results), number);
    ik_multiply_tile(a, &tile, own);
  }
}
