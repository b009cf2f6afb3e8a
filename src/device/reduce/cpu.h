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
// A group's partial results lie together, so that threads share no lines of the cache.
#define IK_PARTIAL(row, span) (IK_FAST < IK_KEPT ? (span)*IK_ROWS + (row) : (row)*IK_SPANS + (span))

IK_FN ik_value ik_map_item(const ik_args* a, ik_place line, const ik_stage* stage, long j) {
  const ik_place p = ik_step(a, line, IK_FAST, j);
  ik_items items = ik_load_staged(a, p, stage, j);
  const ik_value value = ik_body(a, &items);
  ik_store(a, p, &items);
  return value;
}

// Calls `take(item, fetch)`, as cpu_walks.h describes those, for the line from `line` on.
template <class Take>
IK_FN void ik_read_line(const ik_args* a, ik_place line, long count, const Take& take) {
  ik_stage stage;
  ik_fill_stage(a, line, count, &stage);
  take([&](long j) IK_INLINED { return ik_map_item(a, line, &stage, j); },
       [&](long j) IK_INLINED { ik_prefetch(a, ik_step(a, line, IK_FAST, j)); });
}

IK_FN void ik_deliver(const ik_args* a, void* const* ik_arg, long row, long span, long spans,
                      ik_value value) {
  if (spans > 1) {
    IK_EXTRA(ik_value, next_partials)[IK_PARTIAL(row, span)] = value;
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
  const auto line = [&](long k) IK_INLINED { return ik_locate(a, start, IK_KEPT, IK_RANK, first + k); };
  const auto fill = [&](long k, ik_band& out) IK_INLINED {
    ik_read_line(a, line(k), count,
                 [&](const auto&... read) IK_INLINED { ik_fill_band(out, 0, count, read...); });
  };
#if IK_BUNCH == 1
  ik_reduce_across(a, length, count, nodes, fill);
#else
  ik_reduce_across(a, (length + IK_BUNCH - 1) / IK_BUNCH, count, nodes, [&](long k, ik_band& out) IK_INLINED {
    if ((k *= IK_BUNCH) + IK_BUNCH > length)
      return ik_reduce_across(a, length - k, count, &out,
                              [&](long more, ik_band& next) IK_INLINED { fill(k + more, next); });
    ik_place lines[IK_BUNCH];
    ik_stage stages[IK_BUNCH];
    IK_UNROLL for (int b = 0; b < IK_BUNCH; ++b) ik_fill_stage(a, lines[b] = line(k + b), count, &stages[b]);
    IK_SIMD_LOOP for (long j = 0; j < count; ++j) out.set(j, ik_bunch<IK_BUNCH>(a, 0, [&](long b) IK_INLINED {
                                                            return ik_map_item(a, lines[b], &stages[b], j);
                                                          }));
  });
#endif
  for (long j = 0; j < count; ++j)
    ik_deliver(a, ik_arg, row + j, span, IK_SPANS, length ? nodes[0].get(j) : ik_neutral(a));
}

#else

IK_FN void ik_reduce_group(const ik_args* a, void* const* ik_arg, long group) {
  long row = group, span = 0;
  if (IK_SPANS > 1) {
    const long turn = group / a->v.neighbours;
    span = turn % IK_SPANS, row = turn / IK_SPANS * a->v.neighbours + group % a->v.neighbours;
  }
  const long end = ik_fewer((span + 1) * IK_SPAN, IK_LENGTH);
  const ik_place start = ik_locate(a, ik_origin(), 0, IK_KEPT, row);
  ik_tree tree;
  ik_reduce_along(
      a, ik_arg, span * IK_SPAN, end, tree, [&](long first, long count, const auto& take) IK_INLINED {
        ik_each_line(a, start, first, count, [&](ik_place p, long piece, long done) IK_INLINED {
          ik_read_line(a, p, piece, [&](const auto&... line) IK_INLINED { take(done, piece, line...); });
        });
      });
  ik_deliver(a, ik_arg, row, span, IK_SPANS, tree.top ? tree.total(a) : ik_neutral(a));
}

#endif

IK_ENTRY(ik_reduce) {
  IK_BIND(a);
  for (long group = begin; group < end; ++group) {
    if (IK_FROM_PARTIALS) {
      ik_tree tree;
      for (long span = 0; span < IK_SPANS; ++span)
        tree.push(a, IK_EXTRA(ik_value, partials)[IK_PARTIAL(group, span)]);
      ik_deliver(a, ik_arg, group, 0, 1, tree.total(a));
    } else {
      ik_reduce_group(a, ik_arg, group);
    }
  }
}
