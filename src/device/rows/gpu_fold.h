// One fold of a row on a GPU. Each fold has its own copy of this. A node stays in the slot of its first run.

// The tree over `count` nodes that lie `apart` runs apart, from `first` on.
IK_FN ik_value ik_join_some(const ik_args* a, IK_LOCAL const ik_value* slots, int first, int apart, int count,
                            int most) {
  ik_value values[IK_DEPTH > 8 ? IK_DEPTH : 8];
  IK_UNROLL for (int k = 0; k < (IK_DEPTH > 8 ? IK_DEPTH : 8); ++k) {
    if (k >= most) continue;
    if (k == 0 || k < count) values[k] = slots[IK_PADDED(first) + IK_PADDED(k * apart)];
    ik_join_after(a, values, k, count);
  }
  return values[0];
}

// The same for up to `most` nodes of so many runs. Most threads have all, and need no tests.
IK_FN ik_value ik_join_slots(const ik_args* a, IK_LOCAL const ik_value* slots, int first, int apart, int runs,
                             int most) {
  if (runs > (most - 1) * apart) return ik_join_some(a, slots, first, apart, most, most);
  return ik_join_some(a, slots, first, apart, (uint)(runs + apart - 1) / apart, most);
}

// Every thread of the row gets the result.
IK_FN ik_value ik_fold_stretch(const ik_args* a, IK_LOCAL ik_value* slots, ik_place row, int stretch,
                               ik_kept_values (*kept)[IK_RUN], const ik_common_values* common) {
  const int base = ((int)IK_THREAD - IK_LANE) * IK_DEPTH;
  ik_items items[IK_DEPTH][IK_RUN];
  ik_load_stretch(a, row, stretch, items);
  IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
    if (!IK_IS_THERE(IK_FIRST_OF(stretch, d), d)) continue;
    ik_value values[IK_RUN];
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
      values[k] = ik_start(a, &items[d][k], &kept[d][k], common);
      ik_join_after(a, values, k, IK_WHOLE ? IK_RUN : IK_LENGTH - IK_FIRST_OF(stretch, d));
    }
    slots[IK_PADDED(base + IK_LANE) + IK_PADDED(d * IK_WIDTH)] = values[0];
  }
  IK_ROW_BARRIER();
  const int runs = ((uint)ik_least(IK_STRETCH, IK_LENGTH - stretch) + IK_RUN - 1) / IK_RUN;
  // All threads join the last few nodes for themselves, which saves a barrier.
  const int all = IK_WIDTH * IK_DEPTH, last_nodes = sizeof(ik_value) > 8 ? 2 : 8;
  int apart = 1;
  IK_UNROLL for (int level = 0; level < 6; ++level) {
    if (all / apart <= last_nodes) continue;
    const int wanted = level == 0 && IK_DEPTH > 1 << IK_LEVELS ? IK_DEPTH : 1 << IK_LEVELS;
    const int most = wanted < all / apart ? wanted : all / apart, run = IK_LANE * apart * most;
    if (run < runs)
      slots[IK_PADDED(base + run)] = ik_join_slots(a, slots, base + run, apart, runs - run, most);
    apart *= most;
    IK_ROW_BARRIER();
  }
  return ik_join_slots(a, slots, base, apart, runs, all / apart);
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
    IK_ROW_BARRIER();
  }
  ik_value total = nodes[--top];
  while (top > 0) total = ik_combine(a, nodes[--top], total);
  ik_finish(a, total, common);
#endif
}
