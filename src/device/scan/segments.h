// What both scan skeletons call. In a segmented scan, each node of the tree also says whether a segment
// starts within it. The tree stays the one over all items.

#if IK_SEGMENTED

IK_FN ik_value ik_input(const ik_args* a, ik_items* items) {
  ik_value node;
  node.IK_VALUE = ik_input_item(a, items, a->v.n);
  node.IK_STARTS = ik_starts_segment(a, items, a->v.n);
  return node;
}

IK_FN ik_value ik_combine(const ik_args* a, ik_value left, ik_value right) {
  if (IK_OPERATOR_SEES_SEGMENTS || !right.IK_STARTS)
    right.IK_VALUE = ik_combine_items(a, left.IK_VALUE, right.IK_VALUE, right.IK_STARTS);
  right.IK_STARTS |= left.IK_STARTS;
  return right;
}

IK_FN void ik_output(const ik_args* a, ik_items* items, ik_value prefix, ik_value before, bool first,
                     ik_value last) {
  if (IK_NEEDS_PREVIOUS && (first || ik_starts_segment(a, items, a->v.n)))
    before.IK_VALUE = ik_neutral_item(a);
  ik_output_item(a, items, prefix.IK_VALUE, before.IK_VALUE, last.IK_VALUE, a->v.n);
}

#else

IK_FN ik_value ik_input(const ik_args* a, ik_items* items) { return ik_input_item(a, items, a->v.n); }

IK_FN ik_value ik_combine(const ik_args* a, ik_value left, ik_value right) {
  return ik_combine_items(a, left, right, false);
}

IK_FN void ik_output(const ik_args* a, ik_items* items, ik_value prefix, ik_value before, bool first,
                     ik_value last) {
  if (IK_NEEDS_PREVIOUS && first) before = ik_neutral_item(a);
  ik_output_item(a, items, prefix, before, last, a->v.n);
}

#endif
