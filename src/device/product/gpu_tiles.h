// A matrix product on a GPU. A group has a tile of results, and takes the inner axis a chunk at a time
// through shared memory. While it works on one, the next IK_STAGES - 1 are on their way.

#define IK_STAGE_ITEMS (IK_ROOM(IK_LEFT) + IK_ROOM(IK_RIGHT))

IK_FN void ik_store_cells(const ik_args* a, const ik_tile* tile, const ik_value* sums) {
  // Were the sums stored as they are, their registers would be neighbours, and share banks with the factors'.
  const ik_value one = (ik_value)ik_fewer(a->v.spans, 1);
  const int run = IK_RESULT_IS_DENSE && sizeof(ik_result) == sizeof(ik_value) ? IK_ADJACENT(IK_RIGHT) : 1;
  IK_UNROLL for (int c = 0; c < IK_CELLS; c += run) {
    const int row = ik_own(IK_LEFT, c / IK_OWN_COLUMNS), column = ik_own(IK_RIGHT, c % IK_OWN_COLUMNS);
    const int left_over = row < (int)tile->rows ? (int)tile->columns - column : 0;
    IK_GLOBAL ik_result* const to = ik_result_at(a, tile, row, column);
    if (run > 1 && left_over >= run && (ulong)to % sizeof(ik_pack) == 0) {
      ik_pack pack;
      IK_UNROLL for (int q = 0; q < run; ++q) pack.v[q] = sums[c + q] * one;
      *(IK_GLOBAL ik_pack*)to = pack;
      continue;
    }
    IK_UNROLL for (int q = 0; q < run; ++q) {
      if (q < left_over) to[q] = (ik_result)sums[c + q];
    }
  }
}

IK_BUSY_KERNEL(IK_THREADS, IK_RESIDENT) ik_product(IK_PARAMETERS) {
#if IK_CUDA
  // The shuffle keeps the compiler from working the address out anew in each round.
  extern __shared__ ik_pack packs[];
  const uint address = __shfl_sync(~0u, (uint)__cvta_generic_to_shared(packs), 0);
  ik_value* const stages = (ik_value*)__cvta_shared_to_generic(address);
#else
  IK_SHARED ik_pack packs[IK_STAGES * IK_STAGE_ITEMS / IK_PACK];
  IK_LOCAL ik_value* const stages = (IK_LOCAL ik_value*)packs;
#endif
  IK_BIND(a);
  const ik_tile tile = ik_tile_of(a, IK_EXTRA(ik_result, results), IK_GROUP);
  const int chunks = (int)((tile.end - tile.first + IK_CHUNK - 1) / IK_CHUNK);
  const bool is_whole = tile.rows == IK_TILE_ROWS && tile.columns == IK_TILE_COLUMNS;
  const int whole_chunks = is_whole ? (int)((tile.end - tile.first) / IK_CHUNK) : 0;
  IK_GLOBAL const ik_value *left_run = ik_first_run(a, &tile, IK_LEFT),
                           *right_run = ik_first_run(a, &tile, IK_RIGHT);
  ik_value sums[IK_CELLS];
#if IK_IS_CHAIN
  IK_EACH_CELL(c) sums[c] = 0;
#else
  ik_value near[IK_NEAR * IK_CELLS], far[IK_FAR * IK_CELLS];
#endif
  int filled = 0;
  IK_NO_UNROLL for (int chunk = 1 - IK_STAGES; chunk < chunks; ++chunk) {
    IK_AWAIT_OLDEST_STAGE();
    IK_BARRIER();
    IK_LOCAL ik_value* const to = stages + filled;
    filled = filled == (IK_STAGES - 1) * IK_STAGE_ITEMS ? 0 : filled + IK_STAGE_ITEMS;
    if (chunk >= 0) {
      IK_LOCAL const ik_value *const left = stages + filled, *const right = left + IK_ROOM(IK_LEFT);
#if IK_IS_CHAIN
      ik_extend_chains(left, right, sums);
#else
      IK_NO_UNROLL for (int part = 0; part < IK_CHUNK / 16; ++part)
          ik_grow_trees(left, right, 16 * part, chunk * (IK_CHUNK / 16) + part, near, far);
#endif
    }
    if (IK_LEFT_RAW_RUN && IK_RIGHT_RAW_RUN && chunk + IK_STAGES - 1 < whole_chunks) {
      ik_stage_runs(a, IK_LEFT, IK_TILE_ROWS, IK_CHUNK, left_run, to);
      ik_stage_runs(a, IK_RIGHT, IK_TILE_COLUMNS, IK_CHUNK, right_run, to + IK_ROOM(IK_LEFT));
    } else if (chunk + IK_STAGES - 1 < chunks) {
      const long first = tile.first + (long)(chunk + IK_STAGES - 1) * IK_CHUNK;
      ik_stage(a, &tile, IK_LEFT, first, left_run, to);
      ik_stage(a, &tile, IK_RIGHT, first, right_run, to + IK_ROOM(IK_LEFT));
    }
    left_run += ik_position(a, IK_LEFT, 0, IK_CHUNK), right_run += ik_position(a, IK_RIGHT, 0, IK_CHUNK);
    IK_CLOSE_STAGE();
  }
#if !IK_IS_CHAIN
  ik_total_trees(chunks * (IK_CHUNK / 16), near, far, sums);
#endif
  ik_store_cells(a, &tile, sums);
}
