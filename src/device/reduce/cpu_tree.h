// Pieces of the tree for CPU skeletons. Needs prelude/cpu_fields.h and `ik_combine`.

// Takes equal, aligned subtrees from left to right, and the ragged last one. Holds one node for each
// set bit of their count.
struct ik_tree {
  ik_value nodes[64];
  long count = 0;
  int top = 0;
  __attribute__((always_inline)) void push(const ik_args* a, ik_value value) {
    for (long merged = ++count; !(merged & 1); merged >>= 1) value = ik_combine(a, nodes[--top], value);
    nodes[top++] = value;
  }
  // Of at least one subtree.
  __attribute__((always_inline)) ik_value total(const ik_args* a) const {
    ik_value value = nodes[top - 1];
    for (int k = top - 2; k >= 0; --k) value = ik_combine(a, nodes[k], value);
    return value;
  }
};

#ifdef IK_COMBINE_VECTORS
typedef ik_value ik_vector __attribute__((vector_size(32), aligned(sizeof(ik_value))));
#define IK_LANES (32 / (long)sizeof(ik_value))
#ifdef __clang__
#define IK_PICK(x, y, ...) __builtin_shufflevector(x, y, __VA_ARGS__)
#else
#define IK_PICK(x, y, ...) __builtin_shuffle(x, y, decltype(x < y){__VA_ARGS__})
#endif

// Lane k is the subtree over the k-th of IK_LANES vectors. Shuffles within 16-byte halves are the
// cheap ones, so the halves meet only at the last level.
template <class Vector>
IK_FN Vector ik_subtrees(const Vector* v) {
  const auto combine = [](Vector a, Vector b) { return IK_COMBINE_VECTORS(a, b); };
  if constexpr (sizeof(v[0][0]) == 4) {
    const auto pairs = [&](Vector x, Vector y) {
      return combine(IK_PICK(x, y, 0, 2, 8, 10, 4, 6, 12, 14), IK_PICK(x, y, 1, 3, 9, 11, 5, 7, 13, 15));
    };
    const Vector x = pairs(pairs(v[0], v[1]), pairs(v[2], v[3])),
                 y = pairs(pairs(v[4], v[5]), pairs(v[6], v[7]));
    return combine(IK_PICK(x, y, 0, 1, 2, 3, 8, 9, 10, 11), IK_PICK(x, y, 4, 5, 6, 7, 12, 13, 14, 15));
  } else {
    const auto pairs = [&](Vector x, Vector y) {
      return combine(IK_PICK(x, y, 0, 4, 2, 6), IK_PICK(x, y, 1, 5, 3, 7));
    };
    const Vector x = pairs(v[0], v[1]), y = pairs(v[2], v[3]);
    return combine(IK_PICK(x, y, 0, 1, 4, 5), IK_PICK(x, y, 2, 3, 6, 7));
  }
}
#endif

// Replaces `count` values by the nodes `levels` up, or by the root, and returns how many those are.
// It binds the arguments anew: a caller that passed its own could no longer keep them in registers.
template <int size>
IK_CALLED long ik_climb(void* const* ik_arg, ik_values_of<size>& values, long count, int levels) {
  IK_BIND(a);
#ifdef IK_COMBINE_VECTORS
  constexpr int at_once = IK_LANES == 8 ? 3 : 2;
  for (; levels >= at_once && count % (IK_LANES * IK_LANES) == 0; count /= IK_LANES, levels -= at_once) {
    ik_vector* const v = (ik_vector*)values.field0;
    for (long j = 0; j < count / (IK_LANES * IK_LANES); ++j) v[j] = ik_subtrees(v + j * IK_LANES);
  }
#endif
  for (; levels > 0 && count > 1; count -= count / 2, --levels) {
    IK_SIMD_LOOP for (long j = 0; j < count / 2; ++j) {
      values.set(j, ik_combine(a, values.get(2 * j), values.get(2 * j + 1)));
    }
    if (count & 1) values.set(count / 2, values.get(count - 1));
  }
  return count;
}
