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

// Where the fields combine each by itself, and with an operator that also works on vectors, IK_OPERATORS
// lists them.
#ifdef IK_OPERATORS
#define IK_OPERATOR(text) [](auto a, auto b) -> decltype(a) { return text; }

// Lane k is the subtree over the k-th of as many vectors as each has lanes. Shuffles within 16-byte halves
// are the cheap ones, so the halves meet only at the last level.
template <class Vector, class Combine>
IK_FN Vector ik_subtrees(const Vector* v, Combine combine) {
  if constexpr (sizeof(v[0][0]) == 4) {
    const auto pairs = [&](Vector x, Vector y) {
      return combine(IK_SHUFFLED(x, y, 0, 2, 8, 10, 4, 6, 12, 14),
                     IK_SHUFFLED(x, y, 1, 3, 9, 11, 5, 7, 13, 15));
    };
    const Vector x = pairs(pairs(v[0], v[1]), pairs(v[2], v[3])),
                 y = pairs(pairs(v[4], v[5]), pairs(v[6], v[7]));
    return combine(IK_SHUFFLED(x, y, 0, 1, 2, 3, 8, 9, 10, 11),
                   IK_SHUFFLED(x, y, 4, 5, 6, 7, 12, 13, 14, 15));
  } else {
    const auto pairs = [&](Vector x, Vector y) {
      return combine(IK_SHUFFLED(x, y, 0, 4, 2, 6), IK_SHUFFLED(x, y, 1, 5, 3, 7));
    };
    const Vector x = pairs(v[0], v[1]), y = pairs(v[2], v[3]);
    return combine(IK_SHUFFLED(x, y, 0, 1, 4, 5), IK_SHUFFLED(x, y, 2, 3, 6, 7));
  }
}

template <int most, class T, class Combine>
IK_FN T ik_root_of(const T* values, long count, Combine combine) {
  if constexpr (most == 1) {
    return values[0];
  } else {
    const T left = ik_root_of<most / 2>(values, count, combine);
    return count <= most / 2
               ? left
               : combine(left, ik_root_of<most / 2>(values + most / 2, count - most / 2, combine));
  }
}

// With values that change no result. The operator is a sum, a product, or picks one of its operands.
template <class T, class Combine>
IK_FN void ik_pad_field(T* values, long count, long padded, Combine combine) {
  const T of_2_and_3 = combine(T(2), T(3));
  const T nothing = of_2_and_3 == 5 ? -T(0) : of_2_and_3 == 6 ? T(1) : values[count - 1];
  for (long j = count; j < padded; ++j) values[j] = nothing;
}

// As `ik_climb`, for one field.
template <class T, long size, class Combine>
IK_FN long ik_climb_field(T (&values)[size], long count, int levels, Combine combine) {
  constexpr int lanes = 32 / sizeof(T), at_once = lanes == 8 ? 3 : 2, square = lanes * lanes;
  if constexpr (sizeof(T) >= 4) {
    typedef T Vector __attribute__((vector_size(32), aligned(sizeof(T))));
    for (; levels >= at_once && count > 16; count = (count + lanes - 1) / lanes, levels -= at_once) {
      const long squares = (count + square - 1) / square;
      if (squares * square > size) break;
      ik_pad_field(values, count, squares * square, combine);
      for (long j = 0; j < squares; ++j)
        ((Vector*)values)[j] = ik_subtrees((Vector*)values + j * lanes, combine);
    }
  }
  if (count <= 16 && levels >= 4) return values[0] = ik_root_of<16>(values, count, combine), 1;
  for (; levels > 0 && count > 1; count -= count / 2, --levels) {
    IK_SIMD_LOOP for (long j = 0; j < count / 2; ++j) values[j] = combine(values[2 * j], values[2 * j + 1]);
    if (count & 1) values[count / 2] = values[count - 1];
  }
  return count;
}
#endif

// Replaces `count` values by the nodes `levels` up, or by the root, and returns how many those are.
// It binds the arguments anew: a caller that passed its own could no longer keep them in registers.
template <int size>
IK_CALLED long ik_climb(void* const* ik_arg, ik_values_of<size>& values, long count, int levels) {
#ifdef IK_OPERATORS
  long left = 0;
#define IK_CLIMB_FIELD(k, text) left = ik_climb_field(values.field##k, count, levels, IK_OPERATOR(text));
  IK_OPERATORS(IK_CLIMB_FIELD)
  return left;
#else
  IK_BIND(a);
  for (; levels > 0 && count > 1; count -= count / 2, --levels) {
    IK_SIMD_LOOP for (long j = 0; j < count / 2; ++j) {
      values.set(j, ik_combine(a, values.get(2 * j), values.get(2 * j + 1)));
    }
    if (count & 1) values.set(count / 2, values.get(count - 1));
  }
  return count;
#endif
}
