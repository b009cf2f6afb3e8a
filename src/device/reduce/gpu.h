// A reduction on a GPU, by the tree. A "row" is all the items of one result.
//
// A group has IK_SLOTS slots of shared memory, which cover an aligned power-of-two span of each of
// several rows. Threads reduce runs of IK_RUN items in registers into the slots, then the slots a few at
// a time. Rows longer than a span leave partial results, which further launches reduce in the same way.
// Neighbouring threads take neighbouring runs of a row, or the same run of neighbouring rows, whichever
// lie closer in memory.

#define IK_ROWS ((ik_size)a->v.rows)
#define IK_LENGTH ((ik_size)a->v.length)       // items, or partial results, in each row
#define IK_SPAN_SHIFT ((uint)a->v.span_shift)  // a span has 2^this runs
#define IK_SPANS ((uint)a->v.spans)            // in each row
#define IK_FROM_PARTIALS a->v.from_partials
#define IK_MIRRORED a->v.mirrored
#define IK_SLOTS (IK_THREADS * IK_DEPTH)
#define IK_ACROSS (IK_FAST < IK_KEPT)

IK_FN ik_size ik_partial_index(const ik_args* a, ik_size row, ik_size k, ik_size length) {
  return IK_ACROSS ? k * IK_ROWS + row : row * length + k;
}

IK_FN ik_value ik_reduce_partials(const ik_args* a, IK_GLOBAL const ik_value* partials, ik_size row,
                                  ik_size first) {
  const int count = (int)ik_least(IK_PARTIAL_RUN, IK_LENGTH - first);
  ik_value values[IK_PARTIAL_RUN];
  IK_UNROLL for (int k = 0; k < IK_PARTIAL_RUN; ++k) {
    if (k == 0 || k < count) values[k] = partials[ik_partial_index(a, row, first + k, IK_LENGTH)];
    ik_join_after(a, values, k, count);
  }
  return values[0];
}

// For the last run of a long row. Unrolled, this rare case would set the kernel's need for
// registers. `nodes[level]` holds a subtree of 2^level items wherever the count so far has that bit.
IK_FN ik_value ik_reduce_one_by_one(const ik_args* a, ik_place start, ik_size first) {
  const int count = (int)ik_least(IK_RUN, IK_LENGTH - first);
  ik_value nodes[4], value;
  IK_NO_UNROLL for (int k = 0; k < count; ++k) {
    const ik_place p = ik_locate(a, start, IK_KEPT, IK_RANK, first + k);
    ik_items item = ik_load(a, p);
    value = ik_body(a, &item);
    ik_store(a, p, &item);
    bool climbs = true;
    IK_UNROLL for (int level = 0; 1 << level < IK_RUN; ++level) {
      if (climbs && (k >> level & 1)) {
        value = ik_combine(a, nodes[level], value);
      } else if (climbs && k + 1 < count) {
        nodes[level] = value;
        climbs = false;
      }
    }
  }
  return value;
}

IK_FN ik_value ik_reduce_run(const ik_args* a, ik_size row, ik_size first) {
  const ik_place start = ik_locate(a, ik_origin(), 0, IK_KEPT, row);
  ik_items items[IK_RUN];
  ik_value values[IK_RUN];
#if IK_RAGGED
  const int count = (int)ik_least(IK_RUN, IK_LENGTH - first);
  IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
    if (k == 0 || k < count) items[k] = ik_load(a, ik_locate(a, start, IK_KEPT, IK_RANK, first + k));
  }
  IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
    if (k == 0 || k < count) {
      values[k] = ik_body(a, &items[k]);
      ik_store(a, ik_locate(a, start, IK_KEPT, IK_RANK, first + k), &items[k]);
    }
    ik_join_after(a, values, k, count);
  }
#else
  if (IK_RUN > 1 && first + IK_RUN > IK_LENGTH) return ik_reduce_one_by_one(a, start, first);
  const ik_place p = ik_locate(a, start, IK_KEPT, IK_RANK, first);
  ik_load_run(a, p, items);
  IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
    values[k] = ik_body(a, &items[k]);
    ik_join_after(a, values, k, IK_RUN);
  }
  ik_store_run(a, p, items);
#endif
  return values[0];
}

// Work item `t` of a level with 2^`node_shift` nodes in each of 2^`row_shift` rows.
#define IK_ROW_OF(t, node_shift) (IK_ACROSS ? (t) & ((1u << row_shift) - 1) : (t) >> (node_shift))
#define IK_NODE_OF(t, node_shift) (IK_ACROSS ? (t) >> row_shift : (t) & ((1u << (node_shift)) - 1))
#define IK_SLOT(row, run) \
  slots[IK_PADDED(IK_ACROSS ? ((run) << row_shift) + (row) : ((row) << IK_SPAN_SHIFT) + (run))]

IK_KERNEL(IK_THREADS) ik_reduce(IK_PARAMETERS) {
  IK_SHARED ik_value slots[IK_PADDED(IK_SLOTS)];
  IK_BIND(a);
  uint row_shift = 0;
  IK_UNROLL for (uint bit = 1; bit < IK_SLOTS; bit *= 2)++ row_shift;
  row_shift -= IK_SPAN_SHIFT;
  const uint bands = (uint)((IK_ROWS - 1) >> row_shift) + 1;
  const uint quotient = IK_GROUP / (IK_ACROSS ? bands : IK_SPANS),
             rest = IK_GROUP - quotient * (IK_ACROSS ? bands : IK_SPANS);
  const uint span = IK_ACROSS ? quotient : rest;
  const int run_items = IK_FROM_PARTIALS ? IK_PARTIAL_RUN : IK_RUN;
  const ik_size first_row = (ik_size)(IK_ACROSS ? rest : quotient) << row_shift,
                first = ((ik_size)span << IK_SPAN_SHIFT) * run_items;
  const uint rows = (uint)ik_least((ik_size)1 << row_shift, IK_ROWS - first_row);
  const uint runs =
      ((uint)ik_least((ik_size)run_items << IK_SPAN_SHIFT, IK_LENGTH - first) + run_items - 1) / run_items;

  const uint used_slots = IK_ACROSS ? runs << row_shift : rows << IK_SPAN_SHIFT;
  IK_NO_UNROLL for (uint t = IK_THREAD; t < used_slots; t += IK_THREADS) {
    const uint row = IK_ROW_OF(t, IK_SPAN_SHIFT), run = IK_NODE_OF(t, IK_SPAN_SHIFT);
    if (row >= rows || run >= runs) continue;
    slots[IK_PADDED(t)] = IK_FROM_PARTIALS
                              ? ik_reduce_partials(a, IK_EXTRA(ik_value, partials), first_row + (int)row,
                                                   first + (int)run * IK_PARTIAL_RUN)
                              : ik_reduce_run(a, first_row + (int)row, first + (int)run * IK_RUN);
  }
  IK_BARRIER();

  // A node stays in the slot of its first run.
  for (uint shift = 0; shift < IK_SPAN_SHIFT; shift += IK_LEVELS) {
    const uint node_shift = shift + IK_LEVELS < IK_SPAN_SHIFT ? IK_SPAN_SHIFT - shift - IK_LEVELS : 0;
    for (uint t = IK_THREAD; t < (IK_ACROSS ? 1u << row_shift : rows) << node_shift; t += IK_THREADS) {
      const uint row = IK_ROW_OF(t, node_shift), run = IK_NODE_OF(t, node_shift) << (shift + IK_LEVELS);
      if (row >= rows || run >= runs) continue;
      const int count = (int)((runs - run - 1) >> shift) + 1;
      ik_value values[1 << IK_LEVELS];
      IK_UNROLL for (int k = 0; k < 1 << IK_LEVELS; ++k) {
        if (k == 0 || k < count) values[k] = IK_SLOT(row, run + (k << shift));
        ik_join_after(a, values, k, count);
      }
      IK_SLOT(row, run) = values[0];
    }
    IK_BARRIER();
  }

  for (uint row = IK_THREAD; row < rows; row += IK_THREADS) {
    ik_value value = IK_SLOT(row, 0);
    if (runs == 0) value = ik_neutral(a);
    if (IK_SPANS > 1) {
      IK_EXTRA(ik_value, next_partials)[ik_partial_index(a, first_row + (int)row, span, IK_SPANS)] = value;
    } else {
      IK_WRITE_RESULTS(a, first_row + (int)row, value, IK_MIRRORED)
    }
  }
}
