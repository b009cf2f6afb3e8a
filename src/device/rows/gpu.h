// Folds and a map over rows, on a GPU. Some of a group's threads take a row, and hold it in their registers
// from pass to pass. A row that is too long for that is read again, from the cache.

IK_KERNEL(IK_THREADS) ik_rows(IK_PARAMETERS) {
#define IK_DECLARE_SLOTS(name) IK_SHARED ik_value_##name slots_##name[IK_PADDED(IK_THREADS * IK_DEPTH)];
  IK_FOLDS(IK_DECLARE_SLOTS)
  IK_BIND(a);
  // Spare threads repeat the last row, since they must meet the barriers.
  const ik_size rows = (ik_size)a->v.rows,
                number = (ik_size)IK_GROUP * (IK_THREADS / IK_WIDTH) + (int)(IK_THREAD / IK_WIDTH);
  const ik_place row = ik_locate(a, ik_origin(), 0, IK_KEPT, ik_least(number, rows - 1));
  ik_kept_values kept[IK_DEPTH][IK_RUN];
  ik_common_values common;
#define IK_FOLD(name) ik_fold_##name(a, slots_##name, row, kept, &common);
  IK_FOLDS(IK_FOLD)

#if IK_REDUCES
  if (number >= rows || IK_LANE > 0) return;
  ik_items item = ik_load(a, row);
  ik_output(a, &item, &kept[0][0], &common);
  ik_store(a, row, &item);
#else
  const int end = number >= rows ? 0 : IK_HELD ? 1 : IK_LENGTH;
  for (int stretch = 0; stretch < end; stretch += IK_HELD ? 1 : IK_STRETCH) {
    ik_items items[IK_DEPTH][IK_RUN];
    ik_load_stretch(a, row, IK_HELD ? 0 : stretch, items);
    IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
      const int first = IK_FIRST_OF(IK_HELD ? 0 : stretch, d);
      if (!IK_IS_THERE(first, d)) continue;
      IK_UNROLL for (int k = 0; k < IK_RUN; ++k) {
        ik_output(a, &items[d][k], &kept[d][k], &common);
        if (!IK_WHOLE && first + k < IK_LENGTH)
          ik_store(a, ik_locate(a, row, IK_KEPT, IK_RANK, first + k), &items[d][k]);
      }
      if (IK_WHOLE) ik_store_run(a, ik_locate(a, row, IK_KEPT, IK_RANK, first), items[d]);
    }
  }
#endif
}
