// A scan on the CPU, by the tree. A "row" is one independent scan.
//
// A group takes an aligned power-of-two span of one row, with vectors along the row, or of a band of
// neighbouring rows, with vectors across them. Where rows have several spans, one launch writes the full
// spans' totals, a second scans those, and a third writes the output.

#define IK_ROWS a->v.rows
#define IK_LENGTH a->v.length
#define IK_SPANS a->v.spans  // in each row
#define IK_SPAN a->v.span
#define IK_PHASE a->v.phase
#define IK_OF_TOTALS a->v.of_totals
#define IK_BAND IK_RUN  // across rows: how many at a time; along a row: the items in a leaf
#define IK_ABOVE(row, span) IK_EXTRA(ik_value, above)[(row)*IK_SPANS + (span)]

// Takes equal, aligned subtrees from left to right, and gives the prefix that ends with each.
struct ik_prefixes {
  ik_tree tree;
  ik_value prefixes[65];  // [k] precedes the tree's k-th node
  bool starts = true;     // whether nothing precedes the first
  __attribute__((always_inline)) ik_value push(const ik_args* a, ik_value value) {
    tree.push(a, value);
    const int top = tree.top;
    return prefixes[top] =
               starts && top == 1 ? tree.nodes[0] : ik_combine(a, prefixes[top - 1], tree.nodes[top - 1]);
  }
};

template <class Values>
IK_FN void ik_read_line(const ik_args* a, ik_place p, long count, Values& out, long at) {
  ik_stage stage;
  ik_fill_stage(a, p, count, &stage);
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) {
    ik_items items = ik_load_staged(a, ik_step(a, p, IK_FAST, j), &stage, j);
    out.set(at + j, ik_input(a, &items));
  }
}

// Item j is `values[at + j]`. Its predecessor lies `back` places earlier.
template <class Values>
IK_FN void ik_write_line(const ik_args* a, ik_place p, long count, const Values& values, long at, long back,
                         ik_value last_item) {
  IK_EACH_OUTPUT for (long j = 0; j < count; ++j) {
    const ik_place place = ik_step(a, p, IK_FAST, j);
    ik_items items = ik_load(a, place);
    ik_output(a, &items, values.get(at + j), values.get(at + j - back), false, last_item);
    ik_store(a, place, &items);
  }
}

#if IK_FAST < IK_KEPT

typedef ik_values_of<IK_BAND> ik_band;

IK_FN void ik_join(const ik_args* a, ik_band& out, const ik_band& left, const ik_band& right, long count) {
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) out.set(j, ik_combine(a, left.get(j), right.get(j)));
}

// Only cumsum and cumprod have rows, so nothing here needs prev_item or last_item.
IK_FN void ik_scan_group(const ik_args* a, void* const* ik_arg, long group) {
  const long width = a->v.extent[IK_FAST], bands = (width + IK_BAND - 1) / IK_BAND;
  const long column = group % bands * IK_BAND, span = group / bands % IK_SPANS,
             row = group / bands / IK_SPANS * width + column;
  const long count = ik_fewer(IK_BAND, width - column), first = span * IK_SPAN,
             length = ik_fewer(IK_SPAN, IK_LENGTH - first);
  if (IK_PHASE == IK_WRITE_TOTALS && length < IK_SPAN) return;
  const ik_place start = ik_locate(a, ik_origin(), 0, IK_KEPT, row);
  ik_band nodes[17], prefixes[18];  // as in ik_prefixes; a span has at most 2^16 items
  for (long j = 0; j < count && span > 0 && IK_PHASE == IK_WRITE_OUTPUT; ++j)
    prefixes[0].set(j, IK_ABOVE(row + j, span - 1));
  int top = 0;
  for (long k = 0; k < length; ++k) {
    const ik_place line = ik_locate(a, start, IK_KEPT, IK_RANK, first + k);
    ik_read_line(a, line, count, nodes[top++], 0);
    for (long merged = k + 1; !(merged & 1); merged >>= 1, --top)
      ik_join(a, nodes[top - 2], nodes[top - 2], nodes[top - 1], count);
    if (IK_PHASE == IK_WRITE_TOTALS) continue;
    if (span == 0 && top == 1) {
      prefixes[1].copy(0, nodes[0], count);
    } else if (k + 1 == IK_SPAN) {
      for (long j = 0; j < count; ++j) prefixes[1].set(j, IK_ABOVE(row + j, span));
    } else {
      ik_join(a, prefixes[top], prefixes[top - 1], nodes[top - 1], count);
    }
    ik_write_line(a, line, count, prefixes[top], 0, 0, prefixes[top].get(0));
  }
  for (long j = 0; j < count && IK_PHASE == IK_WRITE_TOTALS; ++j) IK_ABOVE(row + j, span) = nodes[0].get(j);
}

#else

// Every level of a leaf, one after another. Each has room for one more value than it has nodes.
#define IK_LEVEL_GAP (IK_BAND < 64 ? 1 : 16)
#define IK_LEVEL_AT(level) (2 * IK_BAND - (2 * IK_BAND >> (level)) + IK_LEVEL_GAP * (level))
typedef ik_values_of<2 * IK_BAND + 12 * IK_LEVEL_GAP> ik_levels;

// While a leaf is worked on in the cache, memory would be idle, so items two leaves on are asked for.
IK_FN void ik_prefetch_leaf(const ik_args* a, ik_place start, long first, long count, bool output) {
  for (long j = 0; j < count && IK_RANK == IK_KEPT + 1; j += (63 + sizeof(ik_value)) / sizeof(ik_value)) {
    const ik_place p = ik_step(a, start, IK_FAST, first + 2 * IK_BAND + j);
    output ? ik_prefetch_output(a, p) : ik_prefetch_input(a, p);
  }
}

// Fills the levels above `count` items with the complete subtrees, and returns the highest that has one.
IK_FN int ik_climb_leaf(const ik_args* a, ik_levels& nodes, long count) {
  int level = 0;
  for (; (count >>= 1) > 0; ++level) {
    const long below = IK_LEVEL_AT(level), at = IK_LEVEL_AT(level + 1);
    IK_SIMD_LOOP for (long j = 0; j < count; ++j)
        nodes.set(at + j, ik_combine(a, nodes.get(below + 2 * j), nodes.get(below + 2 * j + 1)));
  }
  return level;
}

// At each level, prefix j precedes node j. Given those of level `top`, it fills the levels below.
IK_FN void ik_descend_leaf(const ik_args* a, const ik_levels& nodes, ik_levels& prefixes, long count, int top,
                           bool starts) {
  for (int level = top - 1; level >= 0; --level) {
    const long at = IK_LEVEL_AT(level), above = IK_LEVEL_AT(level + 1), here = count >> level;
    IK_SIMD_LOOP for (long j = 0; j < (here + 1) / 2; ++j) {
      const ik_value before = prefixes.get(above + j);
      prefixes.set(at + 2 * j, before);
      prefixes.set(at + 2 * j + 1, ik_combine(a, before, nodes.get(at + 2 * j)));
    }
    if (here % 2 == 0) prefixes.set(at + here, prefixes.get(above + here / 2));
    if (starts) prefixes.set(at + 1, nodes.get(at));
  }
}

#if IK_SELECTS
struct ik_flags {
  uchar bytes[IK_BAND + 8];
  __attribute__((always_inline)) void set(long j, ik_value flag) { bytes[j] = flag; }
  // The product gathers a bit from each of eight bytes.
  __attribute__((always_inline)) ulong bits(long first, long count) const {
    ulong all = 0, eight;
    for (long j = 0; j < count; j += 8) {
      __builtin_memcpy(&eight, bytes + first + j, 8);
      all |= eight * 0x0102040810204080 >> 56 << j;
    }
    return all;
  }
};

// It goes from one set bit to the next, so it guesses wrong at most once in 64 items.
IK_FN ik_value ik_select_line(const ik_args* a, ik_place p, long count, ik_value taken) {
  ik_flags flags;
  ik_read_line(a, p, count, flags, 0);
  __builtin_memset(flags.bytes + count, 0, 8);
  for (long first = 0; first < count; first += 64) {
    for (ulong bits = flags.bits(first, ik_fewer(64, count - first)); bits; bits &= bits - 1, ++taken) {
      const ik_place place = ik_step(a, p, IK_FAST, first + __builtin_ctzl(bits));
      ik_items items = ik_load(a, place);
      ik_output(a, &items, taken + 1, taken, false, taken);
    }
  }
  return taken;
}
#endif

IK_FN void ik_scan_group(const ik_args* a, void* const* ik_arg, long group) {
  const long row = IK_SPANS == 1 ? group : group / IK_SPANS;
  const long span = IK_PHASE == IK_WRITE_LAST ? IK_SPANS - 1 : group - row * IK_SPANS;
  const long span_end = (span + 1) * IK_SPAN, end = ik_fewer(span_end, IK_LENGTH);
  if (IK_PHASE == IK_WRITE_TOTALS && end < span_end) return;
  const ik_place start = ik_locate(a, ik_origin(), 0, IK_KEPT, row);
#if IK_SELECTS
  if (IK_PHASE == IK_WRITE_OUTPUT) {
    ik_value taken = span > 0 ? IK_ABOVE(row, span - 1) : 0;
    for (long first = span * IK_SPAN; first < end; first += IK_BAND) {
      ik_prefetch_leaf(a, start, first + IK_BAND, IK_BAND, false);
      ik_each_line(
          a, start, first,
          ik_fewer(IK_BAND, end - first), [&](ik_place p, long piece, long) __attribute__((always_inline)) {
            taken = ik_select_line(a, p, piece, taken);
          });
    }
    return;
  }
#endif
  ik_levels nodes, prefixes;
  ik_prefixes leaves;
  leaves.starts = span == 0;
  if (span > 0 && IK_PHASE != IK_WRITE_TOTALS) leaves.prefixes[0] = IK_ABOVE(row, span - 1);
  for (long first = span * IK_SPAN; first < end; first += IK_BAND) {
    const long count = ik_fewer(IK_BAND, end - first);
    ik_each_line(
        a, start, first, count, [&](ik_place p, long piece, long done) __attribute__((always_inline)) {
          ik_read_line(a, p, piece, nodes, done);
        });
    if (IK_PHASE == IK_WRITE_TOTALS) {
      ik_prefetch_leaf(a, start, first + 2 * IK_BAND, count, false);
      ik_climb(ik_arg, nodes, count, 64);
      leaves.tree.push(a, nodes.get(0));
      continue;
    }
    ik_prefetch_leaf(a, start, first, count, true);
    const int top = ik_climb_leaf(a, nodes, count);
    ik_prefetch_leaf(a, start, first + IK_BAND, count, false);
    const ik_value root = nodes.get(IK_LEVEL_AT(top));
    const ik_value before = first == 0 ? root : leaves.prefixes[leaves.tree.top];
    prefixes.set(IK_LEVEL_AT(top), before);
    prefixes.set(IK_LEVEL_AT(top) + 1, span > 0 && first + count == span_end ? IK_ABOVE(row, span)
                                       : count == IK_BAND                    ? leaves.push(a, root)
                                       : first == 0                          ? root
                                                                             : ik_combine(a, before, root));
    ik_descend_leaf(a, nodes, prefixes, count, top, first == 0);
    if (IK_PHASE == IK_WRITE_LAST) {
      *IK_EXTRA(ik_value, last_item) = prefixes.get(count);
      continue;
    }
    const ik_value last_item = IK_NEEDS_LAST ? *IK_EXTRA(ik_value, last_item) : root;
    const long skipped = IK_NEEDS_PREVIOUS && first == 0;
    if (skipped) {
      ik_items items = ik_load(a, start);
      ik_output(a, &items, prefixes.get(1), root, true, last_item);
      ik_store(a, start, &items);
    }
    ik_each_line(
        a, start, first + skipped,
        count - skipped, [&](ik_place p, long piece, long done) __attribute__((always_inline)) {
          ik_write_line(a, p, piece, prefixes, skipped + done + 1, 1, last_item);
        });
  }
  if (IK_PHASE == IK_WRITE_TOTALS) IK_ABOVE(row, span) = leaves.tree.nodes[0];
}

#endif

IK_ENTRY(ik_scan) {
  IK_BIND(a);
  for (long group = begin; group < end; ++group) {
    if (IK_OF_TOTALS) {
      ik_prefixes spans;
      for (long span = 0; span < IK_LENGTH / IK_SPAN; ++span)
        IK_ABOVE(group, span) = spans.push(a, IK_ABOVE(group, span));
    } else {
      ik_scan_group(a, ik_arg, group);
    }
  }
}
