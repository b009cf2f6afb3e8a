// Pieces of the scan tree for the GPU skeleton. They work on the first `count` of `size` values in
// registers, where `size` is a constant of at most 16.

// Each value becomes the largest aligned subtree that ends with it.
IK_FN void ik_climb(const ik_args* a, ik_value* values, int size, int count) {
  IK_UNROLL for (int k = 1; k < 16; k += 2) {
    if (k >= size || k >= count) continue;
    IK_UNROLL for (int width = 1; width < 16; width *= 2) {
      if ((k + 1) % (2 * width) == 0) values[k] = ik_combine(a, values[k - width], values[k]);
    }
  }
}

// Those subtrees become prefixes. `before` is the prefix that precedes them, unless they start the row.
IK_FN void ik_descend(const ik_args* a, ik_value* values, int size, int count, bool starts, ik_value before) {
  IK_UNROLL for (int k = 0; k < 16; ++k) {
    if (k >= size || k >= count) continue;
    const int width = (k + 1) & -(k + 1);
    if (width <= k) {
      values[k] = ik_combine(a, values[k - width], values[k]);
    } else if (!starts) {
      values[k] = ik_combine(a, before, values[k]);
    }
  }
}
