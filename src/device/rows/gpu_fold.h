// One fold of a row on a GPU. Each fold has its own copy of this. A node stays in the slot of its first run.

// The tree over up to `most` nodes that lie 2^shift runs apart, of the `runs` from `first` on.
IK_FN ik_value ik_join_slots(const ik_args* a, IK_LOCAL const ik_value* slots, uint first, uint runs,
                             uint shift, int most) {
  const int count = (int)((runs - 1) >> shift) + 1;
  ik_value values[8];
  IK_UNROLL for (int k = 0; k < 8; ++k) {
    if (k >= most) continue;
    if (k == 0 || k < count) values[k] = slots[IK_PADDED(first + (k << shift))];
    ik_join_after(a, values, k, count);
  }
  return values[0];
}

// Every thread of the row gets the result.
IK_FN ik_value ik_fold_stretch(const ik_args* a, IK_LOCAL ik_value* slots, ik_place row, int stretch,
                               ik_kept_values (*kept)[IK_RUN], const ik_common_values* common) {
  const uint base = (IK_THREAD - IK_LANE) * IK_DEPTH;
  ik_items items[IK_DEPTH][IK_RUN];
  ik_load_stretch(a, row, stretch, items);
  IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
    const int count = IK_LENGTH - IK_FIRST_OF(stretch, d);
    if (count <= 0) continue;
    ik_value values[IK_RUN];
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
      values[k] = ik_start(a, &items[d][k], &kept[d][k], common);
      ik_join_after(a, values, k, IK_WHOLE ? IK_RUN : count);
    }
    slots[IK_PADDED(base + IK_RUN_OF(d))] = values[0];
  }
  IK_BARRIER();
  const uint runs = ((uint)ik_fewer(IK_STRETCH, IK_LENGTH - stretch) + IK_RUN - 1) / IK_RUN;
  // All threads join the last few nodes for themselves, which saves a barrier.
  const int last_nodes = sizeof(ik_value) > 8 ? 2 : 8;
  uint shift = 0;
  for (; (runs - 1) >> shift >= last_nodes; shift += IK_LEVELS) {
    const uint run =  // There are enough threads, since IK_DEPTH is at most 2^IK_LEVELS.
        IK_LANE << (shift + IK_LEVELS);
    if (run < runs)
      slots[IK_PADDED(base + run)] = ik_join_slots(a, slots, base + run, runs - run, shift, 1 << IK_LEVELS);
    IK_BARRIER();
  }
  return ik_join_slots(a, slots, base, runs, shift, last_nodes);
}

IK_FN void ik_fold(const ik_args* a, IK_LOCAL ik_value* slots, ik_place row, ik_kept_values (*kept)[IK_RUN],
                   ik_common_values* common) {
#if IK_HELD
  ik_finish(a, ik_fold_stretch(a, slots, row, 0, kept, common), common);
#else
  ik_value nodes[24];
  int top = 0;
  for (int done = 0; done * IK_STRETCH < IK_LENGTH;) {
    ik_value value = ik_fold_stretch(a, slots, row, done * IK_STRETCH, kept, common);
    for (int merged = ++done; !(merged & 1); merged >>= 1) value = ik_combine(a, nodes[--top], value);
    nodes[top++] = value;
    IK_BARRIER();
  }
  ik_value total = nodes[--top];
  while (top > 0) total = ik_combine(a, nodes[--top], total);
  ik_finish(a, total, common);
#endif
}
