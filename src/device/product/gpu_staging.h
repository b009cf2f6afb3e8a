// Brings IK_CHUNK items of the inner axis into shared memory, in the background where the card can. A factor
// keeps the orientation that it has in memory, and moves 16 bytes at a time. With IK_TURNS all lie outward:
// that costs more copies, but a chain's operands then come from different banks of registers.

#define IK_PACK (16 / IK_VALUE_BYTES)
#define IK_SIDE(side) ((side) ? IK_TILE_COLUMNS : IK_TILE_ROWS)
#define IK_LINE(side) (IK_RUNS_INWARD(side) ? IK_CHUNK : IK_SIDE(side))
#define IK_LINES(side) (IK_RUNS_INWARD(side) ? IK_SIDE(side) : IK_CHUNK)
#define IK_LIES_INWARD(side) (IK_RUNS_INWARD(side) && !IK_TURNS)
// The padding spreads a line's neighbours over the banks.
#define IK_PITCH(side) \
  ((IK_LIES_INWARD(side) ? IK_CHUNK : IK_SIDE(side)) + (IK_USES_TENSOR_CORES ? 4 : IK_PACK))
#define IK_ROOM(side) ((IK_LIES_INWARD(side) ? IK_SIDE(side) : IK_CHUNK) * IK_PITCH(side))
#define IK_SLOT(side, outer, k) \
  (IK_LIES_INWARD(side) ? (outer)*IK_PITCH(side) + (k) : (k)*IK_PITCH(side) + (outer))
#define IK_LINE_SLOT(side, line, along) \
  (IK_RUNS_INWARD(side) ? IK_SLOT(side, line, along) : IK_SLOT(side, along, line))

typedef struct __attribute__((aligned(16))) {
  ik_value v[IK_PACK];
} ik_pack;

#if IK_CUDA && __CUDA_ARCH__ >= 800
IK_FN void ik_start_copy(ik_value* to, const ik_value* from, int items) {
  const uint address = (uint)__cvta_generic_to_shared(to);
  if (items == 1) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :
                 : "r"(address), "l"(from), "n"(IK_VALUE_BYTES));
  } else {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(address), "l"(from));
  }
}
#define IK_CLOSE_STAGE() asm volatile("cp.async.commit_group;" : : : "memory")
#define IK_AWAIT_OLDEST_STAGE() asm volatile("cp.async.wait_group %0;" : : "n"(IK_STAGES - 2) : "memory")
#else
IK_FN void ik_start_copy(IK_LOCAL ik_value* to, IK_GLOBAL const ik_value* from, int items) {
  if (items == 1) {
    *to = *from;
  } else {
    *(IK_LOCAL ik_pack*)to = *(IK_GLOBAL const ik_pack*)from;
  }
}
#define IK_CLOSE_STAGE()
#define IK_AWAIT_OLDEST_STAGE()
#endif

// A thread's share of a factor that needs no conversion: a run of items in every IK_STEP-th line.
#define IK_RUN_OF(side) (IK_RAW_RUN(side) > 1 && IK_LIES_INWARD(side) == IK_RUNS_INWARD(side) ? IK_PACK : 1)
#define IK_STEP(side) (IK_THREADS / (IK_LINE(side) / IK_RUN_OF(side)))
#define IK_OWN_LINE(side) ((int)(IK_THREAD / (IK_LINE(side) / IK_RUN_OF(side))))
#define IK_ALONG(side) ((int)(IK_THREAD % (IK_LINE(side) / IK_RUN_OF(side)) * IK_RUN_OF(side)))

IK_FN IK_GLOBAL const ik_value* ik_first_run(const ik_args* a, const ik_tile* tile, int side) {
  return IK_RUNS_INWARD(side) ? ik_address(a, tile, side, IK_OWN_LINE(side), tile->first + IK_ALONG(side))
                              : ik_address(a, tile, side, IK_ALONG(side), tile->first + IK_OWN_LINE(side));
}

// Slots from `edge` on keep what they had. They only reach cells that are not stored.
IK_FN void ik_stage_runs(const ik_args* a, int side, int edge, int depth, IK_GLOBAL const ik_value* from,
                         IK_LOCAL ik_value* to) {
  const int inward = IK_RUNS_INWARD(side), line = IK_OWN_LINE(side), along = IK_ALONG(side);
  if (IK_STEP(side) > IK_LINES(side) && line >= IK_LINES(side)) return;
  const long jump = ik_position(a, side, inward ? IK_STEP(side) : 0, inward ? 0 : IK_STEP(side));
  IK_UNROLL for (int done = 0; done < IK_LINES(side); done += IK_STEP(side), from += jump) {
    IK_LOCAL ik_value* const slot = to + IK_LINE_SLOT(side, line + done, along);
    if (depth < IK_CHUNK && (inward ? along : line + done) >= depth) {
      IK_UNROLL for (int q = 0; q < IK_RUN_OF(side); ++q) slot[q] = IK_PADDING(side);
    } else if (edge == IK_SIDE(side) || (inward ? line + done : along) < edge) {
      ik_start_copy(slot, from, IK_RUN_OF(side));
    }
  }
}

IK_FN void ik_stage(const ik_args* a, const ik_tile* tile, int side, long first,
                    IK_GLOBAL const ik_value* run, IK_LOCAL ik_value* to) {
  const int depth = (int)ik_fewer(IK_CHUNK, tile->end - first);
  if (IK_RAW_RUN(side) && (!IK_RUNS_INWARD(side) || depth % IK_RUN_OF(side) == 0)) {
    ik_stage_runs(a, side, (int)(side ? tile->columns : tile->rows), depth, run, to);
    return;
  }
  const int step = IK_THREADS / IK_LINE(side), edge = (int)(side ? tile->columns : tile->rows);
  const int along = IK_THREAD % IK_LINE(side), inward = IK_RUNS_INWARD(side);
  const int together = IK_MIN(IK_RAW_RUN(side) ? 2 : 8, IK_LINES(side) / step);
  IK_NO_UNROLL for (int line = IK_THREAD / IK_LINE(side); line < IK_LINES(side); line += together * step) {
    ik_value items[8];
    IK_UNROLL for (int q = 0; q < together; ++q) {
      const int outer = IK_MIN(inward ? line + q * step : along, edge - 1);
      const long k = first + (inward ? along : line + q * step);
      const ik_value item = ik_factor(a, tile, side, outer, ik_fewer(k, tile->end - 1));
      items[q] = k < tile->end ? item : IK_PADDING(side);
    }
    IK_UNROLL for (int q = 0; q < together; ++q) to[IK_LINE_SLOT(side, line + q * step, along)] = items[q];
  }
}
