// The two ways in which a CPU walks the tree. Needs cpu_tree.h, IK_KEPT and `ik_is_reordered`.

#define IK_BAND IK_RUN  // across rows: how many at a time; along a row: the items in a leaf
#define IK_LEAF_LEVELS (IK_BAND < 64 ? 0 : sizeof(ik_value) == 4 ? 3 : 4)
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

// Leaves are short, so that loading never pauses for long, and climb only while their vectors are full.
// What is left of them is gathered into a trunk, which climbs to its root. `fill(first, count, leaf)` gives
// a leaf its items.
template <class Fill>
IK_FN void ik_reduce_along(const ik_args* a, void* const* ik_arg, long begin, long end, ik_tree& tree,
                           const Fill& fill) {
  ik_band leaf, trunk;
  long gathered = 0;
  for (long first = begin; first < end; first += IK_BAND) {
    const long count = ik_fewer(IK_BAND, end - first);
    fill(first, count, leaf);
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
}
