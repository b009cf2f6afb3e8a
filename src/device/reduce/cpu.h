// A reduction on the CPU, by the tree. A "row" is all the items of one result.
//
// A group takes an aligned power-of-two span of one row, with vectors along the row, or of a band of
// neighbouring rows, with vectors across them. Rows longer than a span leave partial results, which a
// second launch combines.

#define IK_ROWS a->v.rows
#define IK_LENGTH a->v.length
#define IK_SPAN a->v.span
#define IK_SPANS a->v.spans  // in each row
#define IK_FROM_PARTIALS a->v.from_partials
#define IK_LEAF_LEVELS (IK_BAND < 64 ? 0 : sizeof(ik_value) == 4 ? 3 : 4)
#define IK_BAND IK_RUN  // across rows: how many at a time; along a row: the items in a leaf

IK_FN ik_value ik_map_item(const ik_args* a, ik_place line, const ik_stage* stage, long j) {
  const ik_place p = ik_step(a, line, IK_FAST, j);
  ik_items items = ik_load_staged(a, p, stage, j);
  const ik_value value = ik_body(a, &items);
  ik_store(a, p, &items);
  return value;
}

typedef ik_values_of<IK_BAND> ik_band;

IK_FN void ik_map_line(const ik_args* a, ik_place p, long count, ik_band& out, long at) {
  ik_stage stage;
  ik_fill_stage(a, p, count, &stage);
  long done = 0;
#if !IK_LONG_LATENCY
  // The processor's own prefetching stalls while a leaf climbs, and at each page's end.
  for (; done + IK_FETCHED <= count; done += IK_FETCHED) {
    ik_prefetch(a, ik_step(a, p, IK_FAST, done));
    IK_SIMD_LOOP for (long j = done; j < done + IK_FETCHED; ++j)
        out.set(at + j, ik_map_item(a, p, &stage, j));
  }
#endif
  IK_SIMD_LOOP for (long j = done; j < count; ++j) out.set(at + j, ik_map_item(a, p, &stage, j));
}

IK_FN void ik_merge(const ik_args* a, ik_band& left, const ik_band& right, long count) {
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) left.set(j, ik_combine(a, left.get(j), right.get(j)));
}

IK_FN void ik_deliver(const ik_args* a, void* const* ik_arg, long row, long span, long spans,
                      ik_value value) {
  if (spans > 1) {
    IK_EXTRA(ik_value, next_partials)[row * spans + span] = value;
  } else {
    IK_WRITE_RESULTS(a, row, value, false)
  }
}

#if IK_FAST < IK_KEPT

IK_FN void ik_reduce_group(const ik_args* a, void* const* ik_arg, long group) {
  const long width = a->v.extent[IK_FAST], bands = (width + IK_BAND - 1) / IK_BAND;
  const long column = group % bands * IK_BAND, span = group / bands % IK_SPANS,
             row = group / bands / IK_SPANS * width + column;
  const long count = ik_fewer(IK_BAND, width - column), first = span * IK_SPAN,
             length = ik_fewer(IK_SPAN, IK_LENGTH - first);
  const ik_place start = ik_locate(a, ik_origin(), 0, IK_KEPT, row);
  ik_band nodes[18];  // A span has at most 2^16 items.
  int top = 0;
  for (long k = 0; k < length; ++k) {
    ik_map_line(a, ik_locate(a, start, IK_KEPT, IK_RANK, first + k), count, nodes[top++], 0);
    for (long merged = k + 1 < length ? k + 1 : 0; !(merged & 1) && top > 1; merged >>= 1, --top) {
      ik_merge(a, nodes[top - 2], nodes[top - 1], count);
    }
  }
  for (long j = 0; j < count; ++j)
    ik_deliver(a, ik_arg, row + j, span, IK_SPANS, top ? nodes[0].get(j) : ik_neutral(a));
}

#else

IK_FN void ik_map_leaf(const ik_args* a, ik_place start, long first, long count, ik_band& out) {
  for (long done = 0; done < count;) {
    const long line = a->v.extent[IK_FAST];
    const long piece = IK_RANK == IK_KEPT + 1 ? count : ik_fewer(count - done, line - (first + done) % line);
    ik_map_line(a, ik_locate(a, start, IK_KEPT, IK_RANK, first + done), piece, out, done);
    done += piece;
  }
}

// Leaves are short, so that loading never pauses for long, and climb only while their vectors are full.
// What is left of them is gathered into a trunk, which climbs to its root.
IK_FN void ik_reduce_group(const ik_args* a, void* const* ik_arg, long group) {
  const long row = IK_SPANS == 1 ? group : group / IK_SPANS, span = group - row * IK_SPANS;
  const long end = ik_fewer((span + 1) * IK_SPAN, IK_LENGTH);
  const ik_place start = ik_locate(a, ik_origin(), 0, IK_KEPT, row);
  ik_band leaf, trunk;
  ik_tree tree;
  long gathered = 0;
  for (long first = span * IK_SPAN; first < end; first += IK_BAND) {
    const long count = ik_fewer(IK_BAND, end - first);
    ik_map_leaf(a, start, first, count, leaf);
    if (ik_is_reordered && gathered) {
      ik_merge(a, trunk, leaf, count);
    } else {
      const long left = ik_is_reordered ? count : ik_climb(ik_arg, leaf, count, IK_LEAF_LEVELS);
      trunk.copy(gathered, leaf, left);
      gathered += left;
    }
    if (first + count == end || (!ik_is_reordered && gathered == IK_BAND)) {
      ik_climb(ik_arg, trunk, gathered, 64);
      tree.push(a, trunk.get(0));
      gathered = 0;
    }
  }
  ik_deliver(a, ik_arg, row, span, IK_SPANS, tree.top ? tree.total(a) : ik_neutral(a));
}

#endif

IK_ENTRY(ik_reduce) {
  IK_BIND(a);
  for (long group = begin; group < end; ++group) {
    if (IK_FROM_PARTIALS) {
      ik_tree tree;
      for (long span = 0; span < IK_SPANS; ++span)
        tree.push(a, IK_EXTRA(ik_value, partials)[group * IK_SPANS + span]);
      ik_deliver(a, ik_arg, group, 0, 1, tree.total(a));
    } else {
      ik_reduce_group(a, ik_arg, group);
    }
  }
}
