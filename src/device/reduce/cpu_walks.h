// The two ways in which a CPU walks the tree. Needs cpu_tree.h, IK_KEPT and `ik_is_reordered`.

#define IK_BAND IK_RUN  // across rows: how many at a time; along a row: the items in a leaf
#undef IK_LEAF_LEVELS
#ifdef IK_OPERATORS
#define IK_LEAF_LEVELS (IK_BAND < 64 ? 0 : sizeof(ik_band::field0[0]) == 4 ? 3 : 4)
#else
#define IK_LEAF_LEVELS (IK_BAND < 64 ? 0 : sizeof(ik_value) == 4 ? 3 : 4)
#endif
#define ik_starts_from_seeds (IK_CONSTANT_FIELDS != 0 && IK_BAND >= 128)
#define IK_INLINED __attribute__((always_inline))

typedef ik_values_of<IK_BAND> ik_band;

IK_FN void ik_merge(const ik_args* a, ik_band& left, const ik_band& right, long count) {
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) left.set(j, ik_combine(a, left.get(j), right.get(j)));
}

template <class Band, class Item, class Fetch>
IK_FN void ik_fill_band(Band& out, long at, long count, const Item& item, const Fetch& fetch) {
  long done = 0;
#if !IK_LONG_LATENCY
  // The processor's own prefetching stalls while a leaf climbs, and at each page's end.
  for (; done + IK_FETCHED <= count; done += IK_FETCHED) {
    fetch(done);
    IK_SIMD_LOOP for (long j = done; j < done + IK_FETCHED; ++j) out.set(at + j, item(j));
  }
#endif
  IK_SIMD_LOOP for (long j = done; j < count; ++j) out.set(at + j, item(j));
}

// Leaves the results of `count` neighbouring rows in nodes[0]. `fill(k, band)` gives item k of each.
template <class Fill>
IK_FN void ik_reduce_across(const ik_args* a, long length, long count, ik_band* nodes, const Fill& fill) {
  int top = 0;
  for (long k = 0; k < length; ++k) {
    fill(k, nodes[top++]);
    for (long merged = k + 1 < length ? k + 1 : 0; !(merged & 1) && top > 1; merged >>= 1, --top) {
      ik_merge(a, nodes[top - 2], nodes[top - 1], count);
    }
  }
}

// The tree over `item(first)` and the next few. In registers, a compiler sees through what the nodes start
// with.
template <int count, class Item>
IK_FN ik_value ik_bunch(const ik_args* a, long first, const Item& item) {
  if constexpr (count == 1) {
    return item(first);
  } else {
    ik_value left = ik_bunch<count / 2>(a, first, item);
    return ik_combine(a, left, ik_bunch<count / 2>(a, first + count / 2, item));
  }
}

// Adds nodes of one height to a trunk, which climbs to its root whenever it is full.
IK_FN void ik_gather(const ik_args* a, void* const* ik_arg, ik_band& trunk, long& gathered, bool is_last,
                     ik_tree& tree) {
  if (gathered == 0 || (gathered < IK_BAND && !is_last)) return;
  ik_climb(ik_arg, trunk, gathered, 64);
  tree.push(a, trunk.get(0));
  gathered = 0;
}

// `read(first, count, take)` calls `take(at, piece, item, fetch)` for each straight piece of those items of
// the row. The piece is `at` items in, `item(j)` computes one of it, and `fetch(j)` asks for what lies
// further on.
#if (ik_is_reordered || defined(IK_OPERATORS)) && IK_BAND >= IK_FETCHED

// Each block of items is combined as soon as it is loaded, while the next ones are on their way.
template <class Read>
IK_FN void ik_reduce_along(const ik_args* a, void* const* ik_arg, long begin, long end, ik_tree& tree,
                           const Read& read) {
  typedef ik_values_of<IK_FETCHED> ik_block;
  ik_band trunk;
  ik_block pieced;
  long gathered = 0;
  const auto absorb = [&](ik_block& block, long count) IK_INLINED {
#if ik_is_reordered
    const long known = ik_fewer(gathered, count);
    IK_SIMD_LOOP for (long j = 0; j < known; ++j) trunk.set(j, ik_combine(a, trunk.get(j), block.get(j)));
    if (gathered == 0) trunk.copy(0, block, gathered = count);
#else
#define IK_CLIMB_BLOCK(k, text) ik_climb_field(block.field##k, IK_FETCHED, IK_LEAF_LEVELS, IK_OPERATOR(text));
#define IK_PAD_BLOCK(k, text) ik_pad_field(block.field##k, count, IK_FETCHED, IK_OPERATOR(text));
    IK_OPERATORS(IK_PAD_BLOCK)
    IK_OPERATORS(IK_CLIMB_BLOCK)
    trunk.copy(gathered, block, IK_FETCHED >> IK_LEAF_LEVELS);
    gathered += ((count - 1) >> IK_LEAF_LEVELS) + 1;
#endif
  };
  for (long first = begin; first < end; first += IK_BAND) {
    const long count = ik_fewer(IK_BAND, end - first);
    read(first, count, [&](long at, long piece, const auto& item, const auto& fetch) IK_INLINED {
      for (long done = 0, some; done < piece; done += some) {
        const long held = (at + done) & (IK_FETCHED - 1);
        some = ik_fewer(IK_FETCHED - held, piece - done);
        fetch(done);
        if (some == IK_FETCHED && (gathered || !ik_is_reordered)) {
          ik_block block;
          IK_SIMD_LOOP for (long j = 0; j < IK_FETCHED; ++j) {
            const ik_value value = item(done + j);
            ik_is_reordered ? trunk.set(j, ik_combine(a, trunk.get(j), value)) : block.set(j, value);
          }
          if (!ik_is_reordered) absorb(block, IK_FETCHED);
          continue;
        }
        IK_SIMD_LOOP for (long j = 0; j < some; ++j) pieced.set(held + j, item(done + j));
        if (held + some == IK_FETCHED || at + done + some == count) absorb(pieced, held + some);
      }
    });
    ik_gather(a, ik_arg, trunk, gathered, first + count == end, tree);
  }
}

#elif !ik_starts_from_seeds  // Otherwise see cpu_seeds.h.

// Leaves are short, so that loading never pauses for long, and climb only while their vectors are full.
template <class Read>
IK_FN void ik_reduce_along(const ik_args* a, void* const* ik_arg, long begin, long end, ik_tree& tree,
                           const Read& read) {
  ik_band leaf, trunk;
  long gathered = 0;
  for (long first = begin; first < end; first += IK_BAND) {
    long count = ik_fewer(IK_BAND, end - first);
    const bool is_last = first + count == end;
    read(first, count, [&](long at, long piece, const auto& item, const auto& fetch) IK_INLINED {
      ik_fill_band(leaf, at, piece, item, fetch);
    });
    if (is_last && first == begin) return ik_gather(a, ik_arg, leaf, count, true, tree);
    const long left = ik_climb(ik_arg, leaf, count, IK_LEAF_LEVELS);
    trunk.copy(gathered, leaf, left);
    gathered += left;
    ik_gather(a, ik_arg, trunk, gathered, is_last, tree);
  }
}

#endif
