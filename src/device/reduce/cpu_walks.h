// The two ways in which a CPU walks the tree. Needs cpu_tree.h, IK_KEPT, `ik_is_reordered` and
// `ik_bunch_items`.

#define IK_BAND IK_RUN  // across rows: how many at a time; along a row: the items in a leaf
#undef IK_LEAF_LEVELS
#ifdef IK_OPERATORS
#define IK_LEAF_LEVELS (IK_BAND < 64 ? 0 : sizeof(ik_band::field0[0]) == 4 ? 3 : 4)
#else
#define IK_LEAF_LEVELS (IK_BAND < 64 ? 0 : sizeof(ik_value) == 4 ? 3 : 4)
#endif
#define IK_INLINED __attribute__((always_inline))

typedef ik_values_of<IK_BAND> ik_band;

IK_FN void ik_merge(const ik_args* a, ik_band& left, const ik_band& right, long count) {
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) left.set(j, ik_combine(a, left.get(j), right.get(j)));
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
    const ik_value left = ik_bunch<count / 2>(a, first, item);
    return ik_combine(a, left, ik_bunch<count / 2>(a, first + count / 2, item));
  }
}

template <int count>
struct ik_bunch_of {
  static constexpr int items = count;
};

// Leaves are short, so that loading never pauses for long, and climb only while their vectors are full.
// What is left of them is gathered into a trunk, which climbs to its root. `fill(first, count, leaf, bunch)`
// gives a leaf a node for each bunch of its items.
template <class Fill>
IK_FN void ik_reduce_along(const ik_args* a, void* const* ik_arg, long begin, long end, ik_tree& tree,
                           const Fill& fill) {
  ik_band leaf, trunk;
  long gathered = 0;
  for (long first = begin; first < end; first += IK_BAND) {
    long count = ik_fewer(IK_BAND, end - first);
    const bool is_last = first + count == end;
    int levels = IK_LEAF_LEVELS;
    if (ik_bunch_items > 1 && count % ik_bunch_items == 0) {
      fill(first, count, leaf, ik_bunch_of<ik_bunch_items>());
      count /= ik_bunch_items, levels -= __builtin_ctz(ik_bunch_items);
    } else {
      fill(first, count, leaf, ik_bunch_of<1>());
    }
    if (is_last && first == begin) {
      ik_climb(ik_arg, leaf, count, 64);
      return tree.push(a, leaf.get(0));
    }
    if (ik_is_reordered && gathered) {
      ik_merge(a, trunk, leaf, count);
    } else {
      const long left = ik_is_reordered ? count : ik_climb(ik_arg, leaf, count, levels);
      trunk.copy(gathered, leaf, left);
      gathered += left;
    }
    if (is_last || (!ik_is_reordered && gathered == IK_BAND)) {
      ik_climb(ik_arg, trunk, gathered, 64);
      tree.push(a, trunk.get(0));
      gathered = 0;
    }
  }
}
