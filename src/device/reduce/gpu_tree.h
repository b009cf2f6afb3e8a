// Pieces of the tree for GPU skeletons. Needs `ik_value` and `ik_combine`.

#define IK_LEVELS (sizeof(ik_value) > 8 ? 2 : 3)  // of the tree, between two barriers
#define IK_PADDED(slot) ((slot) + ((slot) >> 5))  // spreads strided access over the banks

// Once values[k] is there, or is known not to be, joins the subtrees that end with it. Joining at once
// keeps few values in registers. After k = size - 1, values[0] is the tree over the first `count`.
IK_FN void ik_join_after(const ik_args* a, ik_value* values, int k, int count) {
  IK_UNROLL for (int width = 1; width < 32; width *= 2) {
    if ((k + 1) % (2 * width) != 0 || k + 1 - width >= count) continue;
    values[k + 1 - 2 * width] = ik_combine(a, values[k + 1 - 2 * width], values[k + 1 - width]);
  }
}
