// A scan on a GPU, by the tree. A "row" is one independent scan.
//
// A group has IK_SLOTS slots of shared memory, each for a run of IK_RUN items. They cover an aligned
// power-of-two span of one row or, unless IK_ONE_ROW, of each of several. The group climbs from the items to
// each span's total, learns the prefixes at the span's two ends, and descends to the items again.
//
// With IK_ONE_PASS it learns them from the groups before it. Otherwise one launch writes the totals, more
// launches scan those in the same way, and a last one reads them.

#define IK_ROWS a->v.rows
#define IK_LENGTH a->v.length                                               // items, or totals, in each row
#define IK_SPANS ((uint)a->v.spans)                                         // in each row
#define IK_SPAN_SHIFT (IK_ONE_ROW ? IK_SLOT_SHIFT : (uint)a->v.span_shift)  // a span has 2^this runs
#define IK_PHASE (IK_ONE_PASS ? IK_WRITE_OUTPUT : (int)a->v.phase)
#define IK_OF_TOTALS (!IK_ONE_PASS && a->v.of_totals)
#define IK_AHEAD ((uint)a->v.ahead)  // with IK_ONE_PASS: how far ahead to prefetch, in tiles
#define IK_SLOTS (IK_THREADS * IK_DEPTH)
#define IK_ROW_SHIFT (IK_SLOT_SHIFT - IK_SPAN_SHIFT)
#define IK_ACROSS (IK_FAST < IK_KEPT)
#define IK_LEVELS (sizeof(ik_value) > 16 ? 2 : 3)  // of the tree, between two barriers
#define IK_FAN (1 << IK_LEVELS)
#if IK_NVIDIA && IK_ONE_PASS
#define IK_EACH_SWEEP IK_UNROLL
#else
#define IK_EACH_SWEEP IK_NO_UNROLL
#endif

// Work item `t` of a level with 2^`node_shift` nodes in each row.
#define IK_ROW_OF(t, node_shift) \
  (IK_ONE_ROW ? 0 : IK_ACROSS ? (t) & ((1u << IK_ROW_SHIFT) - 1) : (t) >> (node_shift))
#define IK_NODE_OF(t, node_shift) \
  (IK_ONE_ROW ? (t) : IK_ACROSS ? (t) >> IK_ROW_SHIFT : (t) & ((1u << (node_shift)) - 1))
#define IK_PADDED(slot) ((slot) + (slot) / 32)  // spreads strided access over the banks
#define IK_CELL(k, row, run)            \
  tile->cells[(k)*IK_PADDED(IK_SLOTS) + \
              IK_PADDED(IK_ACROSS ? ((run) << IK_ROW_SHIFT) + (row) : ((row) << IK_SPAN_SHIFT) + (run))]
#define IK_SLOT(row, run) IK_CELL(IK_RUN - 1, row, run)

typedef struct {
  IK_LOCAL ik_value* cells;
  IK_LOCAL const ik_value* before;  // with IK_ONE_PASS
  IK_GLOBAL ik_value* totals;       // those being scanned, if IK_OF_TOTALS
  IK_GLOBAL ik_value* above;  // one for each full span: its total, and later the prefix that ends with it
  IK_GLOBAL ik_value* last_item;
  long first_row, first;
  uint span, rows, length;
} ik_tile;

IK_FN long ik_total_index(const ik_args* a, long row, long k, long length) {
  return IK_ACROSS ? k * IK_ROWS + row : row * length + k;
}

IK_FN IK_GLOBAL ik_value* ik_above(const ik_args* a, const ik_tile* tile, uint row, uint span) {
  return tile->above + ik_total_index(a, tile->first_row + row, span, (IK_LENGTH / IK_RUN) >> IK_SPAN_SHIFT);
}

IK_FN ik_place ik_place_of(const ik_args* a, const ik_tile* tile, uint row, uint item) {
  return ik_locate(a, ik_locate(a, ik_origin(), 0, IK_KEPT, tile->first_row + row), IK_KEPT, IK_RANK,
                   tile->first + item);
}

IK_FN bool ik_runs_are_straight(const ik_args* a) {
  return !IK_OF_TOTALS && (IK_RANK == IK_KEPT + 1 || a->v.extent[IK_RANK - 1] % IK_RUN == 0);
}

// The prefix before a run, once the levels above it have descended. At a row's start it means nothing.
IK_FN ik_value ik_before(const ik_args* a, const ik_tile* tile, uint row, uint run) {
  if (run > 0) return IK_SLOT(row, run - 1);
  if (tile->span == 0) return IK_CELL(0, row, 0);
  return IK_ONE_PASS ? *tile->before : *ik_above(a, tile, row, tile->span - 1);
}

IK_FN void ik_keep_run(const ik_args* a, const ik_tile* tile, uint row, uint run, ik_value* values,
                       int count) {
  ik_climb(a, values, IK_RUN, count);
  IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
    if (k < count) IK_CELL(k, row, run) = values[k];
  }
}

IK_FN void ik_read_run(const ik_args* a, const ik_tile* tile, uint row, uint run) {
  const int count = (int)ik_fewer(IK_RUN, tile->length - run * IK_RUN);
  ik_value values[IK_RUN];
  if (count == IK_RUN && ik_runs_are_straight(a)) {
    ik_items items[IK_RUN];
    ik_load_run(a, ik_place_of(a, tile, row, run * IK_RUN), items);
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k) values[k] = ik_input(a, &items[k]);
  } else {
    IK_NO_UNROLL for (int k = 0; k < count; ++k) {
      if (IK_OF_TOTALS) {
        IK_CELL(k, row, run) =
            tile->totals[ik_total_index(a, tile->first_row + row, tile->first + run * IK_RUN + k, IK_LENGTH)];
      } else {
        ik_items item = ik_load(a, ik_place_of(a, tile, row, run * IK_RUN + k));
        IK_CELL(k, row, run) = ik_input(a, &item);
      }
    }
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
      if (k < count) values[k] = IK_CELL(k, row, run);
    }
  }
  ik_keep_run(a, tile, row, run, values, count);
}

// The usual case: all of a thread's loads are in flight together.
IK_FN void ik_read_full_tile(const ik_args* a, const ik_tile* tile) {
  ik_items items[IK_DEPTH][IK_RUN];
  IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r)
      ik_load_run(a, ik_place_of(a, tile, 0, (r * IK_THREADS + IK_THREAD) * IK_RUN), items[r]);
  IK_UNROLL for (int r = 0; r < IK_DEPTH; ++r) {
    ik_value values[IK_RUN];
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k) values[k] = ik_input(a, &items[r][k]);
    ik_keep_run(a, tile, 0, r * IK_THREADS + IK_THREAD, values, IK_RUN);
  }
}

// Groups spend long waiting for each other, so each starts the loads of one that comes later.
IK_FN void ik_prefetch_tile(const ik_args* a, const ik_tile* tile) {
  if (!IK_ONE_PASS || IK_AHEAD == 0 || tile->span + IK_AHEAD + 1 >= IK_SPANS) return;
  for (uint run = 8 * IK_THREAD; run < IK_SLOTS;
       run += 8 * IK_THREADS)  // Eight runs are at most a cache line.
    ik_prefetch_input(a, ik_place_of(a, tile, 0, (IK_AHEAD * IK_SLOTS + run) * IK_RUN));
}

// Climbs or descends IK_LEVELS levels above the nodes of 2^`shift` runs. A node lies in its last run's slot.
IK_FN void ik_sweep(const ik_args* a, const ik_tile* tile, uint shift, bool climbs) {
  const uint node_shift = shift + IK_LEVELS < IK_SPAN_SHIFT ? IK_SPAN_SHIFT - shift - IK_LEVELS : 0;
  // On the way down, the node that ends the span has its prefix already, and so has the last of each fan.
  const uint nodes = (uint)ik_fewer(tile->length / IK_RUN, (1 << IK_SPAN_SHIFT) - !climbs) >> shift;
  const int size = IK_FAN - !climbs;
  IK_NO_UNROLL for (uint t = IK_THREAD; t < 1u << (IK_ROW_SHIFT + node_shift); t += IK_THREADS) {
    const uint row = IK_ROW_OF(t, node_shift), node = IK_NODE_OF(t, node_shift) * IK_FAN;
    if (row >= tile->rows || node >= nodes) continue;
    const int count = (int)(nodes - node);
    ik_value values[IK_FAN];
    IK_UNROLL for (int k = 0; k < IK_FAN; ++k) {
      if (k < size && k < count) values[k] = IK_SLOT(row, ((node + k + 1) << shift) - 1);
    }
    if (climbs) {
      ik_climb(a, values, size, count);
    } else {
      ik_descend(a, values, size, count, node == 0 && tile->span == 0,
                 ik_before(a, tile, row, node << shift));
    }
    IK_UNROLL for (int k = 0; k < IK_FAN; ++k) {
      if (k < size && k < count && (k % 2 || !climbs))
        IK_SLOT(row, ((node + k + 1) << shift) - 1) = values[k];
    }
  }
}

IK_FN void ik_write_run(const ik_args* a, const ik_tile* tile, uint row, uint run, int count, bool straight) {
  const bool starts = run == 0 && tile->span == 0;
  ik_value before = ik_before(a, tile, row, run), values[IK_RUN];
  IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
    if (k < count) values[k] = IK_CELL(k, row, run);
  }
  ik_descend(a, values, IK_RUN - 1, count, starts, before);
  const ik_value last_item = IK_NEEDS_LAST ? *tile->last_item : before;
  if (straight) {
    const ik_place p = ik_place_of(a, tile, row, run * IK_RUN);
    ik_items items[IK_RUN];
    ik_load_run(a, p, items);
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k)
        ik_output(a, &items[k], values[k], k ? values[k - 1] : before, starts && k == 0, last_item);
    ik_store_run(a, p, items);
    return;
  }
  IK_UNROLL for (int k = 0; k < IK_RUN - 1; ++k) {
    if (k < count) IK_CELL(k, row, run) = values[k];
  }
  IK_NO_UNROLL for (int k = 0; k < count; ++k) {
    const ik_value value = IK_CELL(k, row, run);
    const long index = tile->first + run * IK_RUN + k;
    if (IK_OF_TOTALS) {
      tile->totals[ik_total_index(a, tile->first_row + row, index, IK_LENGTH)] = value;
    } else if (IK_PHASE == IK_WRITE_OUTPUT) {
      const ik_place p = ik_place_of(a, tile, row, run * IK_RUN + k);
      ik_items item = ik_load(a, p);
      ik_output(a, &item, value, before, index == 0, last_item);
      ik_store(a, p, &item);
    } else if (index == IK_LENGTH - 1) {
      *tile->last_item = value;
    }
    before = value;
  }
}

IK_BUSY_KERNEL(IK_THREADS, IK_RESIDENT) ik_scan(IK_PARAMETERS) {
  IK_SHARED ik_value cells[IK_RUN * IK_PADDED(IK_SLOTS)];
  IK_BIND(a);
  ik_tile own;
  const ik_tile* const tile = &own;
  own.cells = cells;
  own.before = cells;
  own.totals = IK_EXTRA(ik_value, totals);
  own.above = IK_EXTRA(ik_value, above);
  own.last_item = IK_EXTRA(ik_value, last_item);
  const uint inner = IK_ACROSS ? (uint)((IK_ROWS - 1) >> IK_ROW_SHIFT) + 1 : IK_SPANS;
  const uint group = IK_PHASE == IK_WRITE_LAST ? IK_SPANS - 1 : IK_GROUP;
  const uint quotient = group / inner, rest = group - quotient * inner;
  own.span = IK_ACROSS ? quotient : rest;
  own.first_row = (long)(IK_ACROSS ? rest : quotient) << IK_ROW_SHIFT;
  own.first = ((long)own.span << IK_SPAN_SHIFT) * IK_RUN;
  own.rows = IK_ONE_ROW ? 1 : (uint)ik_fewer(1L << IK_ROW_SHIFT, IK_ROWS - own.first_row);
  own.length = (uint)ik_fewer((long)IK_RUN << IK_SPAN_SHIFT, IK_LENGTH - own.first);
  const uint last_run = (1u << IK_SPAN_SHIFT) - 1;
  const bool full = own.length == (last_run + 1) * IK_RUN,
             usual = IK_ONE_ROW && full && ik_runs_are_straight(a);

  if (usual) {
    ik_read_full_tile(a, tile);
    ik_prefetch_tile(a, tile);
  } else {
    IK_NO_UNROLL for (uint t = IK_THREAD; t < IK_SLOTS; t += IK_THREADS) {
      const uint row = IK_ROW_OF(t, IK_SPAN_SHIFT), run = IK_NODE_OF(t, IK_SPAN_SHIFT);
      if (row < own.rows && run * IK_RUN < own.length) ik_read_run(a, tile, row, run);
    }
  }
  IK_BARRIER();
  const int sweeps = (IK_SPAN_SHIFT + IK_LEVELS - 1) / IK_LEVELS;
  IK_EACH_SWEEP for (int sweep = 0; sweep < sweeps; ++sweep) {
    ik_sweep(a, tile, sweep * IK_LEVELS, true);
    IK_BARRIER();
  }

#if IK_ONE_PASS
  IK_SHARED ik_look_back_room room;
  own.before = &room.before;
  const ik_nodes nodes = IK_EXTRA(ulong, above) + own.first_row * (IK_SPANS + IK_SPANS / 31) * IK_NODE_WORDS;
  ik_look_back(a, nodes, IK_SPANS, own.span, full, &IK_SLOT(0, last_run), &room);
#else
  for (uint row = IK_THREAD; row < own.rows && full && IK_SPANS > 1; row += IK_THREADS) {
    if (IK_PHASE == IK_WRITE_TOTALS) {
      *ik_above(a, tile, row, own.span) = IK_SLOT(row, last_run);
    } else {
      IK_SLOT(row, last_run) = *ik_above(a, tile, row, own.span);
    }
  }
#endif
  IK_BARRIER();

  IK_EACH_SWEEP for (int sweep = IK_PHASE == IK_WRITE_TOTALS ? -1 : sweeps - 1; sweep >= 0; --sweep) {
    ik_sweep(a, tile, sweep * IK_LEVELS, false);
    IK_BARRIER();
  }
  if (usual && IK_PHASE == IK_WRITE_OUTPUT) {
    _Pragma("unroll 2") for (int r = 0; r < IK_DEPTH; ++r)
        ik_write_run(a, tile, 0, r * IK_THREADS + IK_THREAD, IK_RUN, true);
  } else if (IK_PHASE != IK_WRITE_TOTALS) {
    IK_NO_UNROLL for (uint t = IK_THREAD; t < IK_SLOTS; t += IK_THREADS) {
      const uint row = IK_ROW_OF(t, IK_SPAN_SHIFT), run = IK_NODE_OF(t, IK_SPAN_SHIFT);
      if (row >= own.rows || run * IK_RUN >= own.length) continue;
      const int count = (int)ik_fewer(IK_RUN, own.length - run * IK_RUN);
      ik_write_run(a, tile, row, run, count, !IK_ONE_ROW && count == IK_RUN && ik_runs_are_straight(a));
    }
  }
}
